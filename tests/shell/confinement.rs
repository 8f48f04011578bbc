//! Where a command may write, and that ordinary work fits in there.

#[path = "confinement/hidden.rs"]
mod hidden;
#[path = "confinement/hooks.rs"]
mod hooks;
#[path = "confinement/secrets.rs"]
mod secrets;
#[path = "confinement/stores.rs"]
mod stores;
#[path = "confinement/strict.rs"]
mod strict;

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use drawknife::{Bash, Options, Reply, Tools};
use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use crate::{Shell, has, lacks};

/// Makes git independent of the settings of whoever runs the tests.
const GIT: &str = "set -e; export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
    GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com";
const COMMIT: &str = "echo text > f; git add f; git commit -qm change; git log -1 --format=%s";

/// Runs a script unconfined beside the workspace, after making a repository `repo` with a worktree `linked`.
fn with_repository(script: &str) -> Scratch {
    let scratch = Scratch::new(json!({}));
    let made = "git init -q repo; git -C repo commit -q --allow-empty -m first; git -C repo worktree add -q ../linked";
    let mut bash = Command::new("bash");
    assert!(
        bash.args(["-c", &format!("{GIT}; {made}; {script}")]).current_dir(&scratch.root).status().unwrap().success()
    );
    scratch
}

/// A server's command, with `../home` as its home folder and no variable that leads to the real one.
fn at_home(scratch: &Scratch, wrapper: &[&str]) -> Command {
    let home = scratch.path("../home");
    fs::create_dir_all(&home).unwrap();
    let mut command = Mcp::command(wrapper, &scratch.ws);
    command.env_clear().env("HOME", home).env("PATH", std::env::var_os("PATH").unwrap());
    command
}

fn run(mcp: &mut Mcp, command: &str) -> Reply {
    mcp.call("bash", json!({"command": command, "timeout": 600}))
}

/// Runs one command in a conversation of its own.
fn bash_in(workspace: &Path, command: &str) -> Reply {
    let arguments = json!({"command": format!("{GIT}; {command}"), "timeout": 600});
    Tools::open(Options::new(workspace)).unwrap().call("bash", arguments.to_string())
}

#[test]
fn nothing_outside_can_be_changed() {
    let shell = Shell::new();
    shell.scratch.lay(&json!({"../other/f": "kept\n", "link": {"symlink": "../other/f"}}));
    let before = shell.scratch.snapshot();
    assert_eq!(ok(shell.bash("cat ../other/f")), "kept");
    for command in [
        "echo x > ../other/f",
        "echo x >> link",
        "touch ../other/new",
        "mkdir ../new",
        "rm ../other/f",
        "mv ../other/f ../other/g",
        "ln ../other/f hard",
        "ln -s f ../other/soft",
    ] {
        has(refused(shell.bash(command)), "--allow-write");
    }
    refused(shell.bash("mknod device c 1 3"));
    shell.scratch.assert_changes(&before, &json!({}));
    // The host itself is not confined by what it starts.
    fs::write(shell.scratch.path("../other/f"), "changed").unwrap();
}

#[test]
fn other_failures_get_no_hint() {
    let shell = Shell::new();
    lacks(ok(shell.bash("echo Permission denied")), "--allow-write");
    for command in ["cat missing", "touch script; ./script", "echo 'Permission denied (publickey).' >&2; exit 128"] {
        lacks(refused(shell.bash(command)), "--allow-write");
    }
}

#[test]
fn the_operator_can_widen_or_lift_it() {
    let choices: [fn(&mut Options, &Path); 3] = [
        |options, other| options.allow_write.push(other.into()),
        |options, other| options.workspaces.push(other.into()),
        |options, _| options.bash = Bash::Unconfined,
    ];
    for choose in choices {
        let shell = Shell::with(|options, scratch| {
            scratch.lay(&json!({"../other/f": "old\n"}));
            choose(options, &scratch.path("../other"));
        });
        ok(shell.bash("echo new > ../other/f"));
        assert_eq!(shell.scratch.read("../other/f"), "new\n");
    }
    let scratch = Scratch::new(json!({}));
    let mut options = Options::new(&scratch.ws);
    options.allow_write.push(scratch.path("../missing"));
    has(Tools::open(options).err().unwrap().to_string(), "missing");
}

#[test]
fn scratch_folders_and_devices_are_writable() {
    let scratch = Scratch::new(json!({"../temporary/f": ""}));
    let mut mcp = Mcp::connect(at_home(&scratch, &[]).env("TMPDIR", scratch.path("../temporary")));
    ok(run(&mut mcp, "set -e; for d in /tmp /dev/shm $TMPDIR; do rm $(mktemp -p $d); done"));
    ok(run(&mut mcp, "echo > /dev/null && echo > /dev/stderr && python3 -c 'import os; os.openpty()'"));
}

#[test]
fn a_link_in_place_of_the_temporary_folder_grants_nothing() {
    let scratch = Scratch::new(json!({"../other/f": "", "tmp": {"symlink": "../other"}}));
    let mut mcp = Mcp::connect(Mcp::command(&[], &scratch.ws).env("TMPDIR", scratch.path("tmp")));
    has(refused(mcp.call("bash", json!({"command": "touch ../other/new"}))), "--allow-write");
}

#[test]
fn git_commits_in_a_repository_a_subfolder_a_worktree_and_a_submodule() {
    let scratch = with_repository(
        "mkdir repo/sub linked/sub; git init -q outer
        git -C outer -c protocol.file.allow=always submodule -q add ../repo inner",
    );
    for workspace in ["../repo/sub", "../repo", "../linked/sub", "../linked", "../outer/inner"] {
        assert_eq!(ok(bash_in(&scratch.path(workspace), COMMIT)), "change", "in {workspace}");
        refused(bash_in(&scratch.path(workspace), "touch ../beside"));
    }
    refused(bash_in(&scratch.path("../linked"), "touch ../repo/beside"));
}

#[test]
fn a_planted_git_pointer_grants_nothing() {
    for plant in [
        "echo gitdir: ../repo/.git > .git",
        "echo gitdir: ../repo > .git",
        "cp ../linked/.git .git",
        "ln -s ../repo/.git .git",
        "ln -s ../linked/.git .git",
        "ln -s ../repo/.git/worktrees/linked .git",
        "git init -q; echo ../../repo/.git > .git/commondir",
        "mkdir -p worktrees/w; cd worktrees/w; echo $OLDPWD/.git > gitdir; echo ../../../repo/.git > commondir
        echo gitdir: worktrees/w > ../../.git",
        "mkfifo .git",
    ] {
        let scratch = with_repository("");
        ok(bash_in(&scratch.ws, plant));
        has(refused(bash_in(&scratch.ws, "touch ../repo/.git/new")), "--allow-write");
        refused(bash_in(&scratch.ws, "touch ../repo/.git/worktrees/linked/new"));
    }
}

#[test]
fn a_worktree_cannot_redirect_its_own_grant() {
    let scratch = with_repository("git init -q other");
    let linked = scratch.path("../linked");
    ok(bash_in(&linked, "echo $PWD/../other/.git > ../repo/.git/worktrees/linked/commondir"));
    refused(bash_in(&linked, "touch ../other/.git/new"));
}

#[test]
fn files_move_between_folders() {
    let scratch = Scratch::new(json!({"a/f": "text", "b/g": ""}));
    let command = "python3 -c 'import os; os.rename(\"a/f\", \"b/f\")'; t=$(mktemp -d); mv b/f $t; mv $t c";
    ok(bash_in(&scratch.ws, command));
    assert_eq!(scratch.read("c/f"), "text");
}

/// A server to which one system call looks as it does on a kernel that lacks it.
fn server_without(call: libc::c_long, workspace: &Path, flags: &[&str]) -> Mcp {
    without(call, Mcp::command(&[], workspace).args(flags))
}

fn without(call: libc::c_long, command: &mut Command) -> Mcp {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let filter = move || {
        let program = libc::sock_fprog { len: 4, filter: steps.as_mut_ptr() };
        // SAFETY: `program` and its steps outlive the calls.
        let failed = unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
                || libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program) != 0
        };
        if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
    };
    // SAFETY: `filter` only makes system calls.
    Mcp::connect(unsafe { command.pre_exec(filter) })
}

#[test]
fn a_system_that_cannot_confine_runs_nothing_until_told_to() {
    for call in [libc::SYS_landlock_create_ruleset, libc::SYS_landlock_restrict_self] {
        let (scratch, touch) = (Scratch::new(json!({})), json!({"command": "touch made"}));
        has(refused(server_without(call, &scratch.ws, &[]).call("bash", touch.clone())), "--bash unconfined");
        assert!(scratch.names().is_empty());
        ok(server_without(call, &scratch.ws, &["--bash", "unconfined"]).call("bash", touch));
        assert_eq!(scratch.names(), ["made"]);
    }
}

#[test]
fn a_system_without_process_handles_still_sees_the_exit() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = server_without(libc::SYS_pidfd_open, &scratch.ws, &[]);
    assert_eq!(refused(mcp.call("bash", json!({"command": "sleep 999 & echo up; exit 3"}))), "up\n[exit code 3]");
}

#[test]
fn a_system_without_process_handles_still_times_out() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = server_without(libc::SYS_pidfd_open, &scratch.ws, &[]);
    has(refused(mcp.call("bash", json!({"command": "sleep 999", "timeout": 1}))), "timed out");
}

#[test]
fn an_unconfined_denial_gets_no_hint() {
    let shell = Shell::with(|options, _| options.bash = Bash::Unconfined);
    assert_eq!(refused(shell.bash("echo Permission denied; exit 1")), "Permission denied\n[exit code 1]");
}
