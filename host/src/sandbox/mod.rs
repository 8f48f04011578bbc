//! Instances of the component. Every grant and limit is made here.

mod aids;
mod changes;
mod config;
mod engine;
mod hot_calls;
mod ignore_files;
#[cfg(target_os = "linux")]
mod inotify;
mod links;
mod memory;
mod staging;
mod store;

use std::time::{Duration, Instant};

use wasmtime::component::ResourceTable;
use wasmtime::{Result, Store, UpdateDeadline};
use wasmtime_wasi::p2::bindings as wasi;
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use crate::call::Cancel;
use crate::{Image, Reply, contained};
pub use bindings::Hosted;
pub use bindings::exports::drawknife::tools::agent::{self, BashOptions, JobOptions};
pub use bindings::exports::drawknife::tools::index;
pub use bindings::exports::drawknife::tools::search::{Piece, Venue};
pub use memory::Bound;
pub use store::Grant;

#[expect(clippy::too_many_arguments, reason = "the WIT fixes the parameters")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "hosted",
        imports: { default: trappable },
        with: {
            "drawknife:tools/changes.watcher": super::changes::Reader,
            "wasi:clocks": wasmtime_wasi::p2::bindings::clocks,
            "wasi:filesystem": wasmtime_wasi::p2::bindings::sync::filesystem,
            "wasi:io": wasmtime_wasi::p2::bindings::sync::io,
        },
    });
}

/// What each instance is granted, and how it is set up.
#[derive(Clone)]
pub struct Sandbox {
    /// Canonical paths, which are also the preopens' names.
    pub workspaces: Vec<String>,
    pub settings: agent::Settings,
    pub max_memory_bytes: usize,
    pub time_limit: Duration,
    pub has_index: bool,
    pub store: store::Grant,
}

impl Sandbox {
    /// A new instance, and the tools that it offers.
    pub fn start(&self) -> Result<(Instance, agent::Offer)> {
        self.start_within(&Bound::new(self.max_memory_bytes))
    }

    pub fn start_within(&self, memory: &Bound) -> Result<(Instance, agent::Offer)> {
        let perms = if self.settings.read_only { FsPerms::ReadOnly } else { FsPerms::ReadWrite };
        let mut wasi = WasiCtx::builder();
        // Otherwise each file operation goes to another thread and back. It must precede the preopens.
        wasi.allow_blocking_current_thread(true);
        let readable = self.settings.allow_read.iter().flatten().map(|path| (path, FsPerms::ReadOnly));
        for (path, perms) in self.workspaces.iter().map(|path| (path, perms)).chain(readable) {
            wasi.preopened_dir(path, path, perms).map_err(|error| error.context(format!("cannot open {path}")))?;
        }
        let state = State {
            wasi: wasi.build(),
            table: ResourceTable::new(),
            limits: memory.share(),
            deadline: None,
            cancel: Cancel::default(),
            unwanted: Cancel::default(),
            kept: staging::Kept::default(),
            aids: aids::Aids::new(self.max_memory_bytes),
            store: self.store.clone(),
        };

        let component = &engine::shared()?.component;
        let mut store = Store::new(component.engine(), state);
        store.limiter(|state| &mut state.limits);
        store.epoch_deadline_callback(|store| {
            let State { deadline, cancel, .. } = store.data();
            let over = deadline.is_some_and(|deadline| Instant::now() >= deadline || cancel.is_set());
            Ok(if over { UpdateDeadline::Interrupt } else { UpdateDeadline::Continue(1) })
        });
        let guest = component.instantiate(&mut store).map_err(engine::explain_address_limit)?;
        let offer = guest.drawknife_tools_agent().call_configure(&mut store, &self.settings)?;
        Ok((Instance { store, guest }, offer.map_err(wasmtime::Error::msg)?))
    }

    /// When a call that begins now must end.
    pub fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.time_limit)
    }

    /// The reply to a call whose instance was lost.
    pub fn failure(&self, error: &wasmtime::Error) -> Reply {
        let cause = match error.downcast_ref() {
            Some(wasmtime::Trap::Interrupt) => format!("it ran past the time limit of {:?}", self.time_limit),
            Some(_) => format!("it ran out of its {} bytes of memory or met a bug", self.max_memory_bytes),
            None => format!("{error:#}").chars().take(200).collect(),
        };
        Reply::error(format!("[the call was stopped: {cause}; try again with a smaller request]"))
    }
}

/// Runs `work` on a thread that may use an [`Instance`].
pub fn spawn(work: impl FnOnce() + Send + 'static) {
    // Without an engine there is no instance to give work to.
    if let Ok(engine) = engine::shared() {
        engine.runtime.spawn_blocking(work);
    }
}

/// One live component. After an error from [`Instance::run`] it must be dropped.
pub struct Instance {
    store: Store<State>,
    guest: Hosted,
}

impl Instance {
    /// Calls into the guest, which is interrupted at `deadline` or on `cancel` unless it is saving.
    /// Not for use inside an async task: WASI blocks.
    pub fn run<T>(
        &mut self,
        deadline: Option<Instant>,
        cancel: &Cancel,
        call: impl FnOnce(&Hosted, &mut Store<State>) -> Result<T>,
    ) -> Result<T> {
        let _running = engine::shared()?.running();
        let state = self.store.data_mut();
        (state.deadline, state.cancel) = (deadline, cancel.clone());
        self.store.set_epoch_deadline(1);
        let outcome = contained(|| call(&self.guest, &mut self.store));
        self.store.data_mut().unwanted = Cancel::default();
        outcome
    }

    pub fn memory_bytes(&self) -> usize {
        self.store.data().limits.bytes
    }

    /// Does what could wait until a call's reply was out, and need not hold up the next.
    pub fn tidy(&mut self) {
        let kept = std::mem::take(&mut self.store.data_mut().kept);
        if !kept.is_empty() {
            spawn(|| drop(kept));
        }
    }
}

/// The host's side of an instance.
pub struct State {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: memory::Share,
    /// Absent while the guest may not be interrupted.
    deadline: Option<Instant>,
    cancel: Cancel,
    /// Unlike `cancel`, this interrupts nothing: the guest asks, and stops where it safely can.
    pub unwanted: Cancel,
    kept: staging::Kept,
    aids: aids::Aids,
    store: store::Grant,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// Such a name, opened without following links, cannot leave its folder.
fn is_plain_name(name: &str) -> bool {
    !name.contains('/') && name != ".."
}

fn error_code(error: impl Into<std::io::Error>) -> wasi::sync::filesystem::types::ErrorCode {
    use wasi::sync::filesystem::types::ErrorCode;
    let error = error.into();
    match error.raw_os_error() {
        // wasmtime-wasi would call these `io`.
        Some(libc::EROFS) => ErrorCode::ReadOnly,
        Some(libc::EDQUOT) => ErrorCode::Quota,
        _ => wasi::filesystem::types::ErrorCode::from(error).into(),
    }
}

impl From<agent::Reply> for Reply {
    fn from(reply: agent::Reply) -> Reply {
        let image = reply.image.map(|image| Image { mime_type: image.mime_type, data: image.data });
        Reply { text: reply.text, is_error: reply.is_error, image }
    }
}
