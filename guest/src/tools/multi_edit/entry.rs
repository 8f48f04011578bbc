//! An entry of `multi_edit`, and which of the kinds of step it is.

use crate::refusal::Refusal;
use crate::request::request;
use crate::tools::edit::Edit;
use crate::tools::write::Write;

request! {
    pub struct Entry {
        path: Option<String>,
        glob: Option<String>,
        old_text: Option<String> as may_be_empty,
        new_text: Option<String> as may_be_empty,
        replace_all: bool,
        whole_word: bool,
        insert_line: Option<i64>,
        content: Option<String> as may_be_empty,
        move_to: Option<String>,
        delete: bool,
        encoding: Option<String> as unlisted,
    }
}

pub enum Step {
    Edit(Edit),
    /// The edit's `path` is a glob.
    EditAll(Edit),
    Write(Write),
    Move {
        path: String,
        to: String,
    },
    Delete {
        path: String,
    },
}

impl Entry {
    pub fn step(self) -> Result<Step, Refusal> {
        let Entry {
            path,
            glob,
            old_text,
            new_text,
            replace_all,
            whole_word,
            insert_line,
            content,
            move_to,
            delete,
            encoding,
        } = self;
        let is_given = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.is_empty());
        // Some models send every field, empty where it does not apply.
        let edits = is_given(&old_text) || is_given(&new_text);
        if [edits, is_given(&content), move_to.is_some(), delete].iter().filter(|&&kind| kind).count() > 1 {
            return Err(Refusal::Rule(
                "an entry does one thing: an edit, <content>, <move_to> or <delete>; send one entry for each",
            ));
        }
        let (path, is_glob) = match (path, glob) {
            (Some(path), None) => (path, false),
            (None, Some(glob)) if is_given(&old_text) => (glob, true),
            (None, Some(_)) => {
                return Err(Refusal::Rule("<glob> needs an <old_text> to replace; for anything else, give <path>"));
            }
            _ => return Err(Refusal::Rule("an entry needs <path> or <glob>, and not both; send it again with one")),
        };
        Ok(match (old_text, new_text, content, move_to) {
            (.., Some(to)) => Step::Move { path, to },
            _ if delete => Step::Delete { path },
            (old, new, Some(content), _) if !content.is_empty() || (old.is_none() && new.is_none()) => {
                Step::Write(Write { path, content, encoding, ..Write::default() })
            }
            (old, Some(new_text), ..) if old.is_some() || insert_line.is_some() => {
                let old_text = old.unwrap_or_default();
                let edit = Edit { path, old_text, new_text, replace_all, whole_word, insert_line, encoding };
                if is_glob { Step::EditAll(edit) } else { Step::Edit(edit) }
            }
            _ => return Err(Refusal::Rule("an edit needs both <old_text> and <new_text>; send it again with them")),
        })
    }
}

impl Step {
    /// The paths that it names outright.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let paths = match self {
            Step::Edit(Edit { path, .. }) | Step::Write(Write { path, .. }) | Step::Delete { path } => {
                [Some(path), None]
            }
            Step::Move { path, to } => [Some(path), Some(to)],
            Step::EditAll(_) => [None, None],
        };
        paths.into_iter().flatten().map(String::as_str)
    }
}
