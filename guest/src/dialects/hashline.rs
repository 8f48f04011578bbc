//! Grok's hashline tools: lines are named by anchors, which go stale when the text near them changes.

use std::cell::OnceCell;
use std::ops::{Range, RangeInclusive};

use super::Dialect;
use super::grok::{FILE, GREP_PARAMETERS, LIST_DIR, READ_PARAMETERS, TERMINAL};
use crate::Session;
use crate::protocol::{Args, Names, Parameter, Reply, Type};
use crate::refusal::{PathProblem, Refusal};
use crate::text::anchors::{self, Anchor, Anchors};
use crate::text::lines::{self, Numbering};
use crate::text::splice::{self, LineEdit};
use crate::text::{self, excerpt, plural};
use crate::tools::edit::{EDIT, check_no_nul};
use crate::tools::write::{self, CONTENT};
use crate::tools::{grep::GREP, multi_edit, read::READ, shell::JOB};
use crate::workspace::Draft;

const OPERATION: &[Parameter] = &[
    Parameter::required("op", Type::Choice(&["replace", "insert_after", "write"])),
    Parameter::optional("anchor", Type::Filter).about("As in 12:abc:def; insert_after also takes 0: and EOF"),
    Parameter::optional("end_anchor", Type::Filter).about("The last line to replace"),
    CONTENT,
];

pub const DIALECT: Dialect = Dialect::new(
    "hashline",
    Numbering::Anchored,
    &[
        READ.shaped("hashline_read", READ_PARAMETERS).about(
            "Read a text file as `ANCHOR→text` lines, or view a PNG, JPEG, GIF or WebP image. \
             An anchor, such as 12:abc:def, names its line for <edit>. A long file comes in pages.",
        ),
        EDIT.shaped("hashline_edit", &[FILE, Parameter::required("edits", Type::List(OPERATION))]).run(edit).about(
            "Edit a file by line anchors, all or none. Every anchor is checked against the file as it was \
             before this call. \
             replace puts <content> in place of the lines from <anchor> to <end_anchor>; empty content deletes them. \
             insert_after adds lines. write, alone, creates or overwrites the whole file. \
             Send content without anchors. The reply has fresh anchors around each change.",
        ),
        GREP.shaped("hashline_grep", GREP_PARAMETERS).about(
            "Search file contents by regular expression (ripgrep's syntax). Gives `path:ANCHOR:text`, sorted by path. \
             Binary files and what .gitignore excludes are skipped.",
        ),
        LIST_DIR,
        TERMINAL,
        JOB,
    ],
);

fn edit(session: &mut Session, args: Args, _: &Names) -> Result<Reply, Refusal> {
    let (path, operations) = (args.text("path"), args.list("edits"));
    if let [only] = operations[..]
        && only.text("op") == "write"
    {
        check_content(only.text("content"))?;
        return Ok(write::write_file(session, path, only.text("content"))?.text.into());
    }
    let mut draft = Draft::begin(&mut session.workspace, [path])?;
    let document = draft.edit(path)?;
    let file = File::new(draft.bytes(&document), &document.path);
    let mut edits: Vec<_> =
        (1..).zip(multi_edit::each(&operations, |operation, _| file.line_edit(operation))?).collect();
    // The sort is stable, so insertions at one point keep their order.
    edits.sort_by_key(|(_, edit)| (edit.range.start, edit.range.end));
    if let Some([(first, _), (second, _)]) = edits.windows(2).find(|pair| clash(&pair[0].1.range, &pair[1].1.range)) {
        return Err(Refusal::about(&document.path, PathProblem::Overlap { first: *first, second: *second }));
    }

    let edits: Vec<LineEdit> = edits.into_iter().map(|(_, edit)| edit).collect();
    let content = draft.spliced(&document, splice::by_lines(draft.bytes(&document), &edits))?;
    let fresh = File::new(&content, &document.path).around_changes(&edits, session.budget);
    draft.set(&document, content)?;
    draft.commit()?;
    Ok(format!("[edited {}: applied {}]\n{fresh}", document.path, plural(edits.len(), "edit")).into())
}

/// Whether `second`, which does not start earlier, overlaps `first` or is an insertion at its start.
fn clash(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.end > second.start || (first.start == second.start && !second.is_empty())
}

fn check_content(content: &str) -> Result<(), Refusal> {
    let has_arrow = |line: &str| line.contains('→') || line.contains("->");
    let is_anchored = |line: &str| has_arrow(line) && matches!(anchors::parse(line), Some((Some(_), _)));
    if content.lines().any(is_anchored) {
        return Err(Refusal::Rule("<content> has anchors pasted in; they are not part of the file, so leave them out"));
    }
    check_no_nul(content)
}

struct File<'a> {
    path: &'a str,
    body: &'a [u8],
    lines: usize,
    /// One more than `lines` if there is an empty line after a final newline.
    anchored: usize,
    /// Every anchor, worked out only if one lacks its number.
    all: OnceCell<Vec<Anchor>>,
}

impl<'a> File<'a> {
    fn new(bytes: &'a [u8], path: &'a str) -> File<'a> {
        let body = &bytes[text::start(bytes)..];
        File { path, body, lines: lines::count(body), anchored: lines::breaks(body) + 1, all: OnceCell::new() }
    }

    /// The anchors of those of these lines that exist.
    fn anchors(&self, lines: RangeInclusive<usize>) -> Vec<Anchor> {
        let mut source = self.body;
        let mut anchors = Anchors::new(&mut source);
        (*lines.start().max(&1)..=self.anchored.min(*lines.end()))
            .filter_map(|line| anchors.at(line as u64).ok())
            .collect()
    }

    fn line_edit<'e>(&self, operation: Args<'e>) -> Result<LineEdit<'e>, Refusal> {
        let content = operation.text("content");
        check_content(content)?;
        let mut lines: Vec<&str> = content.lines().collect();
        let range = match (operation.text("op"), operation.optional_text("anchor")) {
            ("write", _) => return Err(Refusal::Rule("write must be the only edit of a call; send it alone")),
            (_, None) => return Err(Refusal::Rule("<anchor> is required; send the edit again with it")),
            ("replace", Some(anchor)) => {
                let (first, last) =
                    (self.line(anchor)?, self.line(operation.optional_text("end_anchor").unwrap_or(anchor))?);
                if last < first {
                    return Err(Refusal::Rule("the range is reversed: <end_anchor> comes before <anchor>; swap them"));
                }
                first - 1..last
            }
            (_, Some(anchor)) => {
                let after = match anchor.trim() {
                    "0:" | "0" => 0,
                    "EOF" => self.lines,
                    _ => self.line(anchor)?,
                };
                lines.resize(lines.len().max(1), "");
                after..after
            }
        };
        // The empty line after a final newline stands for the end of the file.
        Ok(LineEdit { range: range.start.min(self.lines)..range.end.min(self.lines), lines })
    }

    /// The line, from 1, that an anchor still names.
    fn line(&self, given: &str) -> Result<usize, Refusal> {
        let malformed = Refusal::Rule("an anchor looks like 12:abc:def. Copy one from <read>.");
        let (number, hashes) = anchors::parse(given).ok_or(malformed)?;
        let number = number.map(|number| number.min(self.anchored as u64 + 1) as usize);
        let near = number.map(|line| self.anchors(line.saturating_sub(15)..=line + 15));
        let candidates = near.as_ref().unwrap_or_else(|| self.all.get_or_init(|| self.anchors(1..=self.anchored)));
        let mut named = candidates
            .iter()
            .filter(|anchor| anchor.hashes == hashes && number.is_none_or(|line| line as u64 == anchor.line));
        if let (Some(only), None) = (named.next(), named.next()) {
            return Ok(only.line as usize);
        }
        let alike = candidates.iter().filter(|anchor| anchor.hashes.local == hashes.local);
        let problem = PathProblem::StaleAnchor {
            anchor: excerpt(given.as_bytes(), 0, 40),
            around: number.map(|line| self.show(line.saturating_sub(5)..=line + 5)).unwrap_or_default(),
            moved_to: alike.take(3).map(Anchor::to_string).collect(),
        };
        Err(Refusal::about(self.path, problem))
    }

    /// Three lines each side of every change, in the file after the edits.
    fn around_changes(&self, edits: &[LineEdit], budget: usize) -> String {
        let (mut text, mut removed, mut added, mut shown) = (String::new(), 0, 0, 0);
        for edit in edits {
            let before = edit.range.start + added - removed;
            let (first, last) = (before.saturating_sub(2).max(shown + 1), before + edit.lines.len() + 3);
            if first <= last.min(self.anchored) && text.len() <= budget {
                text.extend([
                    if shown > 0 && first > shown + 1 { "--\n" } else { "" },
                    &self.show(first..=last.min(first + 2000)),
                    "\n",
                ]);
            }
            (removed, added, shown) = (removed + edit.range.len(), added + edit.lines.len(), last);
        }
        text.trim_end_matches('\n').into()
    }

    fn show(&self, lines: RangeInclusive<usize>) -> String {
        let skipped = lines.start().saturating_sub(1);
        let texts = self.body[lines::skip(self.body, 0, skipped)..].split(|&byte| byte == b'\n');
        let anchors = self.anchors(lines).into_iter();
        let line = |(anchor, text): (Anchor, &[u8])| {
            format!("{anchor}→{}", excerpt(text.strip_suffix(b"\r").unwrap_or(text), 0, 500))
        };
        anchors.zip(texts).map(line).collect::<Vec<_>>().join("\n")
    }
}
