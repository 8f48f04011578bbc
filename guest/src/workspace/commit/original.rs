//! What a path held when a change was worked out, and the checks that it is still so.

use crate::refusal::{PathProblem, Refusal};
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, DescriptorStat, ErrorCode, OpenFlags};
use crate::workspace::fs::place::nanoseconds;
use crate::workspace::{Kind, Place, Reader, Status};

pub struct Original {
    pub place: Place,
    pub status: Status,
    /// Equal for two names of one file.
    pub identity: u128,
    /// When its bytes or its mode last changed. No program can set this time.
    changed: Option<u128>,
    /// Only the start, unless it [is whole](Original::is_whole).
    pub bytes: Vec<u8>,
}

impl Original {
    /// A file, link or folder, without its bytes. Absent if nothing is there.
    pub fn glance(place: &Place) -> Result<Option<Original>, Refusal> {
        let Some(stat) = place.stat().map_err(|error| place.failed(error))? else { return Ok(None) };
        let identity = place.identity().map_err(|error| place.failed(error))?;
        Ok(Some(Original {
            place: place.clone(),
            changed: changed(&stat),
            status: stat.into(),
            identity,
            bytes: Vec::new(),
        }))
    }

    /// A file, with up to `cap` of its bytes.
    pub fn load(place: &Place, cap: usize) -> Result<Original, Refusal> {
        let refusal = || place.refuse(PathProblem::ChangedMeanwhile);
        let mut file = Original::glance(place)?.filter(Original::is_file).ok_or_else(refusal)?;
        let size = file.status.size;
        file.bytes = Reader::new(file.open()?).take_bytes(size, cap).map_err(|error| place.unreadable(error))?;
        if file.bytes.len() as u64 == size.min(cap as u64) { Ok(file) } else { Err(refusal()) }
    }

    pub fn is_file(&self) -> bool {
        self.status.kind == Kind::File
    }

    pub fn is_whole(&self) -> bool {
        self.is_file() && self.bytes.len() as u64 == self.status.size
    }

    pub(super) fn open(&self) -> Result<Descriptor, Refusal> {
        self.place.open(OpenFlags::empty(), DescriptorFlags::READ).map_err(|error| match error {
            ErrorCode::NoEntry => self.place.refuse(PathProblem::ChangedMeanwhile),
            error => self.place.failed(error),
        })
    }

    /// Times are too coarse to show every change of the same size, so the bytes are compared.
    pub(super) fn check_bytes(&self) -> Result<(), Refusal> {
        let holds = |file| Reader::new(file).holds(&self.bytes).map_err(|error| self.place.unreadable(error));
        self.check(!self.is_whole() || holds(self.open()?)?)
    }

    /// The quick look just before the file goes. The number of its names is left out, since a save adds to it.
    pub(super) fn check_status(&self) -> Result<(), Refusal> {
        let key = |file: &Original| (file.identity, file.status.kind, file.status.mark());
        self.check(Original::glance(&self.place)?.is_some_and(|now| key(&now) == key(self)))
    }

    /// Whether the filesystem's clock had moved on from this file's last change when it stamped `later`.
    /// From then on, any change to the file shows in its times.
    pub(super) fn is_older_than(&self, later: &Descriptor) -> bool {
        let now = later.stat().ok().and_then(|stat| changed(&stat));
        self.changed.is_some() && now > self.changed.max(self.status.modified)
    }

    /// Whether not even its times have changed.
    pub(super) fn is_untouched(&self) -> Result<bool, Refusal> {
        let key = |file: &Original| (file.identity, file.status, file.changed);
        Ok(Original::glance(&self.place)?.is_some_and(|now| key(&now) == key(self)))
    }

    fn check(&self, is_same: bool) -> Result<(), Refusal> {
        if is_same { Ok(()) } else { Err(self.place.refuse(PathProblem::ChangedMeanwhile)) }
    }
}

fn changed(stat: &DescriptorStat) -> Option<u128> {
    stat.status_change_timestamp.map(nanoseconds)
}
