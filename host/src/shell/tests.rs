//! The work that follows a command's end, which no caller of the library can supply.

use super::{AfterCommand, Shell};
use crate::sandbox::BashOptions;
use crate::{Bash, Call, Options};

fn run(shell: &Shell, command: &str, after: AfterCommand) -> String {
    let options = BashOptions {
        answer: None,
        cwd: "/".to_owned(),
        timeout_ms: None,
        wait_ms: None,
        background: false,
        terminal: false,
        background_parameter: Some("background".to_owned()),
        follow_with: String::new(),
        max_output_bytes: None,
    };
    let (call, mut responder) = Call::new();
    responder.notice = command.contains("seq").then(|| format!("[{}]", "n".repeat(60)));
    shell.bash(command.to_owned(), options, after, responder);
    call.wait().text
}

fn shell() -> Shell {
    let mut options = Options::new("/");
    options.bash = Bash::Unconfined;
    Shell::new(&options, &["/".into()], 1000).unwrap()
}

#[test]
fn a_panic_on_a_thread_of_the_shell_ends_no_other_call() {
    let shell = shell();
    assert_eq!(run(&shell, "echo a", Box::new(|| panic!("on the watcher's thread"))), "a");
    assert!(run(&shell, "\0", Box::new(|| panic!("on the thread that replies"))).contains("a bug"));
    assert_eq!(run(&shell, "echo b", Box::new(|| vec!["[a note]".to_owned()])), "b\n[a note]");
}

#[test]
fn long_notes_leave_room_for_the_output_and_the_way_on() {
    let notes = || vec![format!("[{}]", "é".repeat(900)); 3];
    let text = run(&shell(), "seq 999; seq 999 >&2; exit 1", Box::new(notes));
    assert!(text.len() <= 1000 && text.contains("\n999\n[exit code 1]\n[éé") && text.ends_with(']'), "{text}");
    assert!(text.lines().last().unwrap().contains("call job with id=1"), "{text}");
}
