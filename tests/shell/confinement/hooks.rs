//! What a command leaves for an unconfined git to run is taken back.

use std::process::Command;

use drawknife_tests::{Mcp, Scratch, ok, wait_until};
use serde_json::json;

use super::{GIT, at_home, bash_in, run, with_repository};
use crate::{has, lacks};

/// What git itself makes of a repository's settings.
fn settings(scratch: &Scratch, repository: &str) -> String {
    let mut git = Command::new("git");
    let output = git.args(["config", "--local", "--list"]).current_dir(scratch.path(repository)).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_setting_that_runs_a_program_is_taken_back_and_others_stay() {
    let scratch = with_repository("");
    let before = settings(&scratch, "../repo");
    for plant in [
        "git config core.fsmonitor run",
        "git config core.hooksPath run",
        "git config core.sshCommand run",
        "git config alias.st '!run'",
        "git config alias.up 'rebase -x run'",
        "git config filter.a.b.clean run",
        "git config credential.https://a.example.helper run",
        "git config includeIf.onbranch:main.path run",
        "git config pager.log run",
        "git config protocol.ext.allow always",
        r"printf '[CORE] FsMonitor = r\\\nun\n' >> .git/config",
        r#"printf '[a] b = c # \\\n[diff "x]"]\r\n\ttextconv = "a;b"\r\n' >> .git/config; git config --unset a.b"#,
    ] {
        has(ok(bash_in(&scratch.path("../repo"), plant)), "[took back ");
        assert_eq!(settings(&scratch, "../repo"), before, "{plant}");
    }
    let harmless = "git config user.name Ada; git remote add origin ../other; git config alias.st status
        git config core.fsmonitor false; git checkout -qb work; git config branch.work.remote origin";
    lacks(ok(bash_in(&scratch.path("../repo"), harmless)), "took back");
    assert_eq!(settings(&scratch, "../repo").lines().count(), before.lines().count() + 6);
}

#[test]
fn the_users_own_stay_or_come_back() {
    let scratch = with_repository("cd repo; git config core.editor mine; echo mine > .git/hooks/pre-push");
    let repo = scratch.path("../repo");
    lacks(ok(bash_in(&repo, "git config user.name Ada")), "took back");
    let reply = ok(bash_in(&repo, "git config core.editor other; echo other > .git/hooks/pre-push"));
    has(reply, "[took back core.editor, hooks/pre-push,");
    has(settings(&scratch, "../repo"), "core.editor=mine\n");
    assert_eq!(scratch.read("../repo/.git/hooks/pre-push"), "mine\n");
    assert_eq!(scratch.read("../repo/.git/hooks/pre-push.taken-back"), "other\n");
}

#[test]
fn a_hook_is_taken_back_from_any_kind_of_repository() {
    let scratch = with_repository(
        "mkdir repo/sub; git init -q outer; git init -q ws/old
        git -C outer -c protocol.file.allow=always submodule -q add ../repo deep/inner",
    );
    for (workspace, first, hook) in [
        ("../repo/sub", ":", "../.git/hooks/pre-commit"),
        ("../linked", ":", "../repo/.git/hooks/pre-commit"),
        ("../outer", ":", ".git/modules/deep/inner/hooks/pre-commit"),
        ("../ws", ":", "old/.git/hooks/pre-commit"),
        ("../ws", "git init -q new", "new/.git/hooks/pre-commit"),
        ("../ws", "git init -q", ".git/hooks/pre-commit"),
    ] {
        let workspace = scratch.path(workspace);
        let reply = bash_in(&workspace, &format!("{first}; echo run > {hook}; chmod +x {hook}; false"));
        has(reply.text, "[took back hooks/pre-commit,");
        assert!(!workspace.join(hook).exists(), "{hook}");
    }
}

#[test]
fn a_planted_link_leads_the_cleaning_nowhere() {
    let scratch = with_repository("echo mine > repo/.git/hooks/pre-push; git init -q ws");
    has(ok(bash_in(&scratch.ws, "rm -r .git/hooks; ln -s ../../repo/.git/hooks .git/hooks")), "took back .git/hooks,");
    lacks(ok(bash_in(&scratch.ws, "rm -r .git; ln -s ../repo/.git .git")), "took back");
    assert_eq!(scratch.read("../repo/.git/hooks/pre-push"), "mine\n");
}

#[test]
fn a_moved_repository_and_one_that_the_user_changes_between_commands_keep_their_hooks() {
    let scratch = with_repository("git init -q ws; git init -q ws/a; echo mine > ws/a/.git/hooks/pre-push");
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    lacks(ok(run(&mut mcp, "mv a b; git -C b status -s")), "took back");
    scratch.lay(&json!({".git/hooks/pre-commit": "mine too"}));
    lacks(ok(run(&mut mcp, "true")), "took back");
    drop(mcp);
    assert_eq!(scratch.read(".git/hooks/pre-commit"), "mine too");
}

#[test]
fn a_hook_of_a_running_job_does_not_pass_for_the_users() {
    let scratch = with_repository("git init -q ws");
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    let (hook, plant) =
        (scratch.path(".git/hooks/pre-commit"), "echo run > .git/hooks/pre-commit; touch up; sleep 600");
    ok(mcp.call("bash", json!({"command": format!("{GIT}; {plant}"), "background": true})));
    wait_until("the hook is there", || scratch.path("up").exists());
    has(ok(run(&mut mcp, "true")), "took back");
    ok(mcp.call("job", json!({"id": 1, "kill": true})));
    assert!(!hook.exists());
}
