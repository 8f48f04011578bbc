//! Edits by line anchors, which go stale when the text near them changes.

use std::cell::OnceCell;
use std::ops::{Range, RangeInclusive};

use super::edit::check_no_nul;
use super::{batch, write};
use crate::refusal::{PathProblem, Refusal};
use crate::request::{choice, request};
use crate::text::anchors::{self, Anchor, Anchors};
use crate::text::splice::{self, LineEdit};
use crate::text::{self, excerpt, lines};
use crate::workspace::{Draft, Workspace, Written};

request! {
    pub struct AnchorEdit {
        path: String,
        edits: Vec<Operation>,
        encoding: Option<String> as everywhere,
    }
}

request! {
    pub struct Operation {
        action: Action,
        /// As in 12:abc:def; insert_after also takes 0: and EOF
        anchor: Option<String>,
        /// The last line to replace
        end_anchor: Option<String>,
        content: String,
    }
}

choice! {
    pub enum Action {
        Replace = "replace",
        InsertAfter = "insert_after",
        Write = "write",
    }
}

pub enum Anchored {
    Written(Written),
    /// `around` is the lines around each change, with fresh anchors.
    Edited {
        path: String,
        edits: usize,
        around: String,
    },
}

pub fn run(workspace: &mut Workspace, request: AnchorEdit, budget: usize) -> Result<Anchored, Refusal> {
    let AnchorEdit { path, edits: mut operations, encoding } = request;
    if let [Operation { action: Action::Write, content, .. }] = &mut operations[..] {
        check_content(content)?;
        let request = write::Write { path, content: std::mem::take(content), encoding, ..Default::default() };
        return write::run(workspace, request).map(Anchored::Written);
    }
    let mut draft = Draft::begin(workspace, [&*path])?;
    let document = draft.open(&path, encoding.as_deref())?;
    let file = AnchoredText::new(draft.text(&document), &document.path);
    let mut edits: Vec<_> = (1..).zip(batch::each(&operations, |operation, _| file.line_edit(operation))?).collect();
    // The sort is stable, so insertions at one point keep their order.
    edits.sort_by_key(|(_, edit)| (edit.range.start, edit.range.end));
    if let Some([(first, _), (second, _)]) = edits.windows(2).find(|pair| clash(&pair[0].1.range, &pair[1].1.range)) {
        return Err(Refusal::about(&document.path, PathProblem::Overlap { first: *first, second: *second }));
    }

    let edits: Vec<LineEdit> = edits.into_iter().map(|(_, edit)| edit).collect();
    let content = draft.spliced(&document, splice::by_lines(draft.text(&document), &edits))?;
    draft.set(document, content)?;
    let document = draft.open(&path, encoding.as_deref())?;
    let around = AnchoredText::new(draft.text(&document), &document.path).around_changes(&edits, budget);
    draft.commit()?;
    Ok(Anchored::Edited { path: document.path, edits: edits.len(), around })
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

struct AnchoredText<'a> {
    path: &'a str,
    body: &'a [u8],
    lines: usize,
    /// One more than `lines` if there is an empty line after a final newline.
    anchored: usize,
    /// Every anchor, worked out only if one lacks its number.
    all: OnceCell<Vec<Anchor>>,
}

impl<'a> AnchoredText<'a> {
    fn new(bytes: &'a [u8], path: &'a str) -> AnchoredText<'a> {
        let body = &bytes[text::start(bytes)..];
        AnchoredText { path, body, lines: lines::count(body), anchored: lines::breaks(body) + 1, all: OnceCell::new() }
    }

    /// The anchors of those of these lines that exist.
    fn anchors(&self, lines: RangeInclusive<usize>) -> Vec<Anchor> {
        let mut source = self.body;
        let mut anchors = Anchors::new(&mut source);
        (*lines.start().max(&1)..=self.anchored.min(*lines.end()))
            .filter_map(|line| anchors.at(line as u64).ok())
            .collect()
    }

    fn line_edit<'e>(&self, operation: &'e Operation) -> Result<LineEdit<'e>, Refusal> {
        let content = &operation.content;
        check_content(content)?;
        let mut lines: Vec<&str> = content.lines().collect();
        let range = match (operation.action, operation.anchor.as_deref()) {
            (Action::Write, _) => return Err(Refusal::Rule("write must be the only edit of a call; send it alone")),
            (_, None) => return Err(Refusal::Rule("<anchor> is required; send the edit again with it")),
            (Action::Replace, Some(anchor)) => {
                let (first, last) = (self.line(anchor)?, self.line(operation.end_anchor.as_deref().unwrap_or(anchor))?);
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
