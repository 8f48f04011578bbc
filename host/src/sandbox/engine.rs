//! The compiled component and what it is linked to. There is one of each in a process.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use tokio::runtime::{Builder, EnterGuard, Runtime};
use tokio::sync::Notify;
use wasmtime::component::{Component, HasData, HasSelf, Linker, ResourceTable};
use wasmtime::{CustomCodeMemory, Result};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksView};
use wasmtime_wasi::filesystem::{WasiFilesystem, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::{clocks, filesystem, sync};

use super::bindings::{
    HostedPre,
    drawknife::tools::{aids, changes, ignore_files, staging, store},
};
use super::{State, config, hot_calls, links};

/// How often a running guest is asked whether it may go on.
pub const TICK: Duration = Duration::from_millis(100);
/// Searches past this many threads wait their turn.
const SEARCH_THREADS: usize = 32;

pub struct Engine {
    pub component: HostedPre<State>,
    /// Ticks the clock, wakes a sleeping guest, and lends threads to searches.
    pub runtime: Runtime,
    clock: Arc<Clock>,
}

/// Ticks only while a guest runs, so that an idle process never wakes.
#[derive(Default)]
struct Clock {
    guests: AtomicUsize,
    wanted: Notify,
}

/// Held around each call into a guest.
pub struct Running<'a> {
    clock: &'a Clock,
    /// Without a current runtime, wasmtime-wasi starts its own and yields to it in every call.
    _runtime: EnterGuard<'a>,
}

impl Engine {
    pub fn running(&self) -> Running<'_> {
        self.clock.guests.fetch_add(1, Ordering::SeqCst);
        self.clock.wanted.notify_one();
        Running { clock: &self.clock, _runtime: self.runtime.enter() }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.clock.guests.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Clock {
    async fn tick(self: Arc<Self>, engine: wasmtime::Engine) {
        loop {
            if self.guests.load(Ordering::SeqCst) == 0 {
                self.wanted.notified().await;
            }
            tokio::time::sleep(TICK).await;
            engine.increment_epoch();
        }
    }
}

/// An instance reserves all that a 32-bit pointer can reach, which spares its code every check of a bound.
/// Under a limit on address space, that is the likely reason why one could not be made.
pub fn explain_address_limit(error: wasmtime::Error) -> wasmtime::Error {
    let Some(limit) = getrlimit(Resource::As).current else { return error };
    // One for files, one for parsers, one for the index and one a core for a search, with room for threads.
    let instances = 3 + std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
    let (allowed, needed) = (limit / 1024, instances * 4_400_000);
    if allowed >= needed as u64 {
        return error;
    }
    error.context(format!(
        "`ulimit -v` is {allowed}, but drawknife reserves address space (not memory) and needs {needed} or unlimited"
    ))
}

pub fn shared() -> Result<&'static Engine> {
    static ENGINE: LazyLock<Result<Engine>> = LazyLock::new(load);
    ENGINE.as_ref().map_err(|error| wasmtime::format_err!("{error:#}"))
}

fn load() -> Result<Engine> {
    let mut config = config::shared();
    let engine = wasmtime::Engine::new(config.with_custom_code_memory(Some(Arc::new(InTextSection))))?;
    // SAFETY: the build script made these bytes with this wasmtime, and they are static and read-only.
    let component = unsafe { Component::deserialize_raw(&engine, NonNull::from(&CODE.0[..])) }?;
    let component = HostedPre::new(linker(&engine)?.instantiate_pre(&component)?)?;

    let runtime =
        Builder::new_multi_thread().worker_threads(1).max_blocking_threads(SEARCH_THREADS).enable_time().build()?;
    let clock = Arc::<Clock>::default();
    runtime.spawn(Arc::clone(&clock).tick(engine));
    Ok(Engine { component, runtime, clock })
}

/// Everything that the guest can call: no sockets, environment, arguments or standard streams.
fn linker(engine: &wasmtime::Engine) -> Result<Linker<State>> {
    struct Table;
    impl HasData for Table {
        type Data<'a> = &'a mut ResourceTable;
    }

    let mut linker = Linker::new(engine);
    sync::io::poll::add_to_linker::<State, Table>(&mut linker, |state| &mut state.table)?;
    sync::filesystem::types::add_to_linker::<State, WasiFilesystem>(&mut linker, State::filesystem)?;
    filesystem::preopens::add_to_linker::<State, WasiFilesystem>(&mut linker, State::filesystem)?;
    clocks::monotonic_clock::add_to_linker::<State, WasiClocks>(&mut linker, State::clocks)?;
    clocks::wall_clock::add_to_linker::<State, WasiClocks>(&mut linker, State::clocks)?;
    staging::add_to_linker::<State, HasSelf<State>>(&mut linker, |state| state)?;
    changes::add_to_linker::<State, HasSelf<State>>(&mut linker, |state| state)?;
    ignore_files::add_to_linker::<State, HasSelf<State>>(&mut linker, |state| state)?;
    aids::add_to_linker::<State, HasSelf<super::aids::Aids>>(&mut linker, |state| &mut state.aids)?;
    store::add_to_linker::<State, HasSelf<State>>(&mut linker, |state| state)?;
    hot_calls::add_to_linker(&mut linker)?;
    links::add_to_linker(&mut linker)?;
    Ok(linker)
}

/// Aligned to the largest page size of the supported systems.
#[repr(C, align(16384))]
pub struct Aligned<T>(pub T);

const CODE_BYTES: usize = include_bytes!(concat!(env!("OUT_DIR"), "/hosted.cwasm")).len();

/// The precompiled component lies among the program's own code, so it runs where it is. Copying
/// it to executable memory would take longer than all the rest of the start.
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__TEXT,__drawknife"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".text.drawknife"))]
static CODE: Aligned<[u8; CODE_BYTES]> = Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/hosted.cwasm")));

/// Tells wasmtime that [`CODE`] is executable already.
struct InTextSection;

impl CustomCodeMemory for InTextSection {
    fn required_alignment(&self) -> usize {
        1
    }

    fn publish_executable(&self, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }
}
