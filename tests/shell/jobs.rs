//! Background commands and the `job` tool.

use drawknife_tests::{ok, refused, wait_until};
use serde_json::json;

use crate::{Shell, has, is_running, lacks, pid_in};

/// Waits, inside a command, for the test to make the file `go`.
const AWAIT_GO: &str = "until [ -e go ]; do sleep 0.01; done";

#[test]
fn each_look_gives_what_is_new() {
    let shell = Shell::new();
    ok(shell.bash("echo a reply that is whole takes no id"));
    has(ok(shell.background(&format!("echo one; {AWAIT_GO}; echo two; echo err >&2"))), "job 1;");
    wait_until("it prints", || ok(shell.call("job", json!({"id": 1}))) == "one\n[job 1 is running]");
    has(ok(shell.call("job", json!({"id": 1}))), "no new output");
    shell.scratch.lay(&json!({"go": ""}));
    let ending = "STDERR:\nerr\n[job 1 has finished]\n[exit code 0]";
    assert_eq!(ok(shell.call("job", json!({"id": 1, "wait": 60}))), format!("two\n{ending}"));
    assert_eq!(ok(shell.call("job", json!({"id": 1, "offset": 1}))), format!("one\ntwo\n{ending}"));
}

#[test]
fn a_call_queued_behind_a_start_sees_the_job() {
    let shell = Shell::new();
    let start = shell.tools.start("bash", r#"{"command": "echo done; exit 3", "background": true}"#);
    let look = shell.tools.start("job", r#"{"id": 1, "wait": 60}"#);
    assert_eq!(refused(look.wait()), "done\n[job 1 has finished]\n[exit code 3]");
    ok(start.wait());
}

#[test]
fn a_wait_holds_up_nothing_and_its_cancel_spares_the_job() {
    let shell = Shell::new();
    ok(shell.background(&format!("echo early; {AWAIT_GO}")));
    let waiting = shell.tools.start("job", r#"{"id": 1, "wait": 600}"#);
    assert_eq!(ok(shell.bash("echo meanwhile")), "meanwhile");
    waiting.cancel();
    has(refused(waiting.wait()), "cancelled");
    assert_eq!(ok(shell.call("job", json!({"id": 1, "wait": 1}))), "early\n[job 1 is running]");
}

#[test]
fn a_kill_is_no_error_and_reaches_children_that_outlived_the_shell() {
    let shell = Shell::new();
    ok(shell.background("echo up; sleep 999 & echo $! > first; wait"));
    ok(shell.background("sleep 999 & echo $! > second; exit 1"));
    let (first, second) = (pid_in(&shell.scratch, "first"), pid_in(&shell.scratch, "second"));
    assert_eq!(ok(shell.call("job", json!({"id": 1, "kill": true}))), "up\n[job 1 was killed]");
    has(ok(shell.call("job", json!({"id": 1}))), "killed");
    refused(shell.call("job", json!({"id": 2, "wait": 60})));
    assert!(!is_running(first) && is_running(second));
    has(ok(shell.call("job", json!({"id": 2, "kill": true}))), "already stopped");
    assert!(!is_running(second));
}

#[test]
fn a_job_keeps_a_timeout_that_it_was_given() {
    let shell = Shell::new();
    ok(shell.call("bash", json!({"command": "sleep 999", "background": true, "timeout": 1})));
    has(refused(shell.call("job", json!({"id": 1, "wait": 60}))), "[timed out after 1 s]");
}

#[test]
fn running_jobs_are_bounded() {
    let shell = Shell::new();
    for _ in 0..32 {
        ok(shell.background("sleep 999"));
    }
    has(refused(shell.background("touch made")), "kill=true");
    assert_eq!(ok(shell.bash("ls; echo foreground")), "foreground");
    ok(shell.call("job", json!({"id": 7, "kill": true})));
    has(ok(shell.background("true")), "job 33;");
}

#[test]
fn finished_jobs_are_bounded_in_number_and_size() {
    let shell = Shell::new();
    has(refused(shell.call("job", json!({"id": 99}))), "no job 99");
    ok(shell.background("sleep 999"));
    for id in 2..=70 {
        ok(shell.background("true"));
        ok(shell.call("job", json!({"id": id, "wait": 60})));
    }
    has(refused(shell.call("job", json!({"id": 2}))), "no longer kept");
    ok(shell.call("job", json!({"id": 10})));
    for _ in 71..=74 {
        ok(shell.bash("seq 100000001 101000000"));
    }
    has(refused(shell.call("job", json!({"id": 71}))), "no longer kept");
    lacks(ok(shell.call("job", json!({"id": 72, "offset": 1}))), "no output");
    has(ok(shell.call("job", json!({"id": 1}))), "is running");
}

#[test]
fn a_failure_is_an_error_until_its_output_is_only_being_paged() {
    let shell = Shell::new();
    ok(shell.background("echo out; exit 3"));
    refused(shell.call("job", json!({"id": 1, "wait": 60, "offset": 1})));
    ok(shell.call("job", json!({"id": 1, "offset": 1})));
    refused(shell.call("job", json!({"id": 1})));
}

#[test]
fn a_late_kill_says_that_it_reached_the_children() {
    let shell = Shell::new();
    ok(shell.background("sleep 999 &"));
    ok(shell.call("job", json!({"id": 1, "wait": 60})));
    has(ok(shell.call("job", json!({"id": 1, "kill": true}))), "any child it left was killed");
}

#[test]
fn a_wait_ends_at_output_that_matches_and_was_not_shown() {
    let shell = Shell::new();
    ok(shell.background(&format!("printf 'ready 1\\nrea'; {AWAIT_GO}; seq 99999 >&2; echo dy 2; sleep 999")));
    let until = |pattern, wait| ok(shell.job(json!({"id": 1, "until": pattern, "wait": wait})));
    assert_eq!(until("^rea$", 600), "ready 1\nrea\n[job 1 is running]");
    has(until("rea", 1), "no new output has matched");
    let waiting = shell.tools.start("job", json!({"id": 1, "until": "^ready \\d$", "wait": 600}).to_string());
    shell.scratch.lay(&json!({"go": ""}));
    assert!(ok(waiting.wait()).starts_with("ready 2\nSTDERR:\n1\n"));
}

#[test]
fn a_match_is_found_anywhere_in_a_flood_and_an_end_needs_none() {
    let shell = Shell::new();
    ok(shell.background("seq 300000; sleep 999"));
    lacks(ok(shell.job(json!({"id": 1, "until": "^250000\\n250001$", "wait": 600}))), "has matched");
    ok(shell.background("exit 3"));
    has(refused(shell.job(json!({"id": 2, "until": "never", "wait": 600}))), "exit code 3");
}

#[test]
fn bad_patterns_and_misplaced_input_are_refused_and_lose_no_output() {
    let shell = Shell::new();
    ok(shell.background("echo kept; echo $$ > pid; sleep 999"));
    pid_in(&shell.scratch, "pid");
    has(refused(shell.job(json!({"id": 1, "until": "ready ("}))), "regular expression");
    has(refused(shell.job(json!({"id": 1, "until": "(a{999}){999}"}))), "regular expression");
    has(refused(shell.job(json!({"id": 1, "input": "y\n"}))), "has no terminal");
    has(refused(shell.job(json!({"kill": true}))), "id");
    assert_eq!(ok(shell.job(json!({"id": 1, "kill": true}))), "kept\n[job 1 was killed]");
    has(refused(shell.job(json!({"id": 1, "input": "y\n"}))), "has finished");
}

#[test]
fn the_list_has_running_jobs_first_and_fits_the_budget() {
    let shell = Shell::with(|options, _| options.max_output_bytes = Some(1000));
    assert_eq!(ok(shell.job(json!({}))), "[there are no jobs]");
    ok(shell.background("sleep 999\n# \x1b[2J"));
    for id in 2..=20 {
        ok(shell.background(&format!("exit 2 # {}", "é".repeat(99))));
        refused(shell.job(json!({"id": id, "wait": 60})));
    }
    let list = ok(shell.job(json!({})));
    assert!(list.len() <= 1000 && list.starts_with("job 1, running for ") && list.ends_with(" more]"), "{list}");
    has(list, " s: sleep 999 #  [2J\njob 20, exit code 2: exit 2 # éé");
}
