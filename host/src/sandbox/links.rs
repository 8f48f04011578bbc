//! A `readlink-at` that also gives an absolute target, which wasmtime-wasi's refuses. The target is only text:
//! the guest can follow it no further than its preopens reach.

use wasmtime::component::{Linker, Resource};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi::filesystem::Descriptor;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::{State, error_code, is_plain_name};

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    let mut types = linker.allow_shadowing(true).instance("wasi:filesystem/types@0.2.12")?;
    types.func_wrap(
        "[method]descriptor.readlink-at",
        |store: StoreContextMut<State>, (folder, name): (Resource<Descriptor>, String)| {
            Ok((target(store.data().table.get(&folder)?, &name),))
        },
    )
}

fn target(folder: &Descriptor, name: &str) -> Result<String, ErrorCode> {
    match folder {
        Descriptor::Dir(folder) if is_plain_name(name) => {
            let target = rustix::fs::readlinkat(&folder.dir, name, Vec::new()).map_err(error_code)?;
            target.into_string().or(Err(ErrorCode::IllegalByteSequence))
        }
        _ => Err(ErrorCode::NotPermitted),
    }
}
