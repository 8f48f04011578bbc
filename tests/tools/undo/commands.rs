//! Commands that meet git, each other, and a server that dies.

use drawknife_tests::{Mcp, ok, refused, wait_until};
use serde_json::json;

use super::{Project, assert_has, bash, edit, undo};

/// The pack is large enough to be kept by a link.
const COMMIT: &str = "head -c 600000 /dev/urandom > noise; git init -q; git add -A; git commit -qm first; git gc -q; \
    git checkout -qb unpushed; git commit -q --allow-empty -m second";

/// Starts a job that runs each of `steps` when it is told to.
fn start_job(mcp: &mut Mcp, gates: &std::path::Path, steps: &[&str]) {
    let gates = gates.display();
    let step = |(number, step)| {
        format!("until [ -e {gates}/go{number} ]; do sleep .01; done; {step}; touch {gates}/done{number}")
    };
    let command = Vec::from_iter(steps.iter().enumerate().map(step)).join("; ");
    ok(mcp.call("bash", json!({"command": command, "background": true})));
}

fn take_step(gates: &std::path::Path, number: usize) {
    std::fs::write(gates.join(format!("go{number}")), "").unwrap();
    wait_until("the job takes its step", || gates.join(format!("done{number}")).exists());
}

#[test]
fn uncommitted_work_survives_git() {
    let project = Project::new(json!({"app.py": "a = 1\n"}));
    project.sh(COMMIT);
    project.files.lay(&json!({"app.py": "a = 2\n", "notes/ideas.md": "ideas\n"}));
    let mut mcp = project.serve(&[]);
    assert_has(
        bash(&mut mcp, "git reset -q --hard && git clean -fdq"),
        "[changed 1 file and removed 1 file; undo takes",
    );
    assert_has(ok(undo(&mut mcp)), "left as it is: .git (commits");
    assert_eq!([project.files.read("app.py"), project.files.read("notes/ideas.md")], ["a = 2\n", "ideas\n"]);
}

#[test]
fn the_work_of_git_is_no_change() {
    let project = Project::new(json!({"f": "a\n"}));
    project.sh(COMMIT);
    let mut mcp = project.serve(&[]);
    ok(edit(&mut mcp, "f", "a", "b"));
    for command in ["git commit -qam third", "git branch -qD main", "git gc -q --prune=now", "git repack -qad"] {
        assert!(!bash(&mut mcp, command).contains("undo"), "{command}");
    }
    assert_has(ok(undo(&mut mcp)), "undid change 1, edit");
    assert_eq!(project.kept().iter().filter(|name| name.contains(".link-")).count(), 1, "only the last pack is held");
}

#[test]
fn a_destroyed_git_folder_comes_back() {
    let accidents = [
        "rm -rf .git",
        "rm -rf .git; git init -q; git add -A; git commit -qm afresh",
        "rm -rf .git/objects/*",
        "rm -f .git/objects/pack/*",
        "find . -type f -delete",
        "mv .git elsewhere",
    ];
    let project = Project::new(json!({"f": "a\n"}));
    project.sh(COMMIT);
    let mut mcp = project.serve(&[]);
    for accident in accidents {
        bash(&mut mcp, "git commit -q --allow-empty -m later");
        let before = project.files.snapshot();
        assert_has(bash(&mut mcp, accident), "undo takes that back");
        ok(undo(&mut mcp));
        project.files.assert_changes(&before, &json!({}));
    }
    project.sh("git fsck --strict");
}

#[test]
fn the_main_repository_of_a_worktree_comes_back_even_after_a_restart() {
    for mode in ["confined", "unconfined"] {
        let project = Project::new(json!({"../main/f": "a\n"}));
        project.sh(&format!("cd ../main; {COMMIT}; git worktree add -q ../ws"));
        let mut mcp = project.serve(&["--bash", mode]);
        assert_has(mcp.call("bash", json!({"command": "rm -rf ../main"})).text, "undo takes that back");
        assert!(!project.files.path("../main/.git/objects").exists());
        ok(undo(&mut mcp));
        project.sh("git commit -q --allow-empty -m third");

        mcp.call("bash", json!({"command": "rm -rf ../main"}));
        drop(mcp);
        ok(project.run(&["undo"]));
        assert_eq!(project.sh("git fsck --strict; git log --format=%s"), "third\nsecond\nfirst\n");
    }
}

#[test]
fn a_job_a_command_and_an_edit_each_get_their_own() {
    let project = Project::new(json!({"early": "1\n", "late": "1\n", "command": "1\n", "edit": "1\n"}));
    let gates = project.state.root.join("gates");
    std::fs::create_dir(&gates).unwrap();
    let mut mcp = project.serve(&["--allow-write", gates.to_str().unwrap()]);
    start_job(&mut mcp, &gates, &["rm early", "rm late"]);
    take_step(&gates, 0);
    bash(&mut mcp, "rm command");
    ok(edit(&mut mcp, "edit", "1", "2"));
    take_step(&gates, 1);
    assert_has(ok(mcp.call("job", json!({"id": 1, "wait": 30}))), "[removed 2 files; undo takes");
    for restored in [": restored early, late\n", "edit: restored edit\n", ": restored command\n"] {
        assert_has(ok(undo(&mut mcp)), restored);
    }
}

#[test]
fn changes_to_one_file_by_a_job_and_an_edit_keep_their_order() {
    let project = Project::new(json!({"f": "first\n"}));
    let gates = project.state.root.join("gates");
    std::fs::create_dir(&gates).unwrap();
    let mut mcp = project.serve(&["--allow-write", gates.to_str().unwrap()]);
    start_job(&mut mcp, &gates, &["echo job > f", "rm f"]);
    take_step(&gates, 0);
    ok(edit(&mut mcp, "f", "job", "edit"));
    take_step(&gates, 1);
    ok(mcp.call("job", json!({"id": 1, "wait": 30})));
    for text in ["edit\n", "job\n", "first\n"] {
        ok(undo(&mut mcp));
        assert_eq!(project.files.read("f"), text);
    }
}

#[test]
fn what_a_running_job_has_done_so_far_is_undone() {
    let project = Project::new(json!({"f": "first\n"}));
    let mut mcp = project.serve(&[]);
    ok(mcp.call("bash", json!({"command": "rm f; sleep 50", "background": true})));
    wait_until("the file is gone", || !project.files.path("f").exists());
    assert_has(ok(undo(&mut mcp)), "restored f");
    ok(mcp.call("job", json!({"id": 1, "kill": true})));
    assert_has(refused(undo(&mut mcp)), "no change left");
}

#[test]
fn a_command_that_the_end_of_its_server_cuts_short_can_be_undone() {
    for is_killed in [false, true] {
        let project = Project::new(json!({"f": "precious\n"}));
        let mut mcp = project.serve(&[]);
        mcp.start("bash", json!({"command": "rm f; sleep 5"}));
        wait_until("the file is gone", || !project.files.path("f").exists());
        if is_killed {
            mcp.process.kill().unwrap();
        }
        drop(mcp);
        if is_killed {
            assert_has(refused(project.run(&["undo"])), "its end was not seen");
        }
        assert_has(ok(project.run(&["undo", "1"])), "bash `rm f; sleep 5`: restored f");
        assert_eq!(project.files.read("f"), "precious\n");
    }
}

#[test]
fn two_servers_share_one_copy_of_the_tree_and_undo_only_their_own() {
    let project = Project::new(json!({"a": "a\n", "b": "b\n"}));
    let (mut one, mut other) = (project.serve(&[]), project.serve(&[]));
    bash(&mut one, "echo one > a");
    bash(&mut other, "echo other > b; touch brief");
    bash(&mut other, "rm brief");
    bash(&mut one, "rm b; echo new > brief");
    assert_eq!(project.kept().iter().filter(|name| name.ends_with(".mirror")).count(), 1);
    ok(undo(&mut one));
    assert_eq!(project.files.names(), ["a", "b"]);
    ok(undo(&mut one));
    assert_has(refused(undo(&mut one)), "this conversation has no change left");
    assert_eq!([project.files.read("a"), project.files.read("b")], ["a\n", "other\n"]);
}

#[test]
fn a_command_that_takes_permissions_away_is_undone_without_privileges() {
    let project = Project::new(json!({"d/f": "a\n", "d/e/g": "b\n"}));
    let (before, without) = (project.files.snapshot(), "-dac_override,-dac_read_search,-fowner");
    let setpriv = ["setpriv", "--bounding-set", without, "--inh-caps", without];
    let mut mcp = project.serve_through(if rustix::process::getuid().is_root() { &setpriv } else { &[] }, &[]);
    for command in ["chmod -R a-w d", "mkdir -p x/y; touch x/y/z; chmod 555 x/y x"] {
        bash(&mut mcp, command);
        ok(undo(&mut mcp));
        project.files.assert_changes(&before, &json!({}));
        assert_eq!([project.files.mode("d"), project.files.mode("d/e")], [0o755; 2]);
    }
}

#[test]
fn a_second_workspace_is_covered() {
    let project = Project::new(json!({"../second/f": "a\n", "inner/g": "b\n", ".gitignore": "inner\n"}));
    let [second, inner] = ["../second", "inner"].map(|name| project.files.path(name).to_str().unwrap().to_owned());
    let flags = ["--workspace", &second, "--workspace", &inner];
    let before = project.files.snapshot();
    bash(&mut project.serve(&flags), "rm ../second/f inner/g");
    assert_has(refused(project.run(&["undo"])), "outside the workspaces");
    ok(project.run(&[&["undo", "--workspace", "."][..], &flags].concat()));
    project.files.assert_changes(&before, &json!({}));
}
