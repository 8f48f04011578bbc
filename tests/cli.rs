//! The `drawknife` command, as a person or a script uses it.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::process::{Command, Stdio};
use std::ptr::null_mut;

use drawknife_tests::{Scratch, binary, wait_until};
use rustix::fs::{OFlags, fcntl_getfl};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

const EDIT: &str = r#"{"path": "f", "old_text": "one", "new_text": "two\u001b[2J"}"#;

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

fn command(scratch: &Scratch, arguments: &[&str]) -> Command {
    let mut command = Command::new(binary());
    command.args(arguments).current_dir(&scratch.ws).env_remove("NO_COLOR").env("TERM", "xterm");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn feed(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    // A command that has no use for its input may have exited.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(scratch: &Scratch, arguments: &[&str]) -> Ran {
    feed(&mut command(scratch, arguments), b"")
}

/// Runs a command at a terminal, types `input`, and gives all that the terminal showed.
fn at_terminal(mut command: Command, input: &str) -> String {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: on success, openpty gives two new descriptors that nothing else owns.
    let (mut screen, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
    };
    let stream = || terminal.try_clone().unwrap();
    let mut child = command.stdin(stream()).stdout(stream()).stderr(stream()).spawn().unwrap();
    screen.write_all(input.as_bytes()).unwrap();
    wait_until("the command exits", || child.try_wait().unwrap().is_some());
    assert!(!fcntl_getfl(&terminal).unwrap().contains(OFlags::NONBLOCK));
    // Other tests' children may hold the terminal too, so a mark stands in for the end of the file.
    File::from(terminal).write_all(b"\0").unwrap();
    let shown = std::io::BufReader::new(screen).bytes().map(Result::unwrap).take_while(|byte| *byte != 0);
    String::from_utf8(shown.collect()).unwrap()
}

#[test]
fn call_prints_the_reply_and_exits_by_it() {
    let scratch = Scratch::new(json!({"f": "one\n"}));
    let edited = run(&scratch, &["call", "edit", EDIT]);
    assert_eq!((edited.code, &*edited.out, &*edited.err), (0, "[edited f: replaced 1 occurrence at line 1]\n", ""));
    let refused = run(&scratch, &["call", "edit", EDIT]);
    assert!(refused.code == 1 && refused.out.contains("old_text") && refused.err.is_empty(), "{refused:?}");
    assert_eq!(run(&scratch, &["call", "read", r#"{"path": "f"}"#]).out, "1|two\x1b[2J\n");

    let failed = run(&scratch, &["call", "bash", "--json", r#"{"command": "exit 7"}"#]);
    let reply: Value = serde_json::from_str(&failed.out).unwrap();
    assert!(failed.code == 1 && reply["is_error"] == true && reply["text"].as_str().unwrap().contains("exit code 7"));
}

#[test]
fn call_points_at_no_job() {
    let scratch = Scratch::new(json!({}));
    let cut = run(&scratch, &["call", "bash", r#"{"command": "seq 100000"}"#]).out;
    assert!(cut.contains("omitted") && !cut.contains("job"));
    assert_eq!(run(&scratch, &["call", "bash", r#"{"command": "echo up", "background": false}"#]).out, "up\n");
    let refused = run(&scratch, &["call", "bash", r#"{"command": "touch ran", "background": true}"#]);
    assert!(refused.code == 1 && refused.out.contains("foreground") && scratch.names().is_empty(), "{refused:?}");
}

#[test]
fn call_takes_json_or_a_bare_patch_from_stdin() {
    let scratch = Scratch::new(json!({}));
    let json = "\u{feff}{\"path\": \"f\",\r\n \"content\": \"é\"}\r\n";
    assert_eq!(feed(&mut command(&scratch, &["call", "write"]), json.as_bytes()).code, 0);
    let patch = b"*** Begin Patch\n*** Add File: g\n+patched\n*** End Patch\n";
    assert_eq!(feed(&mut command(&scratch, &["call", "apply_patch", "--dialect", "codex"]), patch).code, 0);
    assert_eq!((scratch.read("f"), scratch.read("g")), ("é".into(), "patched\n".into()));
    assert_eq!(feed(&mut command(&scratch, &["call", "write"]), b"{\"path\": \"\xff\"}").code, 2);
}

#[test]
fn misuse_exits_2_and_says_why() {
    let scratch = Scratch::new(json!({}));
    let cases: &[(&[&str], &str)] = &[
        (&[], "Usage"),
        (&["call", "read", "{}", "--wrong"], "--wrong"),
        (&["call", "raed", "{}"], "read, write"),
        (&["call", "write", "{}", "--read-only"], "no tool named write"),
        (&["call", "read", "{path: f}"], "not JSON"),
        (&["call", "apply_patch", "{\"input\":", "--dialect", "codex"], "not JSON"),
        (&["call", "ls", "{}", "--workspace", "absent"], "absent"),
        (&["call", "ls", "{}", "--max-output-bytes", "5"], "output"),
        (&["call", "job", r#"{"id": 1}"#], "job"),
        (&["call", "ls", "{}", "--max-output-bytes", "50000001"], "output"),
        (&["mcp", "--dialect", "klingon"], "klingon"),
        (&["mcp", "--tools", "read,wrong"], "wrong"),
        (&["tools", "--format", "xml"], "anthropic"),
        (&["export", "/dev/null/out"], "/dev/null/out"),
    ];
    for (arguments, why) in cases {
        let ran = run(&scratch, arguments);
        assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains(why), "{arguments:?}: {ran:?}");
    }
    // These are JSON, so it is the tool that refuses them.
    for arguments in ["[]", r#"{"path": "f", "content": "\ud83e"}"#, r#"{"path": "f", "background": true}"#] {
        assert_eq!(run(&scratch, &["call", "write", arguments]).code, 1, "{arguments}");
    }
    assert!(scratch.names().is_empty());
}

#[test]
fn the_root_and_home_are_workspaces_only_when_named() {
    let scratch = Scratch::new(json!({"f": "", "../home": {"symlink": "ws"}}));
    let at_home = |arguments: &[&str]| feed(command(&scratch, arguments).env("HOME", scratch.path("../home")), b"");
    let at_root = feed(command(&scratch, &["mcp"]).current_dir("/"), b"");
    for ran in [at_home(&["call", "ls", "{}"]), at_home(&["mcp"]), at_root] {
        assert!(ran.code == 2 && ran.err.contains("--workspace"), "{ran:?}");
    }
    assert_eq!(at_home(&["call", "ls", "{}", "--workspace", "."]).out, "f\n");
    assert_eq!(at_home(&["tools"]).code, 0);
}

#[test]
fn each_option_reaches_the_tools() {
    let scratch = Scratch::new(json!({"long": "line\n".repeat(900), "../more/f": "beside\n"}));
    let names = |options: &[&str]| {
        let tools: Vec<Value> = serde_json::from_str(&run(&scratch, &[&["tools"], options].concat()).out).unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(&["--read-only"]), "read grep find ls");
    assert_eq!(names(&["--tools", "read, edit"]), "read edit");
    assert_eq!(names(&["--bash", "off"]), names(&[]).replace(" bash job", ""));
    assert_eq!(names(&["--history", "off"]) + " undo", names(&[]));
    assert!(names(&["--dialect", "claude-code"]).contains("Read"));
    for (format, schema) in [
        ("mcp", "inputSchema"),
        ("anthropic", "input_schema"),
        ("openai", "parameters"),
        ("openai-responses", "strict"),
    ] {
        assert!(run(&scratch, &["tools", "--format", format]).out.contains(schema));
    }

    let beside = json!({"path": scratch.path("../more/f")}).to_string();
    let append = r#"{"command": "echo >> ../more/f"}"#;
    for (call, options) in [
        (["call", "read", &beside], &["--workspace=.", "--workspace=../more"][..]),
        (["call", "bash", append], &["--allow-write=../more"]),
        (["call", "bash", append], &["--bash=unconfined"]),
        (["call", "bash", r#"{"command": "test -n \"$A_TOKEN\""}"#], &["--keep-env=A_TOKEN"]),
    ] {
        let code = |options| feed(command(&scratch, &call).args(options).env("A_TOKEN", "x"), b"").code;
        assert_eq!((code(&[][..]), code(options)), (1, 0), "{options:?}");
    }
    assert!(run(&scratch, &["call", "read", r#"{"path": "long"}"#, "--max-output-bytes=1000"]).out.len() <= 1001);
    let write = json!({"path": "f", "content": "x".repeat(2001)}).to_string();
    assert_eq!(run(&scratch, &["call", "write", &write, "--max-file-bytes=2000"]).code, 1);
}

#[test]
fn echo_is_coloured_only_at_a_terminal() {
    let scratch = Scratch::new(json!({}));
    let plain = run(&scratch, &["call", "edit", EDIT, "--echo"]).err;
    assert!(plain.starts_with("[edit] f\n-") && plain.contains("\n+") && !plain.contains('\x1b'), "{plain}");
    let coloured = at_terminal(command(&scratch, &["call", "edit", EDIT]), "");
    assert!(coloured.contains("\x1b[31m-") && coloured.contains("\x1b[32m+") && !coloured.contains("\x1b[2J"));
    let mut no_colour = command(&scratch, &["call", "edit", EDIT]);
    no_colour.env("NO_COLOR", "1");
    assert!(at_terminal(no_colour, "").replace('\r', "").starts_with(&plain));
}

#[test]
fn a_file_cannot_drive_the_terminal() {
    let scratch = Scratch::new(json!({"f": "a\x1b]0;title\x07\u{9b}2J\u{202e}\tb\n"}));
    let request = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "read", "arguments": {"path": "f"},
        "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}}}"#;
    for (arguments, typed) in [
        (&["call", "read", r#"{"path": "f"}"#][..], String::new()),
        (&["call", "read", "--json"], "{\"path\": \"f\"}\n\x04".into()),
        (&["mcp"], request.replace('\n', "") + "\n\x04"),
    ] {
        let shown = at_terminal(command(&scratch, arguments), &typed);
        assert!(shown.contains(r"1|a\u001b]0;title\u0007\u009b2J\u202e"), "{shown:?}");
    }
}

#[test]
fn a_closed_stdout_is_no_failure_and_a_full_one_is() {
    let scratch = Scratch::new(json!({}));
    for arguments in [&["call", "ls", "{}"][..], &["tools"], &["completions", "bash"], &["mcp"]] {
        let ping = br#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
        let closed = feed(command(&scratch, arguments).stdout(std::io::pipe().unwrap().1), ping);
        assert_eq!((closed.code, &*closed.err), (0, ""), "{arguments:?}");
        let full = feed(command(&scratch, arguments).stdout(File::create("/dev/full").unwrap()), ping);
        assert!(full.code == 2 && full.err.contains("stdout"), "{arguments:?}: {full:?}");
    }
}

#[test]
fn an_interrupt_ends_the_command_and_keeps_its_output() {
    let scratch = Scratch::new(json!({"pid": ""}));
    let sleeper = r#"{"command": "echo begun; echo $$ > pid; exec sleep 300", "timeout": 300}"#;
    let child = command(&scratch, &["call", "bash", sleeper]).spawn().unwrap();
    wait_until("the command starts", || scratch.read("pid").ends_with('\n'));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(130) && output.stdout.starts_with(b"begun"), "{output:?}");
    let sleeper = Pid::from_raw(scratch.read("pid").trim().parse().unwrap()).unwrap();
    wait_until("the command ends", || test_kill_process(sleeper).is_err());
}

#[test]
fn export_writes_the_components_and_the_wit() {
    let scratch = Scratch::new(json!({}));
    assert_eq!(run(&scratch, &["export", "new/out"]).code, 0);
    assert_eq!(run(&scratch, &["export", "all", "--hosted"]).code, 0);
    let files = scratch.snapshot();
    for name in ["new/out/drawknife.wasm", "new/out/drawknife-plugin.wasm", "all/drawknife-hosted.wasm"] {
        assert!(files[name].bytes.starts_with(b"\0asm\x0d\0\x01\0"), "{name} is no component");
    }
    assert!(!files.contains_key("new/out/drawknife-hosted.wasm"));
    let wit = concat!(env!("CARGO_MANIFEST_DIR"), "/../wit");
    let difference = Command::new("diff").args(["-rq", wit]).arg(scratch.path("new/out/wit")).output().unwrap();
    assert!(difference.status.success(), "{}", String::from_utf8_lossy(&difference.stdout));
}

#[test]
fn version_and_completions_work() {
    let scratch = Scratch::new(json!({}));
    assert_eq!(run(&scratch, &["--version"]).out, concat!("drawknife ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["zsh", "fish"] {
        assert!(run(&scratch, &["completions", shell]).out.contains("max-output-bytes"));
    }
    let script = run(&scratch, &["completions", "bash"]).out
        + "COMP_WORDS=(drawknife mcp --read); COMP_CWORD=2; _drawknife drawknife --read mcp; echo $COMPREPLY";
    assert_eq!(Command::new("bash").args(["-c", &script]).output().unwrap().stdout, b"--read-only\n");
}

#[test]
fn the_examples_in_the_help_and_the_manual_run() {
    let patch = "*** Begin Patch\n*** Add File: g\n+x\n*** End Patch\n";
    let scratch = Scratch::new(json!({
        "app.py": "retries = 1\n", "change.patch": patch, "../project/f": "", "../notes/f": "", "../.cargo/f": "",
    }));
    let help = |arguments: &[&str]| run(&scratch, arguments).out.split_once("Examples:\n").unwrap().1.to_owned();
    let manual = include_str!("../docs/command.md").split_once("## call\n\n```sh\n").unwrap().1;
    let readme = include_str!("../README.md").split_once("```sh\n").unwrap().1.replace("scripts/run", "drawknife");
    let pages = [manual, &readme].map(|page| page.replace("```", ""));
    for text in [help(&["--help"]), help(&["mcp", "--help"]), help(&["call", "-h"])].into_iter().chain(pages) {
        let examples = text.split_once("\n\n").map_or(&*text, |(examples, _)| examples);
        let mut shell = Command::new("bash");
        shell.args(["-ec", &format!("drawknife() {{ \"$0\" \"$@\"; }}\n{examples}")]).arg(binary());
        let output = shell.current_dir(&scratch.ws).env("HOME", &scratch.root).output().unwrap();
        assert!(examples.contains("drawknife") && output.status.success(), "{examples}: {output:?}");
    }
}
