//! The `bash` and `job` tools, through the Rust API and through the binary.

#[path = "shell/commands.rs"]
mod commands;
#[path = "shell/confinement.rs"]
mod confinement;
#[path = "shell/jobs.rs"]
mod jobs;
#[path = "shell/output.rs"]
mod output;
#[path = "shell/processes.rs"]
mod processes;
#[path = "shell/terminals.rs"]
mod terminals;

use std::fs;

use drawknife::{Options, Reply, Tools};
use drawknife_tests::{Scratch, wait_until};
use serde_json::{Value, json};

/// The tools on an empty workspace.
struct Shell {
    tools: Tools,
    scratch: Scratch,
}

impl Shell {
    fn new() -> Shell {
        Shell::with(|_, _| ())
    }

    fn with(choose: impl FnOnce(&mut Options, &Scratch)) -> Shell {
        let scratch = Scratch::new(json!({}));
        let mut options = Options::new(&scratch.ws);
        choose(&mut options, &scratch);
        Shell { tools: Tools::open(options).unwrap(), scratch }
    }

    fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.tools.call(tool, arguments.to_string())
    }

    fn bash(&self, command: &str) -> Reply {
        self.call("bash", json!({"command": command}))
    }

    fn job(&self, arguments: Value) -> Reply {
        self.call("job", arguments)
    }

    fn background(&self, command: &str) -> Reply {
        self.call("bash", json!({"command": command, "background": true}))
    }
}

#[track_caller]
fn has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "no {part:?} in: {:.2000}", text.as_ref());
}

#[track_caller]
fn lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} in: {:.2000}", text.as_ref());
}

/// The process id that a command writes, with a newline, to a file.
fn pid_in(scratch: &Scratch, name: &str) -> u32 {
    let written = || fs::read_to_string(scratch.path(name)).ok()?.strip_suffix('\n')?.parse().ok();
    wait_until("the command has started", || written().is_some());
    written().unwrap()
}

fn is_running(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}
