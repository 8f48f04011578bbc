//! Random calls and commands, all undone, leave the tree as it began; and at each step, as it was then.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use drawknife_tests::{Entry, Mcp, ok, refused};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Project, assert_has, undo};

const SEEDS: u64 = 12;
const CALLS: usize = 40;

/// Unlike a snapshot, it has every folder's mode.
type Tree = BTreeMap<PathBuf, Entry>;

fn tree(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let status = path.symlink_metadata().unwrap();
        let bytes = if status.is_dir() {
            found.extend(tree(&path));
            Vec::new()
        } else if status.is_symlink() {
            path.read_link().unwrap().into_os_string().into_vec()
        } else {
            fs::read(&path).unwrap()
        };
        found.insert(path, Entry { mode: status.mode(), bytes });
    }
    found
}

/// Few names, so that a path is often in turn a file, a folder and a link.
fn path(rng: &mut Rng) -> String {
    let depth = *rng.choice(&[1, 1, 2, 2, 3]).unwrap();
    Vec::from_iter((0..depth).map(|_| rng.choice(["a", "a.b", "b", "é c"]).unwrap())).join("/")
}

fn text(rng: &mut Rng) -> String {
    let lines = *rng.choice(&[0, 1, 5, 40, 3000]).unwrap();
    (0..lines).map(|_| rng.choice(["one\n", "two\r\n", "three ", "δ\n"]).unwrap()).collect()
}

fn command(rng: &mut Rng) -> String {
    let (a, b, number) = (path(rng), path(rng), rng.u32(..3000));
    match rng.u32(..14) {
        0 => format!("rm -rf '{a}'"),
        1 => format!("mv '{a}' '{b}'"),
        2 => format!("cp -a '{a}' '{b}'"),
        3 => format!("rm -rf '{a}'; mkdir -p '{a}'; seq {number} > '{a}/b'"),
        4 => format!("rm -rf '{a}'; seq {number} > '{a}'"),
        5 => format!("rm -rf '{a}'; ln -s '{b}' '{a}'"),
        6 => format!("ln -sfn \"$PWD/{b}\" '{a}'"),
        7 => format!("chmod {} '{a}'", rng.choice(["700", "750", "755", "u+w,go=", "g+w"]).unwrap()),
        8 => format!("echo {number} >> '{a}'"),
        9 => format!("sed -i s/one/two/ '{a}'"),
        10 => format!("test -f '{a}' && printf '\\0\\377' | dd of='{a}' bs=1 seek={} conv=notrunc", number % 9),
        11 => format!("mkdir -p '{a}'"),
        12 => format!("test -f '{a}' && test ! -L '{a}' && ln -f '{a}' '{b}' && cp -p '{a}' t && mv t '{a}'"),
        _ => format!("test -f '{a}' && cp -p '{a}' t && echo x | dd of='{a}' conv=notrunc; touch -cr t '{a}'; rm t"),
    }
}

fn entry(rng: &mut Rng) -> Value {
    match rng.u32(..4) {
        0 => json!({"path": path(rng), "content": text(rng)}),
        1 => json!({"path": path(rng), "move_to": path(rng)}),
        2 => json!({"path": path(rng), "delete": true}),
        _ => json!({"path": path(rng), "old_text": "one", "new_text": "1", "replace_all": true}),
    }
}

/// Many are refused or fail, which is part of the test.
fn call(rng: &mut Rng, mcp: &mut Mcp) -> String {
    let (tool, arguments) = match rng.u32(..8) {
        0 => ("write", json!({"path": path(rng), "content": text(rng)})),
        1 => ("edit", json!({"path": path(rng), "old_text": "two", "new_text": "one two", "replace_all": true})),
        2 | 3 => ("multi_edit", json!({"edits": Vec::from_iter((0..rng.u32(1..3)).map(|_| entry(rng)))})),
        _ => ("bash", json!({"command": Vec::from_iter((0..rng.u32(1..5)).map(|_| command(rng))).join("; ")})),
    };
    if tool == "write" {
        mcp.call("read", json!({"path": arguments["path"]}));
    }
    format!("{tool} {:.600}: {:.300}", arguments.to_string(), mcp.call(tool, arguments.clone()).text)
}

#[test]
fn undoing_every_call_retraces_every_tree() {
    let mut changes = 0;
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let project = Project::new(json!({
            "a/a": {"text": text(&mut rng), "mode": "755"}, "a/b/a": text(&mut rng), "a/é c": {"symlink": "../b"},
            "a.b": {"text": "one two\n", "mode": "600"}, "b": text(&mut rng),
        }));
        let (ws, mut mcp) = (&project.files.ws, project.serve(&[]));
        let mut trees = vec![(tree(ws), String::new())];
        for _ in 0..CALLS {
            let (call, now) = (call(&mut rng, &mut mcp), tree(ws));
            if trees.last().unwrap().0 != now {
                trees.push((now, call));
            }
        }
        changes += trees.len();
        while let [.., (before, _), (after, call)] = &trees[..] {
            let undone = undo(&mut mcp);
            assert!(
                !undone.is_error && tree(ws) == *before,
                "seed {seed}\n{call}\n{}\n{before:#?}\n{:#?}",
                undone.text,
                tree(ws)
            );
            if rng.u32(..4) == 0 {
                let id: u32 = undone.text.split("[id=").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
                ok(mcp.call("undo", json!({"id": id})));
                assert!(
                    tree(ws) == *after,
                    "seed {seed}, taking back the undo of\n{call}\n{after:#?}\n{:#?}",
                    tree(ws)
                );
            } else {
                trees.pop();
            }
        }
        assert_has(refused(undo(&mut mcp)), "no change left");
    }
    assert!(changes > SEEDS as usize * CALLS / 4, "only {changes} calls changed anything");
}
