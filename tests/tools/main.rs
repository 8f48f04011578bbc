//! The file tools, through the native host and as a plugin. One binary, since each links wasmtime.

mod aids_property;
mod definitions;
mod dialects;
mod edit_property;
mod index;
mod limits;
mod locking;
mod patch_property;
mod pattern_property;
mod plugin;
mod saving;
mod undo;
mod worlds;

use drawknife::{Options, Reply, Tools};
use drawknife_tests::{Mcp, Scratch, scenario};
use serde_json::Value;

/// The Rust API on a scratch workspace.
struct Api(Tools);

impl Api {
    fn open(scratch: &Scratch, configure: impl FnOnce(&mut Options)) -> Api {
        let mut options = Options::new(&scratch.ws);
        configure(&mut options);
        Api(Tools::open(options).unwrap())
    }

    fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.0.call(tool, arguments.to_string())
    }
}

#[test]
fn scenarios_pass_over_mcp() {
    scenario::run_all("the native host", &["shell", "state", "agent", "disk", "grants", "hosted"], |setup| {
        let mut mcp = Mcp::connect(Mcp::command(&[], &setup.workspace).args(setup.flags).envs(setup.env));
        move |tool, arguments| mcp.call(tool, arguments)
    });
}
