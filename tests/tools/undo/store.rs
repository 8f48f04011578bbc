//! The store: its format, its privacy, its limits, and what people see of it.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use drawknife_tests::{Mcp, ok, refused};
use serde_json::json;

use super::{Project, assert_has, bash, edit, undo};

const DAY: Duration = Duration::from_secs(86_400);

fn copy_files(from: &Path, to: &Path) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
    }
}

/// `tests/samples/history-1` was written by the first release with history. Never make it again.
#[test]
fn a_store_of_the_first_format_opens() {
    let lines = |middle: &str| format!("{}{middle}\n{}", "head\n".repeat(6), "tail\n".repeat(6));
    let project = Project::new(json!({"app.py": lines("new"), "made/new.txt": "new\n", "run.sh": "echo\n"}));
    assert_has(ok(project.run(&["history"])), "no changes");
    copy_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/history-1"), &project.shelf());

    let listed = ok(project.run(&["history"]));
    assert_has(&listed, "5 undo of 4, ");
    assert_has(&listed, ", undone: app.py\n3 bash ");
    assert_has(ok(project.run(&["history", "1"])), "@@ -4,7 +4,7 @@\n head\n head\n head\n-old\n+new\n");
    assert_has(ok(project.run(&["undo"])), "left as it is: build (ignored)");
    (0..2).for_each(|_| drop(ok(project.run(&["undo"]))));
    assert_has(refused(project.run(&["undo"])), "no change left");
    let began = Project::new(json!({
        "app.py": lines("old"), "run.sh": {"text": "echo\n", "mode": "755"}, "link": {"symlink": "/nowhere"},
        "notes/picture": {"hex": "00ff00"},
    }));
    assert_eq!(project.files.snapshot(), began.files.snapshot());
}

#[test]
fn a_change_in_a_later_format_is_named_as_such() {
    let project = Project::new(json!({"f": "a\n"}));
    ok(edit(&mut project.serve(&[]), "f", "a", "b"));
    fs::write(project.shelf().join("2.change"), "drawknife 2 whatever it will be\n").unwrap();
    assert_has(refused(project.run(&["undo"])), "change 2 is in the format of a newer drawknife");
    ok(project.run(&["undo", "1"]));
}

#[test]
fn damage_to_any_byte_of_a_change_never_yields_wrong_bytes_or_harms_another() {
    let project = Project::new(json!({"f": "old text\n", "g": "a\n"}));
    let mut mcp = project.serve(&[]);
    ok(edit(&mut mcp, "g", "a", "b"));
    ok(mcp.call("multi_edit", json!({"edits": [{"path": "f", "delete": true}]})));
    let file = project.shelf().join("2.change");
    let whole = fs::read(&file).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x41;
        for damaged in [&flipped[..], &whole[..at]] {
            fs::write(&file, damaged).unwrap();
            assert_has(refused(undo(&mut mcp)), "change 2 is ");
        }
    }
    assert_eq!(project.files.names(), ["g"]);
    ok(mcp.call("undo", json!({"id": 1})));
}

#[test]
fn a_damaged_copy_of_the_tree_is_said_and_never_restored() {
    let project = Project::new(json!({"f": "precious\n", "g": "other\n"}));
    let mut mcp = project.serve(&[]);
    bash(&mut mcp, "true");
    let mirror = project.shelf().join(&project.kept()[0]);
    let mut bytes = fs::read(&mirror).unwrap();
    let at = bytes.windows(8).position(|window| window == b"precious").unwrap();
    bytes[at] = b'P';
    fs::write(&mirror, bytes).unwrap();
    assert_has(bash(&mut mcp, "rm f g"), "undo cannot bring back f (");
    ok(undo(&mut mcp));
    assert_eq!(project.files.names(), ["g"]);
}

#[test]
fn work_goes_on_while_history_cannot_be_written() {
    let project = Project::new(json!({"f": "a\n", "g": "a\n"}));
    project.state.lay(&json!({"drawknife": "a file is in the way"}));
    let mut mcp = project.serve(&[]);
    assert_has(ok(edit(&mut mcp, "f", "a", "b")), "this change cannot be undone");
    assert_eq!(bash(&mut mcp, "cat f").trim(), "b");
    assert_has(bash(&mut mcp, "rm g"), "this change cannot be undone");
    assert_has(refused(undo(&mut mcp)), "cannot be undone");
}

#[test]
fn a_change_past_a_file_size_limit_loses_no_other() {
    let project = Project::new(json!({"f": "a\n", "large": {"repeat": [["0123456789", 50_000]]}}));
    let mut mcp = project.serve_through(&["prlimit", "--fsize=100000"], &[]);
    ok(edit(&mut mcp, "f", "a", "b"));
    assert_has(ok(mcp.call("multi_edit", json!({"edits": [{"path": "large", "delete": true}]}))), "cannot be undone");
    assert_eq!(project.kept(), ["1.change"]);
    assert_has(refused(undo(&mut mcp)), "the latest change cannot be undone");
    assert_has(ok(undo(&mut mcp)), "restored f");
}

#[test]
fn history_starts_again_if_its_folder_is_removed() {
    let project = Project::new(json!({"f": "a\n"}));
    let mut mcp = project.serve(&[]);
    bash(&mut mcp, "echo b > f");
    for tool in ["edit", "bash"] {
        fs::remove_dir_all(project.state.path("drawknife")).unwrap();
        let said = if tool == "edit" { ok(edit(&mut mcp, "f", "b", "c")) } else { bash(&mut mcp, "rm f") };
        assert!(!said.contains("cannot"), "{said}");
        ok(undo(&mut mcp));
        assert_eq!(project.files.read("f"), "b\n");
    }
}

#[test]
fn old_changes_go_and_then_the_oldest_until_there_is_room() {
    let project = Project::new(json!({"f": "0\n"}));
    let mut mcp = project.serve(&[]);
    (0..4).for_each(|number| drop(ok(edit(&mut mcp, "f", &number.to_string(), &(number + 1).to_string()))));
    for (id, days, bytes) in [(1, 8, 1000), (2, 6, 600_000_000), (3, 5, 600_000_000), (4, 4, 1000)] {
        let file = File::options().write(true).open(project.shelf().join(format!("{id}.change"))).unwrap();
        file.set_len(bytes).and_then(|()| file.set_modified(SystemTime::now() - DAY * days)).unwrap();
    }
    fs::write(project.shelf().join("1.link-0"), "").unwrap();
    fs::remove_file(project.state.path("drawknife/history/usage")).unwrap();
    ok(edit(&mut project.serve(&[]), "f", "4", "5"));
    assert_eq!(project.kept(), ["3.change", "4.change", "5.change"]);
}

#[test]
fn servers_that_save_at_once_each_get_their_own_ids() {
    let project = Project::new(json!({}));
    std::thread::scope(|scope| {
        for (server, mut mcp) in (0..3).map(|server| (server, project.serve(&[]))) {
            let write = move |number| json!({"path": format!("{server}-{number}"), "content": "x"});
            scope.spawn(move || (0..15).for_each(|number| drop(ok(mcp.call("write", write(number))))));
        }
    });
    let mut mcp = project.serve(&[]);
    (1..=45).for_each(|id| drop(ok(mcp.call("undo", json!({"id": id})))));
    assert!(project.files.names().is_empty());
}

#[test]
fn the_store_is_private_and_absent_when_history_is_off() {
    let project = Project::new(json!({"f": "a\n"}));
    let mut off = project.serve(&["--history", "off"]);
    bash(&mut off, "echo b > f");
    assert_has(refused(undo(&mut off)), "no tool named undo");
    assert!(project.state.names().is_empty());

    bash(&mut project.serve(&[]), "rm f");
    let files = project.kept().into_iter().map(|name| project.shelf().join(name));
    for path in files.chain(project.shelf().ancestors().take(3).map(Into::into)) {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn people_see_the_changes_and_their_diffs() {
    let project = Project::new(json!({"f": "a\nb\n", ".env": "API_KEY=s3cr3t-value\n", "pic": {"hex": "00ff"}}));
    ok(project.run(&["call", "edit", r#"{"path": "f", "old_text": "b", "new_text": "\u001b[2J"}"#]));
    ok(project.run(&["call", "bash", r#"{"command": "rm .env pic; chmod 755 f"}"#]));
    let listed = ok(project.run(&["history"]));
    assert!(
        listed.starts_with("2 bash `rm .env pic; chmod 755 f`, ") && listed.contains(" ago: .env, f, pic\n1 edit, "),
        "{listed}"
    );
    assert_has(ok(project.run(&["history", "1"])), "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+\\u001b[2J\n");
    let shown = ok(project.run(&["history", "2"]));
    assert!(
        !shown.contains("s3cr3t") && shown.contains("+++ b/f\tmode 755\n") && shown.contains("[binary]"),
        "{shown}"
    );
    assert_has(ok(project.run(&["history", "2", "--show-secrets"])), "-API_KEY=s3cr3t-value");
    assert_has(refused(project.run(&["history", "3"])), "no change 3");
}

#[test]
fn a_history_inside_the_workspace_is_out_of_reach_and_no_part_of_a_change() {
    let project = Project::new(json!({"src/f": "precious\n"}));
    let mut mcp = Mcp::connect(Mcp::command(&[], &project.files.ws).env("XDG_STATE_HOME", project.files.path("state")));
    ok(edit(&mut mcp, "src/f", "precious", "other"));
    assert_has(bash(&mut mcp, "rm src/f"), "[removed 1 file; undo");
    let change = project.files.names().into_iter().find(|name| name.ends_with("1.change")).unwrap();
    refused(mcp.call("read", json!({"path": change})));
    refused(mcp.call("multi_edit", json!({"edits": [{"path": change, "delete": true}]})));
    assert!(!mcp.call("find", json!({"pattern": "*.change"})).text.contains("1.change"));
    (0..2).for_each(|_| assert_has(ok(undo(&mut mcp)), ": restored src/f\n"));
}
