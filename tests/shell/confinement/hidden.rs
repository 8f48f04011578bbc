//! What commands cannot read.

use std::process::Command;

use drawknife::{Options, Tools};
use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use super::{at_home, run, without};
use crate::{has, lacks};

const PRIVATE: [&str; 8] = [
    ".ssh/deploy",
    ".gnupg/private-keys-v1.d/a.key",
    ".aws/credentials",
    ".docker/config.json",
    ".config/gh/hosts.yml",
    ".netrc",
    ".mozilla/firefox/p/logins.json",
    ".codex/auth.json",
];
const PUBLIC: [&str; 7] = [
    ".ssh/known_hosts",
    ".ssh/deploy.pub",
    ".ssh/config",
    ".gnupg/pubring.kbx",
    ".config/gh/config.yml",
    ".npmrc",
    "notes",
];
const HISTORY: &str = ".local/state/drawknife/entry";

/// A home folder at `home`, which is empty or ends in a slash.
fn with_home(home: &str) -> Scratch {
    let scratch = Scratch::new(json!({}));
    for (names, text) in [(&PRIVATE[..], "made-up"), (&[HISTORY], "made-up"), (&PUBLIC, "plain")] {
        names.iter().for_each(|name| scratch.lay(&json!({format!("{home}{name}"): text})));
    }
    scratch
}

#[track_caller]
fn assert_hidden(mcp: &mut Mcp) {
    for name in PRIVATE {
        has(refused(run(mcp, &format!("cat ~/{name}"))), "--allow-read /");
    }
    for name in PUBLIC {
        assert_eq!(ok(run(mcp, &format!("cat ~/{name}"))), "plain");
    }
    has(refused(run(mcp, &format!("cat ~/{HISTORY}"))), "undo");
    refused(run(mcp, "touch ~/.local/state/drawknife/new"));
    refused(run(mcp, "rm -r ~/.local/state/drawknife"));
    lacks(run(mcp, "ln ~/.netrc hard; cat hard; grep -rsh made ~").text, "made-up");
}

#[test]
fn credentials_and_history_are_hidden_and_what_lies_beside_them_is_not() {
    let scratch = with_home("../home/");
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    assert_hidden(&mut mcp);
    has(ok(run(&mut mcp, "ls ~")), "notes");
    lacks(refused(run(&mut mcp, "cat ~/.netrc")), "--allow-write");
}

#[test]
fn they_are_hidden_inside_a_workspace_too_which_stays_writable() {
    let scratch = with_home("");
    let mut mcp = Mcp::connect(at_home(&scratch, &[]).env("HOME", &scratch.ws));
    assert_hidden(&mut mcp);
    assert_eq!(ok(run(&mut mcp, "mkdir new; echo text > f; mv f new; cat new/f")), "text");
    scratch.lay(&json!({"../saved": "made-up"}));
    std::fs::rename(scratch.path("../saved"), scratch.path(".netrc")).unwrap();
    refused(run(&mut mcp, "cat .netrc"));
    assert_eq!(scratch.read(HISTORY), "made-up");
}

#[test]
fn without_namespaces_that_freezes_the_folders_above_them_and_says_so() {
    let scratch = with_home("");
    scratch.lay(&json!({"project/f": ""}));
    let mut mcp = without(libc::SYS_unshare, at_home(&scratch, &[]).env("HOME", &scratch.ws));
    assert_hidden(&mut mcp);
    has(refused(run(&mut mcp, "touch new")), "the folders above it");
    ok(run(&mut mcp, "echo more >> notes && touch project/new"));
    assert_eq!(scratch.read(HISTORY), "made-up");
}

#[test]
fn a_history_under_tmp_is_out_of_reach_before_it_holds_anything() {
    let (scratch, state) = (Scratch::new(json!({})), tempfile::tempdir_in("/tmp").unwrap());
    let server = || {
        let mut command: Command = at_home(&scratch, &[]);
        command.env("XDG_STATE_HOME", state.path());
        command
    };
    for mut mcp in [Mcp::connect(&mut server()), without(libc::SYS_unshare, &mut server())] {
        refused(run(&mut mcp, "mkdir -p $XDG_STATE_HOME/drawknife/planted"));
        ok(run(&mut mcp, "rm $(mktemp)"));
    }
}

#[test]
fn what_appears_between_commands_is_sorted_rightly() {
    let scratch = Scratch::new(json!({"../home/.gitconfig": "old", "../home/.ssh/known_hosts": ""}));
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    for (name, readable) in [(".kube/config", false), ("new/f", true), (".ssh/id", false), (".ssh/id.pub", true)] {
        // The second finds the home folder settled, and its rules are kept.
        ok(run(&mut mcp, "sleep 0.05"));
        ok(run(&mut mcp, "true"));
        scratch.lay(&json!({format!("../home/{name}"): "text"}));
        assert_eq!(!run(&mut mcp, &format!("cat ~/{name}")).is_error, readable, "{name}");
    }
    scratch.lay(&json!({"../saved": "new"}));
    std::fs::rename(scratch.path("../saved"), scratch.path("../home/.gitconfig")).unwrap();
    assert_eq!(ok(run(&mut mcp, "cat ~/.gitconfig")), "new");
}

#[test]
fn a_store_is_hidden_where_a_link_or_a_variable_puts_it() {
    let scratch = Scratch::new(json!({
        "../home/dotfiles/aws/credentials": "made-up", "../home/.aws": {"symlink": "dotfiles/aws"},
        "../home/dotfiles/key": "made-up", "../home/.ssh/id": {"symlink": "../dotfiles/key"},
        "../home/shortcut": {"symlink": ".ssh"}, "../cluster": "made-up", "own-cluster": "plain",
    }));
    let clusters = format!("KUBECONFIG={0}/cluster:{0}/ws/own-cluster", scratch.root.display());
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[&clusters]));
    for path in ["~/.aws/credentials", "~/dotfiles/aws/credentials", "~/.ssh/id", "~/shortcut/id", "../cluster"] {
        refused(run(&mut mcp, &format!("cat {path}")));
    }
    ok(run(&mut mcp, "cat own-cluster"));
}

#[test]
fn only_its_own_name_opens_a_store_and_nothing_opens_the_history() {
    let scratch = with_home("../home/");
    let mut command = at_home(&scratch, &[]);
    for name in ["", ".docker", ".ssh/deploy", ".local/state/drawknife"] {
        command.arg("--allow-read").arg(scratch.path("../home").join(name));
    }
    let mut mcp = Mcp::connect(&mut command);
    ok(run(&mut mcp, "cat ~/.docker/config.json ~/.ssh/deploy"));
    refused(run(&mut mcp, "cat ~/.netrc"));
    refused(run(&mut mcp, &format!("cat ~/{HISTORY}")));
}

#[test]
fn the_operator_can_hide_more_but_not_in_a_workspace() {
    let scratch = Scratch::new(json!({"../taxes/f": "made-up", "../shared/f": "plain", "f": "plain"}));
    let flags = ["--deny-read", "..", "--allow-read", "../shared"];
    let mut mcp = Mcp::connect(at_home(&scratch, &[]).args(flags));
    has(refused(run(&mut mcp, "cat ../taxes/f")), "--allow-read");
    ok(run(&mut mcp, "cat ../shared/f f && touch new"));

    let mut options = Options::new(&scratch.ws);
    options.deny_read.push(scratch.path("f"));
    has(Tools::open(options).err().unwrap().to_string(), "in a workspace");
}

#[test]
fn a_denial_names_its_remedy_in_whatever_words_it_comes() {
    let scratch = with_home("../home/");
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    let mut fail = |words: &str| refused(run(&mut mcp, &format!("echo \"{words}\" >&2; false")));
    has(fail("no such file: $HOME/.netrc"), "/.netrc]");
    has(fail("Unable to locate credentials"), "/.aws]");
    has(fail("git@a.example: Permission denied (publickey)."), "/.ssh]");
    has(fail("ENOENT: no such file or directory, mkdir '$HOME/.tool'"), "--allow-write");
    for words in ["cannot parse $HOME/.ssh/config", "no such file: $HOME/.kube/config", "cannot create $PWD/a/b"] {
        lacks(fail(words), "--allow-");
    }
}
