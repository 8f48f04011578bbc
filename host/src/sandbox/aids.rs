//! The `aids` import: an instance of the component that has the parsers and codecs, started on first use.

use std::ptr::NonNull;
use std::sync::LazyLock;
use std::time::Duration;

use wasmtime::component::{Component, ComponentNamedList, Instance, Lift, Linker, Lower};
use wasmtime::{Result, Store, format_err};

use super::bindings::drawknife::tools::aids::{Failure, Fault, Host};
use super::engine::{self, Aligned, TICK};
use super::memory::{Bound, Share};

const PARSE_TIME: Duration = Duration::from_secs(1);
const SHRINK_TIME: Duration = Duration::from_secs(20);

const CODE_BYTES: usize = include_bytes!(concat!(env!("OUT_DIR"), "/aids.cwasm")).len();

/// It runs where it lies, as the hosted component does. No page of it is touched before its first use.
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__TEXT,__drawknife"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".text.drawknife"))]
static CODE: Aligned<[u8; CODE_BYTES]> = Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/aids.cwasm")));

static COMPONENT: LazyLock<Result<Component>> = LazyLock::new(|| {
    // SAFETY: the build script made these bytes with this wasmtime, and they are static and read-only.
    unsafe { Component::deserialize_raw(engine::shared()?.component.engine(), NonNull::from(&CODE.0[..])) }
});

pub struct Aids {
    memory: Bound,
    started: Option<(Store<Share>, Instance)>,
}

impl Aids {
    pub fn new(max_memory_bytes: usize) -> Aids {
        Aids { memory: Bound::new(max_memory_bytes), started: None }
    }

    fn start(&self) -> Result<(Store<Share>, Instance)> {
        let component = COMPONENT.as_ref().map_err(|error| format_err!("{error:#}"))?;
        let mut store = Store::new(component.engine(), self.memory.share());
        store.limiter(|share| share);
        store.set_epoch_deadline(ticks(PARSE_TIME));
        let instance = Linker::new(component.engine()).instantiate(&mut store, component)?;
        Ok((store, instance))
    }

    /// An instance that traps or runs out of time is dropped, and the next call starts another.
    fn call<P, T>(&mut self, name: &str, time: Duration, parameters: P) -> Result<Result<T, Failure>>
    where
        P: ComponentNamedList + Lower,
        T: Lift + 'static,
    {
        let (mut store, instance) = self.started.take().map_or_else(|| self.start(), Ok)?;
        let interface = instance.get_export_index(&mut store, None, "drawknife:tools/aids@0.1.0");
        let function = instance.get_export_index(&mut store, interface.as_ref(), name);
        let function = function.ok_or_else(|| format_err!("the aids lack {name}"))?;
        let function = instance.get_typed_func::<P, (Result<T, Failure>,)>(&mut store, function)?;
        store.set_epoch_deadline(ticks(time));
        let (answer,) = function.call(&mut store, parameters)?;
        self.started = Some((store, instance));
        Ok(answer)
    }
}

fn ticks(time: Duration) -> u64 {
    time.div_duration_f64(TICK) as u64
}

impl Host for Aids {
    fn parse(&mut self, path: String, text: String) -> Result<Result<Option<Fault>, Failure>> {
        Ok(self.call("parse", PARSE_TIME, (path, text)).unwrap_or(Err(Failure::Failed)))
    }

    fn shrink(&mut self, image: Vec<u8>, most_side: u32, most_bytes: u32) -> Result<Result<Vec<u8>, Failure>> {
        let answer = self.call("shrink", SHRINK_TIME, (image, most_side, most_bytes));
        // An instance never gives memory back.
        self.started = None;
        Ok(answer.unwrap_or(Err(Failure::Failed)))
    }
}
