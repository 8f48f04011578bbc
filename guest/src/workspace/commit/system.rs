//! What a save asks of the system: through the `staging` import, or else as well as WASI allows.

use std::io::Read;

use crate::imports::Staging;
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags};
use crate::workspace::fs::place::sync;
use crate::workspace::{Kind, Place, Reader};

#[derive(Clone, Copy)]
pub struct System(pub Option<Staging>);

impl System {
    pub fn make_private_folder(self, place: &Place) -> Result<(), ErrorCode> {
        match self.0 {
            Some(staging) => by_name(place, staging.make_private_folder),
            None => place.make_folder(),
        }
    }

    pub fn create_private(self, place: &Place) -> Result<Descriptor, ErrorCode> {
        match self.0 {
            Some(staging) => by_name(place, staging.create_private),
            None => create(place),
        }
    }

    pub fn make_link(self, place: &Place, target: &str) -> Result<(), ErrorCode> {
        let staging = self.0.ok_or(ErrorCode::Unsupported)?;
        by_name(place, |folder, name| (staging.make_link)(folder, name, target))
    }

    pub fn set_mode(self, item: &Descriptor, mode: u32) -> Result<(), ErrorCode> {
        (self.0.ok_or(ErrorCode::Unsupported)?.set_mode)(item, mode)
    }

    /// Whether `file` has become fit to stand in for `like`.
    pub fn imitate(self, file: &Descriptor, like: &Place) -> Result<bool, ErrorCode> {
        self.0.map_or(Ok(false), |staging| (staging.imitate)(file, &open(like)?))
    }

    pub fn start_sync(self, file: &Descriptor) {
        self.0.inspect(|staging| (staging.start_sync)(file));
    }

    /// Under plain WASI only opening the file tells, which watchers take for a change. So that waits for the commit.
    pub fn check_writable(self, place: &Place) -> Result<(), ErrorCode> {
        self.0.map_or(Ok(()), |staging| by_name(place, staging.check_writable))
    }

    pub fn has_writer(self, place: &Place) -> bool {
        self.0.is_some_and(|staging| by_name(place, |folder, name| Ok((staging.has_writer)(folder, name))) == Ok(true))
    }

    pub fn caller(self) -> String {
        self.0.map_or_else(|| "unknown".into(), |staging| (staging.caller)())
    }

    /// Absent if there is no telling. A caller makes one call at a time, so an earlier one of ours has ended.
    pub fn is_running(self, caller: &str) -> Option<bool> {
        self.0.and_then(|staging| if caller == self.caller() { Some(false) } else { (staging.is_running)(caller) })
    }

    pub fn is_cancelled(self) -> bool {
        self.0.is_some_and(|staging| (staging.cancelled)())
    }

    pub fn forbid_interruption(self) {
        self.0.inspect(|staging| (staging.commit)());
    }
}

fn by_name<T>(place: &Place, call: impl FnOnce(&Descriptor, &str) -> Result<T, ErrorCode>) -> Result<T, ErrorCode> {
    match place.parent() {
        folder if folder.path.is_empty() => call(&place.root.folder, place.name()),
        folder => call(&folder.open_folder()?, place.name()),
    }
}

/// A new file with the usual mode.
pub fn create(place: &Place) -> Result<Descriptor, ErrorCode> {
    place.open(OpenFlags::CREATE | OpenFlags::EXCLUSIVE, DescriptorFlags::WRITE)
}

pub fn open(place: &Place) -> Result<Descriptor, ErrorCode> {
    place.open(OpenFlags::empty(), DescriptorFlags::READ)
}

pub fn exists(place: &Place) -> Result<bool, ErrorCode> {
    place
        .status()
        .map(|status| status.is_some())
        .or_else(|error| if leads_nowhere(error) { Ok(false) } else { Err(error) })
}

/// No file has such a path, and none will: it is too long, say, or a link on the way leads outside.
pub fn leads_nowhere(error: ErrorCode) -> bool {
    use ErrorCode::{IllegalByteSequence, Invalid, Loop, NameTooLong, NoEntry, NotDirectory, NotPermitted};
    matches!(error, NoEntry | NotDirectory | NameTooLong | IllegalByteSequence | Invalid | Loop | NotPermitted)
}

/// The size of a regular file.
pub fn size(place: &Place) -> Result<Option<u64>, ErrorCode> {
    Ok(place.status()?.filter(|status| status.kind == Kind::File).map(|status| status.size))
}

/// Up to `most` bytes from where `reader` stands.
pub fn read(reader: &mut Reader, most: u64) -> Result<Vec<u8>, ErrorCode> {
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes).map_err(|error| error.downcast().unwrap_or(ErrorCode::Io))?;
    Ok(bytes)
}

/// Makes the names in a folder last through a power cut.
pub fn sync_folder(folder: &Place) -> Result<(), ErrorCode> {
    match folder.open_folder() {
        // It has gone, or may only be written to.
        Err(error) if leads_nowhere(error) || error == ErrorCode::Access => Ok(()),
        opened => sync(&opened?),
    }
}
