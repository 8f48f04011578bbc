//! Commands on a terminal, and typing into them.

use drawknife_tests::{ok, refused};
use serde_json::json;

use crate::{Shell, has, is_running, lacks, pid_in};

/// Starts job 1, and gives what it prints up to a match.
fn start(shell: &Shell, command: &str, until: &str) -> String {
    ok(shell.call("bash", json!({"command": command, "terminal": true, "background": true})));
    ok(shell.job(json!({"id": 1, "until": until, "wait": 60})))
}

fn type_in(shell: &Shell, input: &str, until: &str) -> String {
    ok(shell.job(json!({"id": 1, "input": input, "until": until, "wait": 60})))
}

fn on_terminal(command: &str) -> String {
    let shell = Shell::new();
    ok(shell.call("bash", json!({"command": command, "terminal": true, "background": true})));
    ok(shell.job(json!({"id": 1, "wait": 60}))).replace("\n[job 1 has finished]\n[exit code 0]", "")
}

#[test]
fn a_reply_comes_when_the_output_pauses() {
    let shell = Shell::new();
    let text =
        ok(shell.call("bash", json!({"command": "while read -p '> ' x; do echo $((x)); done", "terminal": true})));
    has(text, "[job 1 is still running; call job with id=1");
    has(ok(shell.job(json!({"id": 1, "input": "6*7\n", "wait": 600}))), "6*7\n42\n> \n[job 1 is running]");
    has(ok(shell.job(json!({"id": 1, "input": "\x04", "wait": 600}))), "[exit code 0]");
}

#[test]
fn the_command_has_a_terminal_of_its_own() {
    let command = "test -t 0 -a -t 1 && stty size < /dev/tty && echo $TERM >&2 && ls /proc/$$/fd";
    assert_eq!(on_terminal(command), "48 160\nxterm-256color\n0  1  2");
}

#[test]
fn output_reads_as_the_screen_would() {
    let long = "日本語 é ".repeat(900) + "end";
    assert_eq!(on_terminal(&format!("echo '{long}'; seq 3")), format!("{long}\n1\n2\n3"));
    assert_eq!(on_terminal(r"printf '\e[31mone\e[m\ntwo\nthree\n\e[2A\e[J2\nabcd\rX\n'"), "one\n2\nXbcd");
    assert_eq!(on_terminal(r"printf 'before\n\e[?1049hmenu\e[?1049lafter'"), "before\nafter");
    assert_eq!(
        on_terminal("seq 1500").lines().collect::<Vec<_>>(),
        (1..=1500).map(|n| n.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn a_redrawn_menu_is_shown_from_its_first_changed_line() {
    let shell = Shell::new();
    let menu = r"stty -icanon -echo -icrnl; printf 'Pick\n* a\n  b\n'; head -c 3 > key; printf '\e[2A\e[J  a\n* b\n'
        head -c 1 | od -An -c";
    assert_eq!(start(&shell, menu, "b"), "Pick\n* a\n  b\n[job 1 is running]");
    assert_eq!(type_in(&shell, "\x1b[B", r"\* b"), "  a\n* b\n[job 1 is running]");
    has(type_in(&shell, "\n", "never"), r"\r");
    assert_eq!(shell.scratch.read("key"), "\x1b[B");
}

#[test]
fn a_prompt_that_was_shown_does_not_match_again() {
    let shell = Shell::new();
    start(&shell, "while read -p '>>> ' x; do sleep 0.5; echo done $x; done", ">>> ");
    assert_eq!(type_in(&shell, "a\n", ">>> "), ">>> a\ndone a\n>>> \n[job 1 is running]");
}

#[test]
fn a_program_learns_where_the_cursor_is() {
    let command = r"stty -icanon -echo; printf 'a\nbc\e[6n'; read -rd R place; echo ${place:1}";
    assert_eq!(on_terminal(command), "a\nbc[2;3");
}

#[test]
fn inputs_arrive_in_order_and_whole() {
    let shell = Shell::new();
    start(&shell, "stty -echo; echo up; cat > typed", "up");
    let inputs = [0, 1, 2].map(|part| format!("é line of part {part}\n").repeat(9000));
    let calls = inputs.each_ref().map(|input| shell.tools.start("job", json!({"id": 1, "input": input}).to_string()));
    has(type_in(&shell, "\x04", "never"), "[exit code 0]");
    calls.into_iter().for_each(|call| lacks(ok(call.wait()), "not typed"));
    assert!(shell.scratch.read("typed") == inputs.concat());
}

#[test]
fn input_that_is_not_read_blocks_nothing() {
    let shell = Shell::new();
    start(&shell, "stty -echo; echo up; echo $$ > pid; sleep 999", "up");
    has(refused(shell.job(json!({"id": 1, "input": "x".repeat(5000)}))), "4095 bytes at most");
    has(ok(shell.job(json!({"id": 1, "input": "y\n"}))), "has not read");
    let flood = shell.tools.start("job", json!({"id": 1, "input": "y\n".repeat(500_000)}).to_string());
    assert_eq!(ok(shell.bash("echo meanwhile")), "meanwhile");
    has(ok(flood.wait()), "were not typed");
    ok(shell.job(json!({"id": 1, "kill": true})));
    assert!(!is_running(pid_in(&shell.scratch, "pid")));
}

#[test]
fn a_named_timeout_still_kills() {
    let shell = Shell::new();
    ok(shell.call("bash", json!({"command": "echo up; cat", "terminal": true, "background": true, "timeout": 1})));
    has(refused(shell.job(json!({"id": 1, "wait": 60}))), "timed out");
}

#[test]
fn the_person_who_approves_sees_what_is_typed() {
    assert_eq!(Shell::new().tools.preview("job", r#"{"id": 1, "input": "rm -r a\n"}"#), "[job] 1\n rm -r a");
}
