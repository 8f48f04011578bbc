//! `drawknife.wasm` under the stock wasmtime CLI.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use drawknife::{Image, Reply};
use drawknife_tests::race::{assert_no_edit_is_lost, marks};
use drawknife_tests::{Scratch, binary, ok, scenario};
use serde_json::{Value, json};

use crate::run;

/// The CLI compiles the component once, and not for each of hundreds of calls.
static COMPILED: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("drawknife.wasm");
    let compiled = source.with_extension("cwasm");
    std::fs::write(&source, drawknife::COMMAND_COMPONENT).unwrap();
    assert_eq!(outcome(run(Command::new("wasmtime").arg("compile").arg(source).arg("-o").arg(&compiled), "")).0, 0);
    compiled
});

/// `wasmtime run OPTIONS drawknife.wasm` in `folder`, already compiled.
fn wasmtime(folder: &Path, options: &[&str]) -> Command {
    let mut command = Command::new("wasmtime");
    command.current_dir(folder).args(["run", "--allow-precompiled"]).args(options);
    command.arg(&*COMPILED);
    command
}

/// The exit code and stdout of the command, with the current folder as its workspace.
fn here(scratch: &Scratch, arguments: &[&str], input: &str) -> (i32, String) {
    outcome(run(wasmtime(&scratch.ws, &["--dir", "."]).args(arguments), input))
}

fn outcome(output: Output) -> (i32, String) {
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn call(command: &mut Command, arguments: Value) -> Reply {
    let (code, printed) = outcome(run(command.arg("--json"), &arguments.to_string()));
    let reply: Value = printed.parse().unwrap_or_else(|_| panic!("exit code {code}, and not JSON: {printed}"));
    assert_eq!(code, i32::from(reply["is_error"].as_bool().unwrap()), "{reply}");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let image = reply.get("image").filter(|image| !image.is_null());
    let image = image.map(|image| Image { mime_type: text(&image["mime_type"]), data: text(&image["data"]) });
    Reply { text: text(&reply["text"]), is_error: code == 1, image }
}

#[test]
fn scenarios_pass() {
    // Before a case with `max_seconds` has to wait for it.
    LazyLock::force(&COMPILED);
    scenario::run_all("the wasmtime CLI", &["agent", "disk"], |setup| {
        // Workspaces and variables are wasmtime's to grant. The other flags go to the component.
        let resolved = setup.workspace.canonicalize().unwrap();
        let mut options = vec![format!("--dir={}", resolved.display())];
        if resolved != setup.workspace {
            options.push(format!("--dir={}", setup.workspace.display()));
        }
        options.extend(setup.env.iter().map(|(name, value)| format!("--env={name}={value}")));
        let mut flags = setup.flags;
        while let Some(at) = flags.iter().position(|flag| flag == "--workspace") {
            options.push(format!("--dir={}", flags.drain(at..at + 2).next_back().unwrap()));
        }
        move |tool, arguments| {
            let options: Vec<&str> = options.iter().map(String::as_str).collect();
            call(wasmtime(&resolved, &options).arg(tool).args(&flags), arguments)
        }
    });
}

#[test]
fn the_exported_component_edits_a_script_and_keeps_it_executable() {
    let scratch = Scratch::new(json!({"run.sh": {"text": "#!/bin/sh\necho one\n", "mode": "755"}}));
    drawknife::export(&scratch.path("../export")).unwrap();
    let edit = r#"{"path": "run.sh", "old_text": "one", "new_text": "two"}"#;
    let mut command = Command::new("wasmtime");
    command.current_dir(&scratch.ws).args(["run", "--dir", ".", "../export/drawknife.wasm", "edit", edit]);
    assert_eq!(outcome(run(&mut command, "")), (0, "[edited run.sh: replaced 1 occurrence at line 2]\n".into()));
    assert_eq!(Command::new(scratch.path("run.sh")).output().unwrap().stdout, b"two\n");
}

#[test]
fn the_manuals_example_runs() {
    let scratch = Scratch::new(json!({"hello.txt": "Hello, world\n"}));
    let example =
        include_str!("../../docs/embedding.md").split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap();
    // The test above runs the exported file itself. Compiling it twice more would take a minute.
    let example = example.replace("run --dir", "run --allow-precompiled --dir").replace("drawknife.wasm", "\"$1\"");
    let mut shell = Command::new("bash");
    shell.args(["-ec", &format!("drawknife() {{ \"$0\" \"$@\"; }}\n{example}")]).arg(binary()).arg(&*COMPILED);
    let (code, printed) = outcome(run(shell.current_dir(&scratch.ws), ""));
    assert!(code == 0 && printed.contains("1|Hello, wasmtime"), "{printed}");
}

#[test]
fn the_exit_code_tells_a_refusal() {
    let scratch = Scratch::new(json!({"f": "a\n"}));
    assert_eq!(here(&scratch, &["read"], r#"{"path": "f"}"#), (0, "1|a\n".into()));
    let (code, printed) = here(&scratch, &["read", r#"{"path": "F"}"#], "");
    assert!(code == 1 && printed.contains('f'), "{code}: {printed}");
}

#[test]
fn misuse_fails_and_says_why() {
    let scratch = Scratch::new(json!({}));
    let misuses: [(&[&str], &str); 5] = [
        (&["ls", "{}", "--nothing"], "--nothing"),
        (&["ls", "{}", "--dialect", "nobody"], "claude-code"),
        (&["ls", "{}", "--dialect"], "--dialect"),
        (&["ls", "{}", "--max-output-bytes", "many"], "number"),
        (&["tools", "--format", "yaml"], "anthropic"),
    ];
    for (arguments, hint) in misuses {
        let output = run(wasmtime(&scratch.ws, &["--dir", "."]).args(arguments), "");
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && said.contains(hint) && !said.contains("wasm trap"),
            "{arguments:?}: {said}"
        );
    }
    let output = run(wasmtime(&scratch.ws, &[]).args(["ls", "{}"]), "");
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!output.status.success() && said.contains("--dir"), "{said}");
}

#[test]
fn help_and_definitions_are_printed() {
    let scratch = Scratch::new(json!({}));
    let (code, help) = here(&scratch, &["--help"], "");
    assert!(code == 0 && help.contains("--dir") && help.contains("--dialect"), "{help}");

    let names = |arguments: &[&str], pointer: &str| {
        let tools: Vec<Value> = serde_json::from_str(&here(&scratch, arguments, "").1).unwrap();
        let mut names: Vec<_> = tools.iter().map(|tool| tool.pointer(pointer).unwrap().as_str().unwrap()).collect();
        names.sort();
        names.join(" ")
    };
    assert_eq!(names(&["tools"], "/name"), "edit find grep ls multi_edit read write");
    assert_eq!(names(&["tools", "--format", "openai", "--read-only"], "/function/name"), "find grep ls read");
    assert_eq!(names(&["tools", "--dialect", "claude-code", "--tools", "Read,Edit"], "/name"), "Edit Read");
}

#[test]
fn a_bare_patch_is_taken_on_stdin() {
    let scratch = Scratch::new(json!({"f": "a\n"}));
    let patch = "*** Begin Patch\n*** Update File: f\n-a\n+b\n*** End Patch\n";
    assert_eq!(here(&scratch, &["apply_patch", "--dialect", "codex"], patch).0, 0);
    assert_eq!(scratch.read("f"), "b\n");
}

#[test]
fn only_atomic_replaces_the_file() {
    let scratch = Scratch::new(json!({"f": "a\n"}));
    let inode = || scratch.path("f").metadata().unwrap().ino();
    let before = inode();
    ok(call(wasmtime(&scratch.ws, &["--dir", "."]).arg("write"), json!({"path": "f", "content": "b\n"})));
    assert_eq!(inode(), before);
    ok(call(
        wasmtime(&scratch.ws, &["--dir", ".::/w"]).args(["write", "--atomic"]),
        json!({"path": "/w/f", "content": "c"}),
    ));
    assert_ne!(inode(), before);
    assert_eq!((scratch.read("f"), scratch.names()), ("c".into(), vec!["f".into()]));
}

#[test]
fn invoke_reaches_the_typed_functions() {
    let scratch = Scratch::new(json!({"f": "a\n"}));
    let invoke = |call: &str| outcome(run(&mut wasmtime(&scratch.ws, &["--dir", ".", "--invoke", call]), "")).1;
    let edited = invoke(r#"edit("f", "a", "b", none, none, none)"#);
    assert!(edited.starts_with("ok(") && edited.contains("replacements: 1"), "{edited}");
    assert!(invoke(r#"read("f", none, none, none)"#).contains("1|b"));
    assert!(invoke(r#"edit("f", "a", "b", none, none, none)"#).starts_with("err("));
    assert_eq!(scratch.read("f"), "b\n");
}

#[test]
fn two_processes_lose_no_edit() {
    for flags in [&[][..], &["--atomic"]] {
        let scratch = Scratch::new(json!({"f": marks(100), "link": {"symlink": "f"}}));
        let edit = |arguments| call(wasmtime(&scratch.ws, &["--dir", "."]).arg("edit").args(flags), arguments);
        assert_no_edit_is_lost(&scratch, "f", [("f", edit), ("link", edit)]);
    }
}

#[test]
fn a_held_lease_is_respected() {
    // Before the lease starts to age.
    LazyLock::force(&COMPILED);
    let scratch = Scratch::new(json!({"f": "a 1\n", ".save.drawknife/other.1.lease": ""}));
    std::thread::scope(|scope| {
        let edit = scope.spawn(|| here(&scratch, &["edit", r#"{"path": "f", "old_text": "a", "new_text": "b"}"#], ""));
        std::thread::sleep(std::time::Duration::from_millis(500));
        assert_eq!(scratch.read("f"), "a 1\n");
        scratch.lay(&json!({"f": "a 2\n"}));
        std::fs::remove_file(scratch.path(".save.drawknife/other.1.lease")).unwrap();
        assert_eq!(edit.join().unwrap().0, 0);
    });
    assert_eq!(scratch.read("f"), "b 2\n");
}
