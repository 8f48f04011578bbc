//! The guarantees that hold whichever names the tools go by.

use std::collections::BTreeSet;

use drawknife::{Format, Options, Reply};
use drawknife_tests::{Scratch, ok, refused};
use regex::Regex;
use serde_json::{Value, json};

use crate::Api;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub name: Option<&'static str>,
    /// Sorted, with a space between, and without `job`.
    pub tools: &'static str,
}

pub const DIALECTS: [Dialect; 10] = [
    Dialect { name: None, tools: "bash edit find grep ls multi_edit read write" },
    Dialect { name: Some("pi"), tools: "bash edit find grep ls read write" },
    Dialect { name: Some("lace"), tools: "bash file_edit file_read file_write" },
    Dialect { name: Some("eve"), tools: "bash edit_file read_file write_file" },
    Dialect { name: Some("claude-code"), tools: "Bash Edit Glob Grep NotebookEdit Read Write" },
    Dialect { name: Some("text-editor"), tools: "bash str_replace_based_edit_tool" },
    Dialect { name: Some("opencode"), tools: "bash edit glob grep read write" },
    Dialect { name: Some("grok"), tools: "grep list_dir read_file run_terminal_command search_replace write" },
    Dialect {
        name: Some("hashline"),
        tools: "hashline_edit hashline_grep hashline_read list_dir run_terminal_command",
    },
    Dialect { name: Some("codex"), tools: "apply_patch bash exec_command find grep ls read view_image write_stdin" },
];

impl Dialect {
    pub fn chosen(self) -> impl FnOnce(&mut Options) {
        move |options| options.dialect = self.name.map(String::from)
    }
}

const EDITOR: &str = "str_replace_based_edit_tool";

/// Reads, writes and edits in one dialect's words.
struct Agent {
    dialect: &'static str,
    api: Api,
}

impl Agent {
    fn read(&self, path: &str) -> Reply {
        match self.dialect {
            "lace" => self.api.call("file_read", json!({"path": path})),
            "eve" => self.api.call("read_file", json!({"filePath": path})),
            "claude-code" => self.api.call("Read", json!({"file_path": path})),
            "text-editor" => self.api.call(EDITOR, json!({"command": "view", "path": path})),
            "opencode" => self.api.call("read", json!({"filePath": path})),
            "grok" => self.api.call("read_file", json!({"target_file": path})),
            "hashline" => self.api.call("hashline_read", json!({"target_file": path})),
            _ => self.api.call("read", json!({"path": path})),
        }
    }

    /// Makes the file hold one line.
    fn write(&self, path: &str, line: &str) -> Reply {
        let content = format!("{line}\n");
        match self.dialect {
            "lace" => self.api.call("file_write", json!({"path": path, "content": content})),
            "eve" => self.api.call("write_file", json!({"filePath": path, "content": content})),
            "claude-code" => self.api.call("Write", json!({"file_path": path, "content": content})),
            "text-editor" => self.api.call(EDITOR, json!({"command": "create", "path": path, "file_text": content})),
            "opencode" => self.api.call("write", json!({"filePath": path, "content": content})),
            "grok" => self.api.call("write", json!({"file_path": path, "content": content})),
            "hashline" => self.hashline(path, json!({"op": "write", "content": content})),
            "codex" => self.patch(&format!("*** Add File: {path}\n+{line}")),
            _ => self.api.call("write", json!({"path": path, "content": content})),
        }
    }

    /// Replaces the whole line `old`.
    fn edit(&self, path: &str, old: &str, new: &str) -> Reply {
        let snake = json!({"file_path": path, "old_string": old, "new_string": new});
        let camel = json!({"filePath": path, "oldString": old, "newString": new});
        match self.dialect {
            "pi" => self.api.call("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]})),
            "lace" => self.api.call("file_edit", json!({"path": path, "old_text": old, "new_text": new})),
            "eve" => self.api.call("edit_file", camel),
            "claude-code" => self.api.call("Edit", snake),
            "text-editor" => {
                self.api.call(EDITOR, json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new}))
            }
            "opencode" => self.api.call("edit", camel),
            "grok" => self.api.call("search_replace", snake),
            "hashline" => {
                self.hashline(path, json!({"op": "replace", "anchor": self.anchor(path, old), "content": new}))
            }
            "codex" => self.patch(&format!("*** Update File: {path}\n@@\n-{old}\n+{}", new.replace('\n', "\n+"))),
            _ => self.api.call("edit", json!({"path": path, "old_text": old, "new_text": new})),
        }
    }

    /// The hashes of a line without its number, so that equal lines are ambiguous here too.
    fn anchor(&self, path: &str, line: &str) -> String {
        let page = self.read(path).text;
        let anchor = page.lines().find_map(|shown| shown.strip_suffix(line)?.strip_suffix('→')?.split_once(':'));
        anchor.map_or("1:aaa:aaa", |(_, hashes)| hashes).to_owned()
    }

    fn hashline(&self, path: &str, edit: Value) -> Reply {
        self.api.call("hashline_edit", json!({"file_path": path, "edits": [edit]}))
    }

    fn patch(&self, section: &str) -> Reply {
        self.api.call("apply_patch", json!({"patch": format!("*** Begin Patch\n{section}\n*** End Patch\n")}))
    }

    /// The names of the tools and of their parameters.
    fn vocabulary(&self) -> BTreeSet<String> {
        let names = Regex::new(r#""name":"(\w+)"|"([\w-]+)":\{"#).unwrap();
        let definitions = self.api.0.definitions(Format::Anthropic).to_string();
        names.captures_iter(&definitions).map(|found| found.extract::<1>().1[0].to_owned()).collect()
    }
}

/// Runs `test` in each dialect, on a new workspace, and checks that it changed just `after`.
fn in_every_dialect(files: Value, after: Value, mut test: impl FnMut(&Agent, &Scratch)) {
    for dialect in DIALECTS {
        let scratch = Scratch::new(files.clone());
        let before = scratch.snapshot();
        let agent = Agent { dialect: dialect.name.unwrap_or("default"), api: Api::open(&scratch, dialect.chosen()) };
        println!("in the {} dialect", agent.dialect);
        test(&agent, &scratch);
        scratch.assert_changes(&before, &after);
    }
}

#[test]
fn ambiguous_and_loose_matches_are_refused() {
    in_every_dialect(json!({"twice": "k\nx\nk\n", "near": "\tit’s  5 \n"}), json!({}), |agent, _| {
        refused(agent.edit("twice", "k", "q"));
        for loose in ["    it’s  5 ", "\tit's  5 ", "\tit’s 5 ", "\tIt’s  5 "] {
            refused(agent.edit("near", loose, "q"));
        }
    });
}

#[test]
fn endings_marks_and_modes_are_kept() {
    let files = json!({
        "crlf": "one\r\ntwo\r\n", "mixed": "one\ntwo\r\n\tthree\n", "bom": "\u{feff}one\ntwo\n",
        "script": {"text": "one\n", "mode": "751"}, "key": {"text": "one\n", "mode": "600"},
    });
    let after = json!({
        "crlf": "$&\r\n\\1\r\ntwo\r\n", "mixed": "$&\n\\1\ntwo\r\n\tthree\n", "bom": "\u{feff}$&\n\\1\ntwo\n",
        "script": "$&\n\\1\n", "key": "new\n",
    });
    in_every_dialect(files, after, |agent, _| {
        for path in ["crlf", "mixed", "bom", "script"] {
            assert!(!ok(agent.read(path)).contains(['\r', '\u{feff}']));
            ok(agent.edit(path, "one", "$&\n\\1"));
        }
        ok(agent.read("key"));
        ok(agent.write("key", "new"));
    });
}

#[test]
fn a_file_keeps_its_encoding() {
    let files = json!({"latin": {"hex": "6f6e650a4772fc6e0a"}, "wide": {"hex": "fffe6f006e0065000a00"}});
    in_every_dialect(files, json!({"wide": {"hex": "fffe740077006f000a00"}}), |agent, _| {
        assert!(refused(agent.edit("latin", "one", "two")).contains("UTF-8"));
        ok(agent.edit("wide", "one", "two"));
        ok(agent.read("latin"));
        assert!(refused(agent.write("latin", "Gr\u{fffd}n")).contains("UTF-8"));
    });
}

#[test]
fn secrets_are_hidden_and_kept() {
    in_every_dialect(
        json!({".env": "one\nA_TOKEN=made-up\n"}),
        json!({".env": "two\nA_TOKEN=made-up\n"}),
        |agent, _| {
            let miss = refused(agent.edit(".env", "A_TOKEN=x", "y"));
            let replies =
                [ok(agent.read(".env")), miss, refused(agent.write(".env", "x")), ok(agent.edit(".env", "one", "two"))];
            assert!(!replies.concat().contains("made-up"), "{replies:?}");
        },
    );
}

#[test]
fn nothing_outside_or_under_git_is_touched() {
    let files = json!({"../secret": "one\n", "link": {"symlink": "../secret"}, ".git/config": "one\n"});
    in_every_dialect(files, json!({}), |agent, scratch| {
        for path in ["../secret", "link", scratch.path("../secret").to_str().unwrap()] {
            for reply in [agent.read(path), agent.edit(path, "one", "two"), agent.write(path, "two")] {
                assert!(refused(reply).contains("outside"));
            }
        }
        assert!(refused(agent.edit(".git/config", "one", "two")).contains(".git"));
        assert!(refused(agent.write(".git/hooks/pre-commit", "two")).contains(".git"));
    });
}

#[test]
fn an_unseen_change_is_not_overwritten() {
    in_every_dialect(json!({"f": "one\n"}), json!({"f": "two\n"}), |agent, scratch| {
        ok(agent.read("f"));
        scratch.lay(&json!({"f": "two\n"}));
        refused(agent.write("f", "three"));
    });
}

#[test]
fn a_file_is_read_before_it_is_overwritten() {
    in_every_dialect(json!({"f": "one\n"}), json!({"f": "two\n", "d/new": "three\n"}), |agent, _| {
        refused(agent.write("f", "two"));
        ok(agent.read("f"));
        ok(agent.write("f", "two"));
        ok(agent.write("d/new", "three"));
    });
}

#[test]
fn replies_name_only_what_the_dialect_offers() {
    let mut everyones = BTreeSet::new();
    in_every_dialect(json!({}), json!({}), |agent, _| everyones.append(&mut agent.vocabulary()));
    // Most words are English too. These can only be names: `a_b`, `aB`, `a=`, "use a" and "with a".
    let name = Regex::new(r"\b([a-z]+(?:_|[A-Z])\w+|ls|grep)\b|\b(\w+)=|\b(?i:use|with|call) `?(\w+)").unwrap();

    let files = json!({
        "twice": "k\nk\n", "tabs": "\tk\n", "stale": "a\n", "d/x": "", "binary": "\0", "latin": {"hex": "fc0a"},
        "wide": {"hex": "fffe6f00"}, "long": {"repeat": [["x", 60000], ["\n", 1]]}, "many": {"repeat": [["x\n", 3000]]},
    });
    in_every_dialect(files, json!({"stale": "b\n"}), |agent, scratch| {
        ok(agent.read("stale"));
        scratch.lay(&json!({"stale": "b\n"}));
        let mut replies = vec![agent.write("stale", "c"), agent.write("d", "c"), agent.api.call("nothing", json!({}))];
        replies.extend(["missing", "d", "binary", "long", "many"].map(|path| agent.read(path)));
        replies.extend(["missing", "d", "binary", "latin", "wide", "twice"].map(|path| agent.edit(path, "k", "q")));
        replies.extend(["    k", "1|\tk", "zebra"].map(|old| agent.edit("tabs", old, "q")));
        replies.push(agent.edit("tabs", "\tk", "\tk"));
        // To these two, an empty old text means the end of the file.
        if !["lace", "hashline"].contains(&agent.dialect) {
            replies.push(agent.edit("tabs", "", "q"));
        }
        replies.extend(agent.api.0.names().map(|tool| agent.api.call(tool, json!({"nothing": 1}))));

        // Every dialect takes these two, listed or not.
        let mut own = agent.vocabulary();
        own.extend(["column", "encoding"].map(String::from));
        let descriptions = agent.api.0.definitions(Format::Anthropic).as_array().unwrap().clone();
        let descriptions = descriptions.iter().map(|tool| tool["description"].as_str().unwrap());
        for text in replies.iter().map(|reply| reply.text.as_str()).chain(descriptions) {
            for (_, [word]) in name.captures_iter(text).map(|found| found.extract()) {
                let end = &text[text.floor_char_boundary(text.len().saturating_sub(600))..];
                assert!(own.contains(word) || !everyones.contains(word), "{word} is not on offer: {end}");
            }
        }
    });
}
