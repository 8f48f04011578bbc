//! When processes end and when they live on, and that the host keeps nothing of them.

use std::fs;

use drawknife_tests::{Mcp, Scratch, ok, refused, wait_until};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};
use serde_json::json;

use crate::{Shell, has, is_running, pid_in};

/// Leaves a child that only KILL ends, with its id in the file `pid`.
const STUBBORN: &str = "(trap '' TERM; echo $BASHPID > pid; exec sleep 999) &";

#[test]
fn a_timeout_sends_term_and_then_kill() {
    let shell = Shell::new();
    let command = format!("trap 'sleep 0.1; echo tidied; exit' TERM; {STUBBORN} echo begun; wait");
    let text = refused(shell.call("bash", json!({"command": command, "timeout": 1})));
    assert!(text.starts_with("begun\ntidied\n[timed out after 1 s]"), "{text}");
    has(text, "background=true");
    assert!(!is_running(pid_in(&shell.scratch, "pid")));
}

#[test]
fn a_timeout_ends_a_flood_and_a_shell_that_closed_its_output() {
    let shell = Shell::new();
    let start = |command| shell.tools.start("bash", json!({"command": command, "timeout": 1}).to_string());
    for call in ["yes", "exec >&- 2>&-; sleep 999", "kill -STOP $$"].map(start) {
        has(refused(call.wait()), "timed out");
    }
}

#[test]
fn a_cancel_ends_children_even_in_another_group() {
    let shell = Shell::new();
    let call = shell.tools.start("bash", json!({"command": format!("set -m; {STUBBORN} wait")}).to_string());
    let child = pid_in(&shell.scratch, "pid");
    call.cancel();
    has(refused(call.wait()), "[cancelled]");
    assert!(!is_running(child));
}

#[test]
fn a_child_outlives_the_call_and_may_go_on_writing() {
    let shell = Shell::new();
    let child = "until [ -e go ]; do sleep 0.01; done; seq 999999 && seq 999999 >&2 && echo $BASHPID > pid; sleep 999";
    assert_eq!(ok(shell.call("bash", json!({"command": format!("({child}) & echo up"), "timeout": 1}))), "up");
    // Neither the timeout of a command that has ended, nor that of another, concerns the child.
    refused(shell.call("bash", json!({"command": "sleep 999", "timeout": 1})));
    shell.scratch.lay(&json!({"go": ""}));
    let child = pid_in(&shell.scratch, "pid");
    assert!(is_running(child));
    shell.tools.close();
    assert!(!is_running(child));
}

#[test]
fn a_child_that_floods_does_not_hold_the_call() {
    has(ok(Shell::new().bash("yes >&2 & echo up")), "up");
}

#[test]
fn closing_answers_the_calls_under_way_and_refuses_later_ones() {
    let shell = Shell::new();
    let call = shell.tools.start("bash", json!({"command": format!("echo begun; {STUBBORN} wait")}).to_string());
    let child = pid_in(&shell.scratch, "pid");
    shell.tools.close();
    assert!(!is_running(child));
    has(refused(call.wait()), "begun");
    has(refused(shell.bash("touch late")), "closed");
    shell.tools.close();
    assert_eq!(shell.scratch.names(), ["pid"]);
}

#[test]
fn the_exit_of_the_host_ends_commands_jobs_and_what_they_left() {
    for signal in [None, Some(Signal::TERM), Some(Signal::INT)] {
        let scratch = Scratch::new(json!({"a/f": "", "b/f": "", "c/f": ""}));
        let mut mcp = Mcp::open(&scratch.ws, &[]);
        mcp.start("bash", json!({"command": format!("{STUBBORN} wait"), "cwd": "a"}));
        ok(mcp.call("bash", json!({"command": format!("{STUBBORN} wait"), "cwd": "b", "background": true})));
        ok(mcp.call("bash", json!({"command": format!("exec &> /dev/null; {STUBBORN}"), "cwd": "c"})));
        let children = ["a/pid", "b/pid", "c/pid"].map(|name| pid_in(&scratch, name));
        match signal {
            Some(signal) => kill_process(Pid::from_child(&mcp.process), signal).unwrap(),
            None => drop(mcp.process.stdin.take()),
        }
        wait_until("the server exits", || mcp.process.try_wait().unwrap().is_some());
        assert_eq!(children.map(is_running), [false; 3], "after {signal:?}");
    }
}

/// Leaves a child with no parent, session, environment or descriptor of the shell's, with its id in the file `daemon`.
const DAEMON: &str = "(setsid env -i /bin/sh -c 'trap \"\" TERM; echo $$ > daemon; exec sleep 999' &> /dev/null &);";

#[test]
fn a_daemon_is_ended_with_its_own_command_and_no_other() {
    let (shell, other) = (Shell::new(), Shell::new());
    ok(other.bash(DAEMON));
    ok(shell.bash(DAEMON));
    let (stranger, earlier) = (pid_in(&other.scratch, "daemon"), pid_in(&shell.scratch, "daemon"));
    ok(shell.background(&format!("mkdir job; cd job; {DAEMON} sleep 999")));
    let own = pid_in(&shell.scratch, "job/daemon");
    ok(shell.job(json!({"id": 1, "kill": true})));
    assert_eq!([own, earlier, stranger].map(is_running), [false, true, true]);
    shell.tools.close();
    assert_eq!([earlier, stranger].map(is_running), [false, true]);
}

#[test]
fn nothing_outlives_a_host_that_is_killed() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    ok(mcp.call("bash", json!({"command": "true"})));
    // The watchdog and the spare shell are replaced if something kills them.
    wait_until("both have started", || children(&mcp).len() == 2);
    for child in children(&mcp) {
        kill_process(Pid::from_raw(child as i32).unwrap(), Signal::KILL).unwrap();
        wait_until("it has gone", || !is_running(child));
    }
    ok(mcp.call("bash", json!({"command": format!("{DAEMON} {STUBBORN}")})));
    let unmarked = "ulimit -Sx hard; trap 'echo > tidied; exit' TERM; echo $$ > shell; sleep 999 & wait";
    mcp.start("bash", json!({"command": unmarked}));
    let mut pids = ["daemon", "pid", "shell"].map(|name| pid_in(&scratch, name)).to_vec();
    pids.extend(children(&mcp));
    mcp.process.kill().unwrap();
    wait_until("all have gone", || !pids.iter().copied().any(is_running));
    assert!(scratch.path("tidied").exists());
}

#[test]
fn commands_are_ended_when_the_host_has_no_descriptor_left() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    ok(mcp.call("bash", json!({"command": format!("set -m; {DAEMON} {STUBBORN} wait"), "background": true})));
    let pids = ["daemon", "pid"].map(|name| pid_in(&scratch, name));
    let few = Rlimit { current: Some(8), maximum: Some(8) };
    prlimit(Some(Pid::from_child(&mcp.process)), Resource::Nofile, few).unwrap();
    has(refused(mcp.call("bash", json!({"command": "true"}))), "open files");
    ok(mcp.call("job", json!({"id": 1, "kill": true})));
    assert_eq!(pids.map(is_running), [false; 2]);
}

#[test]
fn children_left_behind_cost_no_thread_no_waking_and_few_descriptors() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::connect(&mut Mcp::command(&["bash", "-c", "ulimit -n 128; exec \"$@\"", "-"], &scratch.ws));
    let child = "(trap 'seq 99999 && seq 99999 >&2 && echo $BASHPID > pid' USR1; sleep 999 & wait) & echo $!";
    let first = ok(mcp.call("bash", json!({"command": child})));
    let threads = holdings(&mcp)[1];
    for _ in 0..150 {
        ok(mcp.call("bash", json!({"command": "sleep 999 &"})));
    }
    wait_until("the threads have gone", || holdings(&mcp)[1] <= threads);
    let wakings = || {
        let tasks = fs::read_dir(format!("/proc/{}/task", mcp.process.id())).unwrap().flatten();
        let statuses: String = tasks.filter_map(|task| fs::read_to_string(task.path().join("status")).ok()).collect();
        statuses.lines().filter(|line| line.starts_with("voluntary_ctxt")).collect::<String>()
    };
    wait_until("the server sleeps", || {
        let before = wakings();
        std::thread::sleep(std::time::Duration::from_millis(1500));
        wakings() == before
    });
    // The first child's pipes have long been given away, and still take what it prints.
    ok(mcp.call("bash", json!({"command": format!("kill -USR1 {first}")})));
    pid_in(&scratch, "pid");
    mcp.close();
}

fn children(mcp: &Mcp) -> Vec<u32> {
    let parent = format!("\nPPid:\t{}\n", mcp.process.id());
    let pids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|pid| fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|it| it.contains(&parent))).collect()
}

/// A server's descriptors, threads and children.
fn holdings(mcp: &Mcp) -> [usize; 3] {
    let count = |folder| fs::read_dir(format!("/proc/{}/{folder}", mcp.process.id())).unwrap().count();
    [count("fd"), count("task"), children(mcp).len()]
}

#[test]
fn ten_thousand_calls_leave_the_server_level() {
    let scratch = Scratch::new(json!({"f": "text\n"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let mut id = 0;
    let mut ten_calls = |mcp: &mut Mcp| {
        ok(mcp.call("bash", json!({"command": "echo job", "background": true})));
        ok(mcp.call("job", json!({"id": id + 1, "wait": 60})));
        ok(mcp.call("bash", json!({"command": "sleep 999", "background": true})));
        ok(mcp.call("job", json!({"id": id + 2, "kill": true})));
        ok(mcp.call("bash", json!({"command": "seq 15000"})));
        ok(mcp.call("job", json!({"id": id + 3, "offset": 7000})));
        ok(mcp.call("bash", json!({"command": "sleep 0.01 &"})));
        refused(mcp.call("bash", json!({"command": "exit 1"})));
        ok(mcp.call("read", json!({"path": "f"})));
        ok(mcp.call("write", json!({"path": "f", "content": format!("{id}\n")})));
        id += 3;
    };
    (0..100).for_each(|_| ten_calls(&mut mcp));
    wait_until("only the watchdog and the spare shell are left", || holdings(&mcp)[2] == 2);
    let (before, memory) = (holdings(&mcp), mcp.megabytes("VmRSS"));
    (0..900).for_each(|_| ten_calls(&mut mcp));
    wait_until("the server is level", || holdings(&mcp).iter().zip(before).all(|(&now, before)| now <= before));
    let growth = mcp.megabytes("VmRSS") - memory;
    assert!(growth < 8.0, "grew by {growth:.1} MB");
}

#[test]
fn a_stopped_shell_is_woken_to_act_on_term() {
    let command = "trap 'echo tidied; exit' TERM; kill -STOP $$";
    has(refused(Shell::new().call("bash", json!({"command": command, "timeout": 1}))), "tidied");
}

#[test]
fn output_still_in_the_pipe_at_the_exit_is_kept() {
    let scratch = Scratch::new(json!({}));
    // The server sleeps while the command fills a pipe that is larger than one read. 1031 is F_SETPIPE_SZ.
    let fill = r#"perl -e 'fcntl STDOUT, 1031, 1 << 20 or die; print "line\n" x 100000, "last\n"'"#;
    let command = format!("kill -STOP $PPID; {fill}; (sleep 0.1; kill -CONT $PPID) &");
    has(ok(Mcp::open(&scratch.ws, &[]).call("bash", json!({"command": command}))), "line\nlast");
}

#[test]
fn a_child_that_outlived_its_shell_gets_term_first() {
    let shell = Shell::new();
    ok(shell.bash("(trap 'echo > tidied; exit' TERM; echo $BASHPID > pid; sleep 999 & wait) &"));
    pid_in(&shell.scratch, "pid");
    shell.tools.close();
    assert_eq!(shell.scratch.names(), ["pid", "tidied"]);
}

#[test]
fn a_child_in_a_session_of_its_own_frees_the_shell_and_may_go_on_writing() {
    let shell = Shell::new();
    let child = "until [ -e go ]; do sleep 0.01; done; seq 999999 && echo $$ > pid";
    let leader = ok(shell.bash(&format!("setsid timeout 60 bash -c '{child}' & echo $$")));
    wait_until("the shell is reaped", || !fs::exists(format!("/proc/{leader}")).unwrap());
    shell.scratch.lay(&json!({"go": ""}));
    pid_in(&shell.scratch, "pid");
}
