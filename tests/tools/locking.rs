//! No acknowledged edit is lost to another, in one process or between two.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use drawknife_tests::race::{assert_no_edit_is_lost, marks};
use drawknife_tests::{Mcp, Scratch, ok, refused, wait_until};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
use serde_json::json;

use crate::Api;
use crate::saving::{WORK, backdate, edit, signal, spin_until};

/// Of a holder that nobody knows.
const LEASE: &str = ".save.drawknife/other.1.lease";

/// Two servers edit `file`, each from a workspace and by a path of its own.
fn race(scratch: &Scratch, file: &str, sides: [(&str, &str); 2]) {
    let writers = sides.map(|(workspace, path)| {
        let mut mcp = Mcp::open(&scratch.path(workspace), &[]);
        (path, move |arguments| mcp.call("edit", arguments))
    });
    assert_no_edit_is_lost(scratch, file, writers);
}

#[test]
fn two_processes_lose_no_edit() {
    race(&Scratch::new(json!({"f": marks(400), "link": {"symlink": "f"}})), "f", [("", "f"), ("", "link")]);
}

#[test]
fn nested_workspaces_lose_no_edit() {
    race(&Scratch::new(json!({"inner/f": marks(400)})), "inner/f", [("", "inner/f"), ("inner", "f")]);
}

#[test]
fn a_hard_linked_file_loses_no_edit() {
    let scratch = Scratch::new(json!({"f": marks(400), "twin": {"hardlink": "f"}}));
    race(&scratch, "twin", [("", "f"), ("", "f")]);
}

#[test]
fn two_names_of_a_hard_linked_file_lose_no_edit() {
    let scratch = Scratch::new(json!({"f": marks(400), "twin": {"hardlink": "f"}}));
    race(&scratch, "f", [("", "f"), ("", "twin")]);
}

#[test]
fn batches_in_opposite_orders_do_not_block_each_other() {
    let scratch = Scratch::new(json!({"a": marks(200), "b": marks(200)}));
    let writers = [["a", "b"], ["b", "a"]].map(|[first, second]| {
        let mut mcp = Mcp::open(&scratch.ws, &[]);
        (first, move |one: serde_json::Value| {
            let mut other = one.clone();
            other["path"] = second.into();
            mcp.call("multi_edit", json!({"edits": [one, other]}))
        })
    });
    assert_no_edit_is_lost(&scratch, "a", writers);
    assert_eq!(scratch.read("a"), scratch.read("b"));
}

#[test]
fn edits_sent_together_apply_in_order() {
    let scratch = Scratch::new(json!({"f": "<0>\n", "link": {"symlink": "f"}}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let step = |n: usize| {
        let path = ["f", "link"][n % 2];
        json!({"path": path, "old_text": format!("<{n}>"), "new_text": format!("<{}>", n + 1)})
    };
    for id in (0..100).map(|n| mcp.start("edit", step(n))).collect::<Vec<_>>() {
        ok(mcp.finish(id));
    }
    assert_eq!(scratch.read("f"), "<100>\n");
}

#[test]
fn two_processes_take_over_one_stale_lease() {
    for _ in 0..20 {
        let scratch = Scratch::new(json!({"f": marks(2)}));
        let both_ready = std::sync::Barrier::new(2);
        let writers = [(); 2].map(|()| {
            let (mut mcp, scratch, both_ready) = (Mcp::open(&scratch.ws, &[]), &scratch, &both_ready);
            ("f", move |arguments| {
                if both_ready.wait().is_leader() {
                    scratch.lay(&json!({LEASE: ""}));
                    backdate(scratch, LEASE);
                }
                both_ready.wait();
                mcp.call("edit", arguments)
            })
        });
        assert_no_edit_is_lost(&scratch, "f", writers);
    }
}

#[test]
fn an_unknown_holders_lease_holds_until_it_is_stale() {
    let scratch = Scratch::new(json!({"f": "a\n", LEASE: ""}));
    let taken = fs::metadata(scratch.path(LEASE)).unwrap().modified().unwrap();
    ok(edit(&mut Mcp::open(&scratch.ws, &[]), "f", "a", "b"));
    assert!(taken.elapsed().unwrap() > Duration::from_millis(2900), "the lease was not respected");
    assert_eq!((scratch.read("f"), scratch.names()), ("b\n".into(), vec!["f".into()]));
}

#[test]
fn an_edit_that_waited_keeps_what_the_holder_saved() {
    let scratch = Scratch::new(json!({"f": "a 1\n", LEASE: ""}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let id = mcp.start("edit", json!({"path": "f", "old_text": "a", "new_text": "b"}));
    thread::sleep(Duration::from_millis(100));
    scratch.lay(&json!({"f": "a 2\n"}));
    fs::remove_file(scratch.path(LEASE)).unwrap();
    ok(mcp.finish(id));
    assert_eq!(scratch.read("f"), "b 2\n");
}

/// A server that is stopped in the middle of a batch's commit, and the batch's request.
fn stopped_in_a_commit(scratch: &Scratch) -> (Mcp, u64) {
    let names: Vec<_> = (0..300).map(|n| format!("f{n:03}")).collect();
    let edits: Vec<_> = names.iter().map(|name| json!({"path": name, "old_text": "old", "new_text": "new"})).collect();
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    loop {
        names.iter().for_each(|name| scratch.lay(&json!({name: "old"})));
        let id = mcp.start("multi_edit", json!({"edits": edits}));
        spin_until(|| scratch.read("f000") == "new");
        signal(&mcp, Signal::STOP);
        waitid(WaitId::Pid(Pid::from_child(&mcp.process)), WaitIdOptions::STOPPED).unwrap();
        if scratch.read("f299") == "old" {
            return (mcp, id);
        }
        signal(&mcp, Signal::CONT);
        ok(mcp.finish(id));
    }
}

fn contents(scratch: &Scratch) -> BTreeSet<String> {
    scratch.names().iter().map(|name| scratch.read(name)).collect()
}

#[test]
fn a_live_commit_is_left_alone_however_old_its_lease() {
    let scratch = Scratch::new(json!({}));
    let (mut first, id) = stopped_in_a_commit(&scratch);
    for entry in fs::read_dir(scratch.path(WORK)).unwrap().flatten() {
        if entry.path().extension().is_some_and(|purpose| purpose == "lease") {
            let renewed = SystemTime::now() - Duration::from_secs(20);
            fs::File::open(entry.path()).unwrap().set_modified(renewed).unwrap();
        }
    }
    assert_eq!(ok(Mcp::open(&scratch.ws, &[]).call("read", json!({"path": "f000"}))), "1|new");
    signal(&first, Signal::CONT);
    ok(first.finish(id));
    assert_eq!(contents(&scratch), ["new".into()].into());
}

#[test]
fn the_first_reply_of_any_kind_tells_of_a_recovery() {
    let calls = [
        ("read", json!({"path": "f000"})),
        ("grep", json!({"pattern": ".", "path": "f000"})),
        ("bash", json!({"command": "cat f000"})),
    ];
    for (tool, arguments) in calls {
        let scratch = Scratch::new(json!({}));
        let (mut first, _) = stopped_in_a_commit(&scratch);
        // It has not been waited for, so its process id is still there.
        first.process.kill().unwrap();
        waitid(WaitId::Pid(Pid::from_child(&first.process)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
        let mut next = Mcp::open(&scratch.ws, &[]);
        let [text, again] = [(); 2].map(|()| ok(next.call(tool, arguments.clone())));
        assert!(text.contains("taken back") && text.ends_with(&again) && again.trim_end().ends_with("old"), "{text}");
        assert!(!again.contains("taken back"), "{again}");
        assert_eq!(contents(&scratch), ["old".into()].into());
    }
}

#[test]
fn a_change_is_cancelled_without_losing_what_was_read() {
    let scratch = Scratch::new(json!({"a": "1\n", "d/f": "1\n", format!("d/{LEASE}"): ""}));
    let api = Api::open(&scratch, |_| {});
    ok(api.call("read", json!({"path": "a"})));
    let call = api.0.start("edit", json!({"path": "d/f", "old_text": "1", "new_text": "2"}).to_string());
    wait_until("the call waits for its turn", || scratch.path(WORK).exists());
    call.cancel();
    assert!(refused(call.wait()).contains("cancelled"));
    assert_eq!((scratch.read("d/f"), scratch.path(WORK).exists()), ("1\n".into(), false));
    ok(api.call("write", json!({"path": "a", "content": "2\n"})));
}

/// A server that is stopped in an edit of `d/f`, with its two marks in place.
fn stopped_with_marks(scratch: &Scratch) -> (Mcp, u64) {
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let is_marked = || scratch.path(&format!("d/{WORK}")).is_symlink();
    loop {
        // The save waits a second for this writer.
        let _writer = fs::File::options().append(true).open(scratch.path("d/f")).unwrap();
        let id = mcp.start("edit", json!({"path": "d/f", "old_text": "1", "new_text": "2"}));
        spin_until(is_marked);
        signal(&mcp, Signal::STOP);
        waitid(WaitId::Pid(Pid::from_child(&mcp.process)), WaitIdOptions::STOPPED).unwrap();
        if is_marked() {
            return (mcp, id);
        }
        signal(&mcp, Signal::CONT);
        refused(mcp.finish(id));
    }
}

#[test]
fn the_next_call_clears_a_dead_holders_marks_and_no_live_ones() {
    let scratch = Scratch::new(json!({"d/f": "1\n"}));
    let before = scratch.snapshot();
    let (mut first, _) = stopped_with_marks(&scratch);
    let mut next = Mcp::open(&scratch.ws, &[]);
    assert_eq!(ok(next.call("read", json!({"path": "d/f"}))), "1|1");
    assert!(scratch.path(WORK).is_symlink());
    first.process.kill().unwrap();
    first.process.wait().unwrap();
    assert!(ok(next.call("read", json!({"path": "d/f"}))).starts_with('['), "the reply tells of it");
    assert_eq!(scratch.snapshot(), before);
}

#[test]
fn a_holder_whose_mark_was_taken_over_changes_nothing() {
    let scratch = Scratch::new(json!({"d/f": "1\n"}));
    let (mut first, id) = stopped_with_marks(&scratch);
    fs::remove_file(scratch.path(WORK)).unwrap();
    scratch.lay(&json!({WORK: {"symlink": "next.1/"}}));
    signal(&first, Signal::CONT);
    refused(first.finish(id));
    assert_eq!(scratch.read("d/f"), "1\n");
    assert!(scratch.path(WORK).is_symlink() && !scratch.path(&format!("d/{WORK}")).is_symlink());
}

#[test]
fn marks_and_work_folders_take_turns() {
    let scratch = Scratch::new(json!({"d/f": marks(400)}));
    let writers = ["on", "off"].map(|history| {
        let mut mcp = Mcp::open(&scratch.ws, &["--history", history]);
        ("d/f", move |arguments| mcp.call("edit", arguments))
    });
    assert_no_edit_is_lost(&scratch, "d/f", writers);
}
