//! What a command is given: its text, folder, descriptors, signals and environment.

use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use crate::{Shell, has};

#[test]
fn the_reply_is_stdout_then_stderr_then_the_failure() {
    let shell = Shell::new();
    assert_eq!(ok(shell.bash("echo err >&2; printf out")), "out\nSTDERR:\nerr");
    assert_eq!(ok(shell.bash("echo err >&2")), "STDERR:\nerr");
    assert_eq!(ok(shell.bash("true")), "[no output]");
    assert_eq!(ok(shell.bash("echo")), "[no output]");
    assert_eq!(refused(shell.bash("echo built; exit 3")), "built\n[exit code 3]");
    assert_eq!(refused(shell.bash("echo so far; kill -KILL $$")), "so far\n[ended by signal 9, SIGKILL]");
}

#[test]
fn a_command_of_any_length_runs_as_a_short_one_does() {
    let shell = Shell::new();
    for length in [10, 200_000, 3_000_000] {
        let body = "é $HOME \\ \x01 '\n".repeat(length / 15 + 1);
        let command = format!("cat; cat > f <<'END'\n{body}END\nls /proc/$$/fd; echo $0 $#; exit 4");
        assert!(refused(shell.bash(&command)).starts_with("0\n1\n2\nbash 0\n[exit code 4]"), "at {length}");
        assert!(shell.scratch.read("f") == body, "at {length}");
    }
}

#[test]
fn a_command_is_never_an_option_and_never_cut_at_a_nul() {
    let shell = Shell::new();
    has(refused(shell.bash("--version")), "command not found");
    has(refused(shell.bash("touch made\0; echo rest")), "NUL");
    assert!(shell.scratch.names().is_empty());
}

#[test]
fn the_host_and_the_guest_agree_on_which_argument_is_the_command() {
    let shell = Shell::new();
    for name in ["Command", "cmd", "C_M-D"] {
        assert_eq!(ok(shell.call("bash", json!({name: "echo a", "command": null}))), "a");
    }
    assert_eq!(ok(shell.tools.call("bash", "\u{feff} {\"command\": \"echo a\"}")), "a");
    refused(shell.call("bash", json!({"command": "touch a", "cmd": "touch b"})));
    assert!(shell.scratch.names().is_empty());
}

#[test]
fn a_search_of_process_arguments_finds_no_word_of_the_shell() {
    let shell = Shell::new();
    let arguments = ok(shell.bash("tr '\\0' ' ' < /proc/$$/cmdline; echo \"$_0$_1\""));
    assert!(arguments.ends_with("/bash --norc -c $_0 \"$_1\" bash "), "{arguments}");
}

#[test]
fn only_a_bare_path_gains_the_folders_of_the_login_shell() {
    let path_with = |given: &str, profile: &str| {
        let scratch = Scratch::new(json!({"../home/.profile": profile}));
        let variables = [format!("HOME={}", scratch.path("../home").display()), format!("PATH={given}")];
        let mut mcp = Mcp::connect(&mut Mcp::command(&[&variables[0], &variables[1], "SHELL=/bin/bash"], &scratch.ws));
        ok(mcp.call("bash", json!({"command": "echo $PATH $OTHER"})))
    };
    let (bare, adds) = ("/usr/bin:/bin", "echo hello; export OTHER=1 PATH=/made/up:.:/bin\n");
    assert_eq!(path_with(bare, adds), "/made/up:/bin:/usr/bin");
    assert_eq!(path_with("/chosen:/usr/bin:/bin", adds), "/chosen:/usr/bin:/bin");
    assert_eq!(path_with(bare, &format!("case $- in *i*) {adds};; esac")), "/made/up:/bin:/usr/bin");
    assert_eq!(path_with(bare, &format!("{adds}case $- in *i*) sleep 999;; esac")), "/made/up:/bin:/usr/bin");
    assert_eq!(path_with(bare, "exit 1"), bare);
}

#[test]
fn a_shell_that_was_started_ahead_is_as_good_as_a_new_one() {
    let shell = Shell::new();
    ok(shell.bash("sleep 1.1"));
    assert_eq!(ok(shell.bash("echo $SECONDS")), "0");

    let scratch = Scratch::new(json!({"setup": "echo early\n"}));
    let mut mcp = Mcp::connect(&mut Mcp::command(&["BASH_ENV=./setup"], &scratch.ws));
    has(ok(mcp.call("bash", json!({"command": "sleep 0.2; echo echo late > setup"}))), "early");
    assert_eq!(ok(mcp.call("bash", json!({"command": "true"}))), "late");

    let shell = Shell::with(|options, _| options.bash = drawknife::Bash::Unconfined);
    ok(shell.bash("sleep 0.2; mv $PWD ../old; mkdir $PWD; touch $PWD/new"));
    assert_eq!(ok(shell.bash("ls")), "new");
}

#[test]
fn each_command_starts_afresh_in_a_folder_of_the_workspace() {
    let shell = Shell::new();
    shell.scratch.lay(&json!({"sub/f": "", "out": {"symlink": ".."}}));
    ok(shell.bash("cd sub; export LEFT=over"));
    assert_eq!(ok(shell.bash("echo $PWD$LEFT")), shell.scratch.ws.to_str().unwrap());
    let start_in = |cwd| shell.call("bash", json!({"command": "pwd", "cwd": cwd}));
    assert_eq!(ok(start_in("sub")), shell.scratch.path("sub").to_str().unwrap());
    has(refused(start_in("..")), "outside");
    has(refused(start_in("out")), "outside");
    has(refused(start_in("missing")), "missing");
    has(refused(start_in("sub/f")), "sub/f");
}

#[test]
fn nothing_is_interactive() {
    let scratch = Scratch::new(json!({}));
    let wrapper = ["PAGER=less", "GIT_PAGER=less", "EDITOR=vi", "VISUAL=vi", "GIT_EDITOR=vi"];
    let mut mcp = Mcp::connect(&mut Mcp::command(&wrapper, &scratch.ws));
    let mut bash = |command| ok(mcp.call("bash", json!({"command": command})));
    assert_eq!(bash("cat; echo $PAGER $GIT_PAGER $EDITOR $VISUAL $GIT_EDITOR"), "cat cat true true true");
    assert_eq!(bash("read -r _ _ _ _ _ session terminal _ < /proc/$$/stat; echo $((session - $$)) $terminal"), "0 0");
}

#[test]
fn a_command_inherits_no_ignored_signal_and_no_descriptor() {
    let scratch = Scratch::new(json!({}));
    let wrapper = ["bash", "-c", "trap '' HUP CHLD; exec \"$@\" 7>../outside", "-"];
    let mut mcp = Mcp::connect(&mut Mcp::command(&wrapper, &scratch.ws));
    let mut bash = |command| mcp.call("bash", json!({"command": command}));
    assert_eq!(ok(bash("trap -p; yes | head -1")), "y");
    assert_eq!(ok(bash("ls /proc/$$/fd; true")), "0\n1\n2");
    has(refused(bash("ulimit -c 0 -f 1; exec head -c 9999 /dev/zero > f")), "SIGXFSZ");
}
