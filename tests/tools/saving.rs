//! A save keeps all that it was not asked to change, whatever goes wrong.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, chown};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, SystemTime};

use drawknife::Reply;
use drawknife_tests::{Mcp, Scratch, ok, refused, wait_until};
use rustix::fs::{XattrFlags, getxattr, setxattr};
use rustix::process::{Pid, Signal, getuid, kill_process};
use serde_json::{Value, json};

pub const WORK: &str = ".save.drawknife";

pub fn edit(mcp: &mut Mcp, path: &str, old: &str, new: &str) -> Reply {
    mcp.call("edit", json!({"path": path, "old_text": old, "new_text": new}))
}

/// Makes a file look as if it was last changed long ago.
pub fn backdate(scratch: &Scratch, name: &str) {
    File::open(scratch.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

/// A server that permissions apply to, even when the tests run as root.
pub fn unprivileged(scratch: &Scratch) -> Mcp {
    let without = "-dac_override,-dac_read_search,-chown,-fowner,-fsetid";
    let setpriv = ["setpriv", "--bounding-set", without, "--inh-caps", without];
    Mcp::connect(&mut Mcp::command(if getuid().is_root() { &setpriv } else { &[] }, &scratch.ws))
}

pub fn signal(mcp: &Mcp, signal: Signal) {
    kill_process(Pid::from_child(&mcp.process), signal).unwrap();
}

/// Calls `look` over and over while `work` runs.
fn watching(look: impl Fn(), work: impl FnOnce() + Send) {
    thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            look();
        }
    });
}

fn attribute(scratch: &Scratch, file: &str, name: &str) -> Option<Vec<u8>> {
    let mut value = [0; 256];
    getxattr(scratch.path(file), name, &mut value).ok().map(|length| value[..length].to_vec())
}

/// Two long texts of one size that share no byte but the newlines.
fn versions(lines: usize) -> [String; 2] {
    ["a", "b"].map(|letter| (letter.repeat(99) + "\n").repeat(lines))
}

#[test]
fn readers_never_see_a_torn_file() {
    let versions = versions(20_000);
    let scratch = Scratch::new(json!({"f": versions[0]}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    ok(mcp.call("read", json!({"path": "f"})));
    watching(
        || assert!(versions.contains(&scratch.read("f")), "a torn file"),
        || (1..40).for_each(|n| drop(ok(mcp.call("write", json!({"path": "f", "content": versions[n % 2]}))))),
    );
    assert!(scratch.read("f") == versions[1]);
}

#[test]
fn a_private_file_is_never_exposed() {
    let scratch = Scratch::new(json!({"f": {"repeat": [["<0>\n", 1], ["secret\n", 300_000]], "mode": "600"}}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let saw_staging = AtomicBool::new(false);
    let look = || {
        for entry in fs::read_dir(&scratch.ws).unwrap().flatten() {
            if let Ok(status) = entry.metadata() {
                saw_staging.fetch_or(entry.file_name() != "f", Ordering::Relaxed);
                assert!(status.is_symlink() || status.mode() & 0o077 == 0, "others may open {:?}", entry.file_name());
            }
        }
    };
    let mut n = 0;
    watching(look, || {
        wait_until("a staging file is seen", || {
            ok(edit(&mut mcp, "f", &format!("<{n}>"), &format!("<{}>", n + 1)));
            n += 1;
            n >= 20 && saw_staging.load(Ordering::Relaxed)
        })
    });
}

#[test]
fn owner_and_attributes_survive() {
    let scratch = Scratch::new(json!({"f": {"text": "0\n", "mode": "666"}}));
    // Only root can give a file away. Without that right, the second server must write in place.
    if getuid().is_root() {
        chown(scratch.path("f"), Some(1234), Some(2345)).unwrap();
    }
    setxattr(scratch.path("f"), "user.origin", b"kept", XattrFlags::empty()).unwrap();
    let identity =
        || fs::metadata(scratch.path("f")).map(|status| (status.uid(), status.gid(), status.mode())).unwrap();
    let before = identity();
    for (n, mut mcp) in [Mcp::open(&scratch.ws, &[]), unprivileged(&scratch)].into_iter().enumerate() {
        ok(edit(&mut mcp, "f", &n.to_string(), &(n + 1).to_string()));
        assert_eq!(identity(), before);
        assert_eq!(attribute(&scratch, "f", "user.origin").unwrap(), b"kept");
    }
    assert_eq!((scratch.read("f"), scratch.names()), ("2\n".into(), vec!["f".into()]));
}

#[test]
fn set_id_bits_survive_although_a_write_clears_them() {
    let scratch = Scratch::new(json!({"f": {"text": "a\n", "mode": "6755"}}));
    ok(edit(&mut unprivileged(&scratch), "f", "a", "b"));
    assert_eq!(fs::metadata(scratch.path("f")).unwrap().mode() & 0o7777, 0o6755);
}

#[test]
fn a_folders_default_acl_lets_nobody_new_in() {
    // The kernel's form of u::rw-, u:USER:rw-, g::r--, m::rw-, o::---.
    let acl = |user: u32| {
        let entries = [(1u16, 6u16, !0), (2, 6, user), (4, 4, !0), (16, 6, !0), (32, 0, !0)];
        let entry = |(tag, rights, id): (u16, u16, u32)| {
            [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
        };
        [vec![2, 0, 0, 0], entries.map(entry).concat()].concat()
    };
    let access = "system.posix_acl_access";
    let scratch = Scratch::new(json!({"plain": {"text": "a\n", "mode": "640"}, "shared": "a\n"}));
    setxattr(scratch.path("shared"), access, &acl(1111), XattrFlags::empty()).unwrap();
    setxattr(&scratch.ws, "system.posix_acl_default", &acl(2222), XattrFlags::empty()).unwrap();
    let before = scratch.snapshot();

    let mut mcp = Mcp::open(&scratch.ws, &[]);
    ok(edit(&mut mcp, "plain", "a", "b"));
    ok(edit(&mut mcp, "shared", "a", "b"));
    assert_eq!(attribute(&scratch, "plain", access), None);
    assert_eq!(attribute(&scratch, "shared", access), Some(acl(1111)));
    scratch.assert_changes(&before, &json!({"plain": "b\n", "shared": "b\n"}));

    ok(mcp.call("write", json!({"path": "new", "content": ""})));
    assert_eq!(attribute(&scratch, "new", access), Some(acl(2222)), "a new file does take the default");
}

#[test]
fn a_new_file_obeys_the_umask() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::connect(&mut Mcp::command(&["sh", "-c", r#"umask 007; exec "$@""#, "sh"], &scratch.ws));
    ok(mcp.call("write", json!({"path": "d/f", "content": "a"})));
    assert_eq!((scratch.mode("d"), scratch.mode("d/f")), (0o770, 0o660));
}

#[test]
fn a_read_only_file_is_refused() {
    let scratch = Scratch::new(json!({"a": "1\n", "f": {"text": "1\n", "mode": "444"}}));
    let before = scratch.snapshot();
    let mut mcp = unprivileged(&scratch);
    assert_eq!(ok(mcp.call("read", json!({"path": "f"}))), "1|1");
    refused(edit(&mut mcp, "f", "1", "2"));
    refused(mcp.call("write", json!({"path": "f", "content": "2\n"})));
    let edits = ["a", "f"].map(|path| json!({"path": path, "old_text": "1", "new_text": "2"}));
    refused(mcp.call("multi_edit", json!({"edits": edits})));
    assert_eq!(scratch.snapshot(), before);
}

#[test]
fn a_failed_write_keeps_every_original() {
    let original = "MARK\n".to_owned() + &"precious\n".repeat(1000);
    let files = json!({
        "a": original, "a2": {"hardlink": "a"}, "b": original,
        "y": original, "z": original, "z2": {"hardlink": "z"},
    });
    let scratch = Scratch::new(files);
    let before = scratch.snapshot();
    let mut mcp = Mcp::connect(&mut Mcp::command(&["prlimit", "--fsize=4194304", "--core=0"], &scratch.ws));
    ["y", "z"].iter().for_each(|path| drop(ok(mcp.call("read", json!({"path": path})))));
    let too_long = "n".repeat(5_000_000);
    let change = |path: &str, new: &str| json!({"path": path, "old_text": "MARK", "new_text": new});
    let mut fails = |tool: &str, arguments: Value| {
        refused(mcp.call(tool, arguments));
        assert_eq!(scratch.snapshot(), before);
    };
    // One is staged, and the other, having two names, is written in place.
    for path in ["y", "z"] {
        fails("write", json!({"path": path, "content": too_long}));
        fails("edit", change(path, &too_long));
        fails(
            "multi_edit",
            json!({"edits": [change("a", "shorter and longer"), change("b", ""), change(path, &too_long)]}),
        );
    }
    fails("write", json!({"path": "new/folder/file", "content": too_long}));
    ok(mcp.call("edit", change("y", "DONE")));
}

#[test]
fn a_kill_leaves_the_old_or_the_new() {
    let versions = versions(40_000);
    let scratch = Scratch::new(json!({}));
    let staging = scratch.path(WORK);
    for round in 0..12 {
        scratch.lay(&json!({"f": versions[0]}));
        backdate(&scratch, "f");
        let mut mcp = Mcp::open(&scratch.ws, &[]);
        ok(mcp.call("read", json!({"path": "f"})));
        mcp.start("write", json!({"path": "f", "content": versions[1]}));
        spin_until(|| staging.symlink_metadata().is_ok() || fs::metadata(scratch.path("f")).unwrap().mtime() != 0);
        thread::sleep(Duration::from_micros(round * 200));
        mcp.process.kill().unwrap();
        mcp.process.wait().unwrap();
        assert!(versions.contains(&scratch.read("f")), "a torn file");

        ok(Mcp::open(&scratch.ws, &[]).call("ls", json!({})));
        assert_eq!(scratch.names(), ["f"], "the next call clears what the crash left");
    }
}

#[test]
fn a_same_size_change_during_a_save_survives() {
    let [text, _] = versions(90_000);
    let scratch = Scratch::new(json!({}));
    // With no history, the new file is staged in the work folder.
    let mut mcp = Mcp::open(&scratch.ws, &["--history", "off"]);
    let staged = || {
        let files = fs::read_dir(scratch.path(WORK)).into_iter().flatten().flatten();
        files.filter_map(|file| Some(file.metadata().ok()?.len())).filter(|&size| size > 100).max().unwrap_or(0)
    };
    wait_until("a save is caught halfway", || {
        scratch.lay(&json!({"f": format!("ours\n{text}")}));
        backdate(&scratch, "f");
        let id = mcp.start("edit", json!({"path": "f", "old_text": "ours", "new_text": "OURS"}));
        spin_until(|| staged() > 0 || fs::metadata(scratch.path("f")).unwrap().mtime() != 0);
        signal(&mcp, Signal::STOP);
        let caught = (1..text.len() as u64).contains(&staged());
        if caught {
            scratch.lay(&json!({"f": format!("ours\nZ{}", &text[1..])}));
        }
        signal(&mcp, Signal::CONT);
        let reply = mcp.finish(id);
        if caught {
            assert_eq!(&scratch.read("f")[..6], if reply.is_error { "ours\nZ" } else { "OURS\nZ" }, "{}", reply.text);
        }
        caught
    });
    assert_eq!(scratch.names(), ["f"]);
}

#[test]
fn a_save_waits_for_a_program_that_is_writing_and_is_then_refused() {
    let scratch = Scratch::new(json!({"f": "one\n"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let _reader = File::open(scratch.path("f")).unwrap();
    let mut formatter = File::options().append(true).open(scratch.path("f")).unwrap();
    assert!(refused(edit(&mut mcp, "f", "one", "1")).contains("open for writing"));

    let id = mcp.start("edit", json!({"path": "f", "old_text": "one", "new_text": "1"}));
    wait_until("the call has begun", || scratch.path(WORK).symlink_metadata().is_ok());
    formatter.write_all(b"two\n").unwrap();
    drop(formatter);
    ok(mcp.finish(id));
    assert_eq!(scratch.read("f"), "1\ntwo\n");
}

#[cfg(target_os = "linux")]
#[test]
fn watchers_hear_of_a_write_only_once_the_file_has_changed() {
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    let scratch = Scratch::new(json!({"f": "a\n"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let watcher = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watcher, &scratch.ws, WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO).unwrap();
    let heard = || {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 1024];
        let mut reader = inotify::Reader::new(&watcher, &mut buffer);
        std::iter::from_fn(|| reader.next().ok().map(|event| event.events())).collect::<Vec<_>>()
    };
    refused(edit(&mut mcp, "f", "missing", "b"));
    assert_eq!(heard(), []);
    ok(edit(&mut mcp, "f", "a", "b"));
    assert_eq!(heard(), [ReadFlags::MOVED_TO, ReadFlags::CLOSE_WRITE]);
}

#[test]
fn times_play_no_part_in_a_stamp() {
    let scratch = Scratch::new(json!({"f": "one\n"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    backdate(&scratch, "f");
    ok(mcp.call("read", json!({"path": "f"})));
    scratch.lay(&json!({"f": "two\n"}));
    backdate(&scratch, "f");
    refused(mcp.call("write", json!({"path": "f", "content": "three\n"})));
    assert_eq!(scratch.read("f"), "two\n");
}

/// A save lasts a few milliseconds, which a sleep could miss.
pub fn spin_until(happened: impl Fn() -> bool) {
    let began = std::time::Instant::now();
    while !happened() {
        assert!(began.elapsed() < drawknife_tests::PATIENCE, "the save never began");
    }
}
