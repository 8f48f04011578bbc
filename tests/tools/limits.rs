//! Bounds on memory, time and descriptors, and input that no scenario can spell.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use crate::Api;
use crate::saving::unprivileged;

/// Runs `trap` between two uses of a file that changes meanwhile. The stamp is lost, but not the guard.
fn assert_recovers(scratch: &Scratch, api: &Api, trap: impl FnOnce()) {
    scratch.lay(&json!({"f": "one\n"}));
    ok(api.call("read", json!({"path": "f"})));
    scratch.lay(&json!({"f": "two\n"}));
    trap();
    assert!(refused(api.call("write", json!({"path": "f", "content": "three\n"}))).contains("read"));
    assert_eq!(ok(api.call("read", json!({"path": "f"}))), "1|two");
    ok(api.call("write", json!({"path": "f", "content": "three\n"})));
    ok(api.call("write", json!({"path": "new", "content": "needs no read"})));
    assert_eq!(ok(api.call("grep", json!({"pattern": "ee", "path": "f"}))), "f:1:three");
}

#[test]
fn running_out_of_memory_costs_one_call() {
    let scratch = Scratch::new(json!({"big": {"repeat": [["MARK", 1], ["123456789\n", 2_000_000]]}}));
    let api = Api::open(&scratch, |options| {
        (options.max_file_bytes, options.max_memory_bytes) = (Some(100_000_000), Some(16 << 20));
    });
    assert_recovers(&scratch, &api, || {
        let before = scratch.snapshot();
        assert!(
            refused(api.call("edit", json!({"path": "big", "old_text": "MARK", "new_text": ""}))).contains("memory")
        );
        assert_eq!(scratch.snapshot(), before, "the file is whole, and no lock is left");
    });
}

#[test]
fn running_out_of_time_costs_one_call() {
    // Text at its start, then a hole too long to read through.
    let scratch = Scratch::new(json!({"endless": {"repeat": [["text\n", 20_000]]}}));
    File::options().write(true).open(scratch.path("endless")).unwrap().set_len(1 << 40).unwrap();
    let api = Api::open(&scratch, |options| options.time_limit = Duration::from_secs(1));
    assert_recovers(&scratch, &api, || {
        assert!(refused(api.call("read", json!({"path": "endless", "offset": 30_000}))).contains("time"));
    });
}

#[test]
fn a_search_that_runs_out_of_time_costs_one_call() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let noise: String = (0..100_000).map(|_| if rng.bool() { 'a' } else { 'b' }).chain(['\n']).collect();
    let scratch = Scratch::new(json!({"noise": {"repeat": [[noise, 200]]}}));
    let api = Api::open(&scratch, |options| options.time_limit = Duration::from_secs(1));
    assert_recovers(&scratch, &api, || {
        assert!(refused(api.call("grep", json!({"pattern": r"a[ab]{900}[^ab\n]"}))).contains("time"));
    });
}

#[test]
fn a_huge_log_is_read_and_searched_in_little_memory() {
    let scratch = Scratch::new(json!({}));
    let (mut log, block) = (File::create(scratch.path("log")).unwrap(), ("x".repeat(99) + "\n").repeat(20_000));
    (0..100).for_each(|_| log.write_all(block.as_bytes()).unwrap());
    log.write_all(b"the last line\n").unwrap();

    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let before = mcp.megabytes("VmHWM");
    for offset in [2_000_001, -1] {
        assert!(ok(mcp.call("read", json!({"path": "log", "offset": offset}))).starts_with("2000001|the last line"));
    }
    assert_eq!(ok(mcp.call("grep", json!({"pattern": "last"}))), "log:2000001:the last line");
    let growth = mcp.megabytes("VmHWM") - before;
    assert!(growth < 30.0, "grew by {growth:.0} MB");
}

#[test]
fn wide_and_deep_trees_need_few_descriptors() {
    let deep = "d/".repeat(300) + "f";
    let scratch = Scratch::new(
        (0..600).map(|n| format!("w{}/{n}", n % 200)).chain([deep.clone()]).map(|name| (name, "pin\n")).collect(),
    );
    let mut mcp = Mcp::connect(&mut Mcp::command(&["prlimit", "--nofile=128"], &scratch.ws));
    let found = ok(mcp.call("grep", json!({"pattern": "pin", "mode": "files", "limit": 1000})));
    assert_eq!((found.lines().count(), found.lines().next()), (601, Some(deep.as_str())));
    assert_eq!(ok(mcp.call("find", json!({"pattern": "f"}))), deep);
    ok(mcp.call("edit", json!({"path": deep, "old_text": "pin", "new_text": "pen"})));
}

#[test]
fn an_unreadable_file_or_name_does_not_end_a_walk() {
    let scratch = Scratch::new(json!({"a": "pin\n", "b": {"text": "pin\n", "mode": "000"}, "z": "pin\n"}));
    let mut mcp = unprivileged(&scratch);
    let mut assert_skips = |count: &str| {
        let found = ok(mcp.call("grep", json!({"pattern": "pin"})));
        let note = found.strip_prefix("a:1:pin\nz:1:pin\n").unwrap_or_else(|| panic!("{found}"));
        assert!(note.starts_with('[') && note.contains(count), "{found}");
    };
    assert_skips("1");
    fs::write(scratch.ws.join(OsStr::from_bytes(b"gr\xfcn")), "pin\n").unwrap();
    assert_skips("2");
    assert!(ok(mcp.call("ls", json!({}))).lines().any(|line| line == "z"));
}

#[test]
fn arguments_that_are_not_a_json_object_are_refused() {
    let scratch = Scratch::new(json!({}));
    let api = Api::open(&scratch, |_| {});
    let nested = format!(r#"{{"path": "f", "content": {}"#, "[".repeat(100_000));
    let surrogate = r#"{"path": "f", "content": "half \ud83e"}"#;
    for arguments in ["", "{", "null", "[]", "7", r#""f""#, r#"{"path": "f", "content": "a"} more"#, &nested, surrogate]
    {
        for tool in ["write", "grep", "bash"] {
            assert!(!refused(api.0.call(tool, arguments)).contains("was stopped"), "{tool} {arguments:.40}");
        }
    }
    assert!(scratch.names().is_empty());
    ok(api.0.call("write", r#"{"path": "f", "content": "whole \ud83e\udded"}"#));
    assert_eq!(scratch.read("f"), "whole 🧭");
}

#[test]
fn one_call_holds_200_mb_at_most() {
    let scratch = Scratch::new(json!({}));
    let mut patch = "*** Begin Patch\n".to_owned();
    for name in 0..21 {
        File::create(scratch.path(&name.to_string())).unwrap().set_len(10_000_000).unwrap();
        patch += &format!("*** Delete File: {name}\n");
    }
    let mut mcp = Mcp::open(&scratch.ws, &["--dialect", "codex"]);
    let text = refused(mcp.call("apply_patch", json!({"patch": patch + "*** End Patch\n"})));
    assert!(text.contains("at most 200000000 bytes"), "{text}");
    assert_eq!(fs::read_dir(&scratch.ws).unwrap().count(), 21);
}

#[test]
fn a_command_that_cannot_start_gives_the_true_cause() {
    let scratch = Scratch::new(json!({}));
    rustix::fs::mkdir(scratch.path("closed"), rustix::fs::Mode::RUSR).unwrap();
    let text = refused(unprivileged(&scratch).call("bash", json!({"command": "true", "cwd": "closed"})));
    assert!(text.contains("Permission denied") && !text.contains("confine"), "{text}");
}

#[test]
fn a_save_that_has_begun_outlasts_the_time_limit() {
    // The lease holds the save up once `f` has been read. A writer then holds up its step for a second.
    let (lease, staged) = ("d/.save.drawknife/other.1.lease", ".save.drawknife/.gitignore");
    let scratch = Scratch::new(json!({"a": "1", "f": "1", lease: ""}));
    let api = Api::open(&scratch, |options| options.time_limit = Duration::from_secs(1));
    let edit = |path| json!({"path": path, "old_text": "1", "new_text": "2"});
    let call = api
        .0
        .start("multi_edit", json!({"edits": [edit("a"), edit("f"), {"path": "d/new", "content": ""}]}).to_string());
    drawknife_tests::wait_until("the files have been read", || scratch.path(staged).exists());
    let _writer = File::options().append(true).open(scratch.path("f")).unwrap();
    fs::remove_file(scratch.path(lease)).unwrap();
    assert!(refused(call.wait()).contains("open for writing"));
    assert_eq!(scratch.read("a"), "1");
}
