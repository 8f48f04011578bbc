//! Tests that need other programs on PATH: `wasmtime` 48, `rg` and `fd`. `.ci/run` installs them and runs these.

mod ignoring;
mod search;
mod wasmtime;

use std::io::Write;
use std::process::{Command, Output, Stdio};

fn run(command: &mut Command, input: &str) -> Output {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    // A command that is misused exits without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}
