//! Leaner versions of the WASI calls that a search makes for every file.
//!
//! wasmtime-wasi serves all the rest, and every path of more than one name. Its own versions stat
//! each entry of a folder and each file opened, and zero a buffer for each read.

use std::{fs, io};

use rustix::buffer::spare_capacity;
use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use rustix::io::{pread, retry_on_intr};
use wasmtime::component::{Linker, Resource, ResourceType};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi::OpenMode;
use wasmtime_wasi::filesystem::{Descriptor, Dir, File, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    DescriptorFlags, DescriptorType, DirectoryEntry, ErrorCode, HostDescriptor, OpenFlags, PathFlags,
};

use super::{State, error_code, is_plain_name};

const MOST_READ: u64 = 256 << 10;

type Context<'a> = StoreContextMut<'a, State>;
type Handle = Resource<Descriptor>;
/// The outer error is a trap; the inner one is the guest's to handle.
type Answer<T> = Result<(Result<T, ErrorCode>,)>;

struct Entries(rustix::fs::Dir);

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    let mut types = linker.allow_shadowing(true).instance("wasi:filesystem/types@0.2.12")?;
    types.func_wrap("[method]descriptor.open-at", open_at)?;
    types.func_wrap("[method]descriptor.read", read)?;
    types.func_wrap("[method]descriptor.read-directory", read_directory)?;
    types.func_wrap("[method]directory-entry-stream.read-directory-entry", read_directory_entry)?;
    types.resource("directory-entry-stream", ResourceType::host::<Entries>(), |mut store, entries| {
        Ok(store.data_mut().table.delete(Resource::<Entries>::new_own(entries)).map(drop)?)
    })
}

/// wasmtime-wasi's own makes a scan of 20,000 files take 13% more processor time, and would wait on a FIFO.
fn open_at(
    mut store: Context,
    (handle, follow, path, open, access): (Handle, PathFlags, String, OpenFlags, DescriptorFlags),
) -> Answer<Handle> {
    let state = store.data_mut();
    let is_folder = open == OpenFlags::DIRECTORY;
    let only_reads = access == DescriptorFlags::READ && (is_folder || open == OpenFlags::empty());
    let opened = match state.table.get(&handle)? {
        Descriptor::Dir(folder) if only_reads && follow == PathFlags::empty() && is_plain_name(&path) => {
            // Not blocking, in case a FIFO has taken a file's place since the guest looked.
            let kind = if is_folder { OFlags::DIRECTORY } else { OFlags::NONBLOCK | OFlags::NOCTTY };
            let flags = kind | OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            rustix::fs::openat(&folder.dir, path, flags, Mode::empty()).map(fs::File::from).map(
                |file| match is_folder {
                    true => Descriptor::Dir(Dir::new(file, folder.perms, OpenMode::READ, true)),
                    false => Descriptor::File(File::new(file, folder.perms, OpenMode::READ, true)),
                },
            )
        }
        _ => {
            return match state.filesystem().open_at(handle, follow, path, open, access) {
                Ok(opened) => Ok((Ok(opened),)),
                Err(error) => Ok((Err(error.downcast()?.into()),)),
            };
        }
    };
    match opened {
        Ok(descriptor) => Ok((Ok(state.table.push(descriptor)?),)),
        Err(error) => Ok((Err(error_code(error)),)),
    }
}

/// Reads on until the buffer is full, so that a small file and its end take one call.
/// wasmtime-wasi's own makes a scan of 20,000 files take 23% more processor time.
fn read(store: Context, (handle, length, offset): (Handle, u64, u64)) -> Answer<(Vec<u8>, bool)> {
    let Descriptor::File(file) = store.data().table.get(&handle)? else { return Ok((Err(ErrorCode::BadDescriptor),)) };
    let length = length.min(MOST_READ) as usize;
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length {
        let position = offset.saturating_add(bytes.len() as u64);
        match retry_on_intr(|| pread(&file.file, spare_capacity(&mut bytes), position)) {
            Ok(0) => return Ok((Ok((bytes, true)),)),
            Ok(_) => {}
            Err(error) => return Ok((Err(error_code(error)),)),
        }
    }
    bytes.truncate(length);
    Ok((Ok((bytes, false)),))
}

/// With [`read_directory_entry`], which shares its stream. wasmtime-wasi's own two double the time of a `find`.
fn read_directory(mut store: Context, (handle,): (Handle,)) -> Answer<Resource<Entries>> {
    let table = &mut store.data_mut().table;
    let Descriptor::Dir(folder) = table.get(&handle)? else { return Ok((Err(ErrorCode::NotDirectory),)) };
    // Opened afresh, since each stream has a position of its own.
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    match rustix::fs::openat(&folder.dir, ".", flags, Mode::empty()).and_then(rustix::fs::Dir::new) {
        Ok(entries) => Ok((Ok(table.push(Entries(entries))?),)),
        Err(error) => Ok((Err(error_code(error)),)),
    }
}

fn read_directory_entry(mut store: Context, (handle,): (Resource<Entries>,)) -> Answer<Option<DirectoryEntry>> {
    let Entries(entries) = store.data_mut().table.get_mut(&handle)?;
    let entry = entries.find(|entry| !entry.as_ref().is_ok_and(|entry| [c".", c".."].contains(&entry.file_name())));
    Ok((entry.map(|entry| describe(entries, &entry?)).transpose().map_err(error_code),))
}

fn describe(folder: &rustix::fs::Dir, entry: &rustix::fs::DirEntry) -> io::Result<DirectoryEntry> {
    let name = entry.file_name().to_str().map_err(|_| rustix::io::Errno::ILSEQ)?;
    let kind = match entry.file_type() {
        // Some filesystems keep no type beside the name.
        FileType::Unknown => {
            FileType::from_raw_mode(rustix::fs::statat(folder.fd()?, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode)
        }
        known => known,
    };
    let type_ = match kind {
        FileType::RegularFile => DescriptorType::RegularFile,
        FileType::Directory => DescriptorType::Directory,
        FileType::Symlink => DescriptorType::SymbolicLink,
        _ => DescriptorType::Unknown,
    };
    Ok(DirectoryEntry { type_, name: name.into() })
}
