//! The `changes` import.

use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::Descriptor;

use super::State;
use super::bindings::drawknife::tools::changes::{Change, Host, HostWatcher, Unwatched};
#[cfg(target_os = "linux")]
pub use super::inotify::Reader;

impl Host for State {}

impl HostWatcher for State {
    fn new(&mut self) -> Result<Resource<Reader>> {
        Ok(self.table.push(Reader::new())?)
    }

    fn watch(&mut self, reader: Resource<Reader>, folder: Resource<Descriptor>) -> Result<Result<u32, Unwatched>> {
        let Descriptor::Dir(folder) = self.table.get(&folder)? else { return Ok(Err(Unwatched::Unable)) };
        Ok(self.table.get(&reader)?.watch(&folder.dir))
    }

    fn forget(&mut self, reader: Resource<Reader>, folder: u32) -> Result<()> {
        self.table.get(&reader)?.forget(folder);
        Ok(())
    }

    fn drain(&mut self, reader: Resource<Reader>) -> Result<Option<Vec<Change>>> {
        Ok(self.table.get(&reader)?.drain())
    }

    fn drop(&mut self, reader: Resource<Reader>) -> Result<()> {
        Ok(self.table.delete(reader).map(drop)?)
    }
}

/// Other systems tell of a change some time after it, which is too late.
#[cfg(not(target_os = "linux"))]
pub struct Reader;

#[cfg(not(target_os = "linux"))]
impl Reader {
    fn new() -> Reader {
        Reader
    }

    fn watch(&self, _: &std::fs::File) -> Result<u32, Unwatched> {
        Err(Unwatched::Unable)
    }

    fn forget(&self, _: u32) {}

    fn drain(&self) -> Option<Vec<Change>> {
        Some(Vec::new())
    }
}
