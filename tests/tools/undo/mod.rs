//! History and `undo`, beyond what `scenarios/undo.json` can say.

mod commands;
mod property;
mod store;

use std::path::PathBuf;
use std::process::Command;

use drawknife::Reply;
use drawknife_tests::{Mcp, Scratch, binary, ok};
use serde_json::{Value, json};

/// A workspace with a history of its own.
struct Project {
    files: Scratch,
    state: Scratch,
}

impl Project {
    fn new(files: Value) -> Project {
        Project { files: Scratch::new(files), state: Scratch::new(Value::Null) }
    }

    fn serve(&self, flags: &[&str]) -> Mcp {
        self.serve_through(&[], flags)
    }

    fn serve_through(&self, wrapper: &[&str], flags: &[&str]) -> Mcp {
        Mcp::connect(Mcp::command(wrapper, &self.files.ws).args(flags).env("XDG_STATE_HOME", &self.state.ws))
    }

    /// Runs `drawknife` in the workspace.
    fn run(&self, arguments: &[&str]) -> Reply {
        let mut command = Command::new(binary());
        let output =
            command.args(arguments).current_dir(&self.files.ws).env("XDG_STATE_HOME", &self.state.ws).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Reply { text, is_error: !output.status.success(), image: None }
    }

    /// Runs a script in the workspace as a person would, behind the tools' back.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let mut command = Command::new("bash");
        command.args(["-ec", &format!("{GIT}{script}")]).current_dir(&self.files.ws);
        let output = command.env("HOME", &self.state.root).env_remove("XDG_CONFIG_HOME").output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The workspace's folder in the store.
    fn shelf(&self) -> PathBuf {
        let entries = self.state.path("drawknife/history").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let [shelf] = Vec::from_iter(entries.filter(|path| path.is_dir())).try_into().unwrap();
        shelf
    }

    /// The names in it, sorted.
    fn kept(&self) -> Vec<String> {
        let names = self.shelf().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }
}

/// A git that needs no settings, and leaves nothing running.
const GIT: &str = "git() { GIT_CONFIG_GLOBAL=/dev/null command git -c user.name=t -c user.email=t@example.com \
    -c init.defaultBranch=main -c maintenance.auto=false \"$@\"; }\n";

#[track_caller]
fn bash(mcp: &mut Mcp, command: &str) -> String {
    ok(mcp.call("bash", json!({"command": format!("{GIT}{command}"), "timeout": 50})))
}

fn edit(mcp: &mut Mcp, path: &str, old: &str, new: &str) -> Reply {
    mcp.call("edit", json!({"path": path, "old_text": old, "new_text": new}))
}

fn undo(mcp: &mut Mcp) -> Reply {
    mcp.call("undo", json!({}))
}

#[track_caller]
fn assert_has(text: impl AsRef<str>, wanted: &str) {
    assert!(text.as_ref().contains(wanted), "{wanted:?} is not in:\n{}", text.as_ref());
}
