//! `edit`: replace a literal text, or insert lines.

use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::text::matching::{self, Matches, Mismatch, Replacement};
use crate::text::{self, lines, nearest, splice};
use crate::workspace::{Document, Draft, Workspace};

request! {
    pub struct Edit {
        path: String,
        old_text: String,
        new_text: String,
        replace_all: bool,
        whole_word: bool,
        insert_line: Option<i64>,
        encoding: Option<String> as everywhere,
    }
}

pub struct Edited {
    pub path: String,
    /// 0 for an insertion.
    pub replacements: u64,
    /// In lines.
    pub inserted: u64,
    /// The first line that changed.
    pub line: u64,
}

pub fn run(workspace: &mut Workspace, request: &Edit) -> Result<Edited, Refusal> {
    let change = request.change()?;
    let mut draft = Draft::begin(workspace, [&*request.path])?;
    let document = draft.open(&request.path, request.encoding.as_deref())?;
    let edited = change.apply(&mut draft, document, true)?;
    draft.commit()?;
    Ok(edited)
}

/// An edit that could change something.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    Replace(Replacement<'a>),
    /// Whole lines after line `after`: 0 for the top, -1 for the end.
    Insert {
        after: i64,
        text: &'a str,
    },
}

impl Edit {
    pub fn change(&self) -> Result<Change<'_>, Refusal> {
        match (&*self.old_text, self.insert_line) {
            ("", Some(_)) if self.new_text.is_empty() => Err(Refusal::Rule(
                "the text to insert is empty, so the file would stay the same; for a blank line, send a line break",
            )),
            ("", Some(after)) => check_no_nul(&self.new_text).map(|()| Change::Insert { after, text: &self.new_text }),
            (old, _) => {
                let plain = replacement(old, &self.new_text)?;
                Ok(Change::Replace(Replacement { all: self.replace_all, whole_word: self.whole_word, ..plain }))
            }
        }
    }
}

impl Change<'_> {
    /// `explain` spends a few more passes over the file on a miss.
    pub fn apply(self, draft: &mut Draft, document: Document, explain: bool) -> Result<Edited, Refusal> {
        let (text, path) = (draft.text(&document), document.path.clone());
        let mut edited = Edited { path, replacements: 0, inserted: 0, line: 0 };
        let (content, inside_words) = match self {
            Change::Replace(request) => {
                let matches = find(text, &edited.path, request, explain)?;
                edited.line = matches.first_line() as u64;
                (
                    draft.spliced(&document, matches.splices().inspect(|_| edited.replacements += 1))?,
                    matches.inside_words(),
                )
            }
            Change::Insert { after, text: new } => {
                let lines = lines::count(&text[text::start(text)..]);
                let after =
                    if after == -1 { Some(lines) } else { usize::try_from(after).ok().filter(|&after| after <= lines) };
                let after = after.ok_or_else(|| Refusal::about(&edited.path, PathProblem::NoSuchLine { lines }))?;
                (edited.line, edited.inserted) = (after as u64 + 1, lines::count(new.as_bytes()) as u64);
                (draft.spliced(&document, [splice::insertion(text, after, new)])?, 0)
            }
        };
        draft.inside_words += inside_words;
        draft.set(document, content).map(|()| edited)
    }
}

/// One match of `old`, if replacing it could change anything.
pub fn replacement<'a>(old: &'a str, new: &'a str) -> Result<Replacement<'a>, Refusal> {
    if old.is_empty() {
        return Err(Refusal::Rule(
            "<old_text> is empty; give the text to replace. To insert, set <insert_line>. For a whole file, use \
             <write>.",
        ));
    }
    if old == new {
        return Err(Refusal::Rule("<old_text> and <new_text> are the same; put the changed text in <new_text>"));
    }
    check_no_nul(old).and(check_no_nul(new))?;
    Ok(Replacement { old, new, all: false, whole_word: false })
}

pub fn check_no_nul(text: &str) -> Result<(), Refusal> {
    match memchr::memchr(0, text.as_bytes()) {
        Some(_) => Err(Refusal::Rule("the text holds a NUL, which would make the file binary; leave it out")),
        None => Ok(()),
    }
}

pub fn find<'a>(bytes: &'a [u8], path: &str, request: Replacement<'a>, explain: bool) -> Result<Matches<'a>, Refusal> {
    let problem = |mismatch| match mismatch {
        Mismatch::Absent if explain => {
            PathProblem::Absent(nearest::explain(&matching::shown(bytes), 1, request.old, request.new).into())
        }
        Mismatch::Absent => PathProblem::Absent(Box::default()),
        Mismatch::InsideWords => PathProblem::InsideWords,
        Mismatch::Ambiguous(several) => PathProblem::Ambiguous(several),
    };
    matching::find(bytes, request).map_err(|mismatch| Refusal::about(path, problem(mismatch)))
}
