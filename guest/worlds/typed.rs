//! The typed functions, which every world exports.

use std::cell::RefCell;

use drawknife_guest::Session;
use drawknife_guest::typed::{Edit, Entry, Find, Grep, Ls, MultiEdit, Output, Read, Write};

use crate::{Component, Edited, GrepMode, Guest, Page, Picture, Replacement, Written};

thread_local! {
    pub static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// Runs `work` on the configured session, or on one with the world's defaults.
pub fn with_session<T>(work: impl FnOnce(&mut Session) -> T) -> T {
    SESSION.with_borrow_mut(|session| {
        work(
            session.get_or_insert_with(|| {
                Session::new(&crate::defaults(), crate::imports()).expect("the defaults are valid")
            }),
        )
    })
}

/// An empty filter and a limit of 0 are absent, as they are in JSON.
fn filter(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

fn count(limit: Option<u32>) -> Option<u64> {
    limit.filter(|&limit| limit > 0).map(u64::from)
}

impl Guest for Component {
    fn read(path: String, offset: Option<i64>, limit: Option<u32>, column: Option<u32>) -> Result<Page, String> {
        let request = Read { path, offset, limit: count(limit), column: column.map(i64::from), ..Read::default() };
        let reply = with_session(|session| session.read(&request))?;
        let image = reply.image.map(|image| Picture { mime_type: image.mime_type, data: image.data });
        Ok(Page { text: reply.text, image })
    }

    fn write(path: String, content: String) -> Result<Written, String> {
        let (text, written) = with_session(|session| session.write(Write { path, content, ..Write::default() }))?;
        Ok(Written { text, path: written.path, bytes: written.bytes, created: written.old.is_none() })
    }

    fn edit(
        path: String,
        old_text: String,
        new_text: String,
        replace_all: Option<bool>,
        whole_word: Option<bool>,
        insert_line: Option<i64>,
    ) -> Result<Edited, String> {
        let (replace_all, whole_word) = (replace_all == Some(true), whole_word == Some(true));
        let request = Edit { path, old_text, new_text, replace_all, whole_word, insert_line, ..Edit::default() };
        let (text, edited) = with_session(|session| session.edit(&request))?;
        Ok(Edited { text, path: edited.path, replacements: edited.replacements, line: edited.line })
    }

    fn multi_edit(edits: Vec<Replacement>) -> Result<String, String> {
        let entry = |edit: Replacement| Entry {
            path: Some(edit.path),
            old_text: Some(edit.old_text),
            new_text: Some(edit.new_text),
            replace_all: edit.replace_all == Some(true),
            whole_word: edit.whole_word == Some(true),
            ..Entry::default()
        };
        let request = MultiEdit { edits: edits.into_iter().map(entry).collect() };
        Ok(with_session(|session| session.multi_edit(request))?.text)
    }

    fn grep(
        pattern: String,
        path: Option<String>,
        glob: Option<String>,
        literal: Option<bool>,
        ignore_case: Option<bool>,
        context: Option<u32>,
        mode: Option<GrepMode>,
        limit: Option<u32>,
        include_ignored: Option<bool>,
    ) -> Result<String, String> {
        let usual = Grep::default();
        let request = Grep {
            pattern,
            path: filter(path),
            glob: filter(glob),
            literal: literal == Some(true),
            ignore_case: ignore_case == Some(true),
            context: context.map(i64::from),
            mode: mode.map(|mode| match mode {
                GrepMode::Content => Output::Content,
                GrepMode::Files => Output::Files,
                GrepMode::Count => Output::Count,
            }),
            limit: count(limit).unwrap_or(usual.limit),
            include_ignored: include_ignored == Some(true),
            ..usual
        };
        Ok(with_session(|session| session.grep(&request))?.text)
    }

    fn find(
        pattern: String,
        path: Option<String>,
        limit: Option<u32>,
        include_ignored: Option<bool>,
    ) -> Result<String, String> {
        let (usual, include_ignored) = (Find::default(), include_ignored == Some(true));
        let request =
            Find { pattern, path: filter(path), limit: count(limit).unwrap_or(usual.limit), include_ignored, ..usual };
        Ok(with_session(|session| session.find(&request))?.text)
    }

    fn ls(path: Option<String>, limit: Option<u32>) -> Result<String, String> {
        let usual = Ls::default();
        let request = Ls { path: filter(path), limit: count(limit).unwrap_or(usual.limit), ..usual };
        Ok(with_session(|session| session.ls(&request))?.text)
    }
}
