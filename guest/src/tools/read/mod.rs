//! `read`: a page of a text file, its outline, or an image.

mod picture;

use std::io;
use std::ops::RangeInclusive;

pub use picture::Picture;

use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::text::image;
use crate::text::labels::Labels;
use crate::text::outline::{self, Entry, Language, Outline};
use crate::text::page::{self, Page, ShortLine, Survey, Window};
use crate::view::{MOST_LINES, NOTE_BYTES, View};
use crate::workspace::{Form, Opened, Workspace};

/// A plain read of a file that does not fit one page gives this many lines and an outline, in this many bytes.
const OPENING_LINES: u64 = 60;
const OPENING_BYTES: usize = 10_000;

request! {
    pub struct Read {
        path: String,
        /// First line, from 1; negative counts from the end
        offset: Option<i64>,
        limit: Option<u64>,
        /// Where to resume a cut line
        column: Option<i64> as everywhere,
        /// List the definitions, with their lines
        outline: bool as everywhere,
        /// For a file that is not UTF-8, as in gbk
        encoding: Option<String> as everywhere,
        /// Last line to show
        end_line: Option<i64>,
    }
}

pub struct Shown {
    pub path: String,
    pub content: Content,
}

pub enum Content {
    Empty,
    Lines(Lines),
    Outline(Outline),
    /// An outline was asked for, and the file has none.
    NoOutline(Lines),
    /// The first lines of a long file, and the outline of the rest.
    Opening(Lines, Outline),
    Image(Picture),
}

pub struct Lines {
    pub page: Page,
    pub first: u64,
    pub extent: Extent,
}

/// How long a file is. The lines of a very large one are not counted.
#[derive(Clone, Copy)]
pub enum Extent {
    Lines(u64),
    Bytes(u64),
}

/// Which lines were asked for.
#[derive(Clone, Copy)]
struct Wanted {
    offset: Option<i64>,
    limit: Option<u64>,
    column: u64,
}

/// The outer error is the system's.
type Outcome<T> = io::Result<Result<T, PathProblem>>;

pub fn run(workspace: &mut Workspace, request: &Read, view: View) -> Result<Shown, Refusal> {
    let wanted = wanted(request)?;
    let mut file = workspace.open(&request.path, request.encoding.as_deref())?;
    let outcome = match file.source.head().is_ok_and(|head| image::mime_type(head).is_some()) {
        true => picture::of(&mut file, workspace.imports.aids).map(Content::Image),
        false => {
            let shown = text(&mut file, request.outline, wanted, view).map_err(|error| file.place.unreadable(error))?;
            shown.map_err(|problem| file.place.refuse(problem))
        }
    };
    // A file that can never be shown counts as seen, or it could never be overwritten.
    if let Ok(_) | Err(Refusal::Path { problem: PathProblem::Binary | PathProblem::Pdf | PathProblem::Image(_), .. }) =
        outcome
    {
        workspace.mark_seen(&mut file)?;
    }
    Ok(Shown { content: outcome?, path: file.place.shown() })
}

fn wanted(request: &Read) -> Result<Wanted, Refusal> {
    let offset = request.offset.filter(|&offset| offset != 0);
    let first = offset.unwrap_or(1);
    let limit = match request.end_line {
        None | Some(0 | -1) => request.limit,
        Some(last) if last >= first && first > 0 => Some((last - first) as u64 + 1),
        Some(_) => return Err(Refusal::Rule("lines count from 1, and the last must not come before the first")),
    };
    Ok(Wanted { offset, limit, column: request.column.unwrap_or(1).max(1) as u64 })
}

fn text(file: &mut Opened, as_outline: bool, wanted: Wanted, view: View) -> Outcome<Content> {
    let is_binary = file.source.form()? == Form::Binary;
    let head = file.source.head()?;
    // Not every PDF has a NUL early on, but one that is all text can be read.
    if head.starts_with(b"%PDF-") && (is_binary || str::from_utf8(head).is_err_and(|error| error.error_len().is_some()))
    {
        return Ok(Err(PathProblem::Pdf));
    } else if is_binary {
        return Ok(Err(PathProblem::Binary));
    }
    let shown = match lines(file, wanted, view)? {
        Ok(Some(shown)) => shown,
        other => return Ok(other.map(|_| Content::Empty)),
    };

    let room = view.budget.saturating_sub(NOTE_BYTES);
    if as_outline {
        let last = shown.first.saturating_add(wanted.limit.unwrap_or(u64::MAX).saturating_sub(1));
        let outline = entries(file, shown.first..=last)?.map(|entries| Outline::of(&entries, room, MOST_LINES));
        return Ok(Ok(outline.map_or(Content::NoOutline(shown), Content::Outline)));
    }
    let is_plain = wanted.offset.is_none() && wanted.limit.is_none() && wanted.column == 1;
    if is_plain && shown.page.more {
        let room = room.min(OPENING_BYTES - NOTE_BYTES);
        let top = Wanted { limit: Some(OPENING_LINES), ..wanted };
        if let Ok(Some(top)) = lines(file, top, View { budget: room / 2, ..view })?
            && let Some(rest) = entries(file, top.page.last + 1..=u64::MAX)?
        {
            let room = room.saturating_sub(top.page.text.len() + NOTE_BYTES);
            return Ok(Ok(Content::Opening(top, Outline::of(&rest, room, MOST_LINES - OPENING_LINES as usize))));
        }
    }
    Ok(Ok(Content::Lines(shown)))
}

/// The definitions that reach into these lines, if there are any.
fn entries(file: &mut Opened, lines: RangeInclusive<u64>) -> io::Result<Option<Vec<Entry>>> {
    let Some(language) = Language::of(file.place.name()).filter(|_| !file.is_large) else { return Ok(None) };
    let mut text = Vec::with_capacity(file.status.size as usize + 1);
    io::Read::read_to_end(&mut file.source.text(0)?, &mut text)?;
    let mut entries = outline::entries(language, &text);
    entries.retain(|entry| *entry.lines.end() as u64 >= *lines.start() && *entry.lines.start() as u64 <= *lines.end());
    Ok((!entries.is_empty()).then_some(entries))
}

/// Absent for an empty file.
fn lines(file: &mut Opened, wanted: Wanted, view: View) -> Outcome<Option<Lines>> {
    let (offset, limit) = (wanted.offset.unwrap_or(1), wanted.limit.unwrap_or(u64::MAX).min(MOST_LINES as u64));
    // A file under the cap is read whole anyway, for its stamp.
    let enough = u64::try_from(offset).ok().filter(|_| file.is_large).unwrap_or(u64::MAX);
    let survey = Survey::take(&mut file.source.text(0)?, enough)?;
    let total = survey.lines.unwrap_or(u64::MAX);
    let first = match offset {
        offset @ 1.. => offset as u64,
        offset => total.saturating_sub(offset.unsigned_abs()) + 1,
    };
    if total == 0 && first == 1 {
        return Ok(Ok(None));
    } else if first > total {
        return Ok(Err(PathProblem::PastEnd { lines: total }));
    }

    let last = total.min(first + limit - 1);
    let labels = Labels::new(view.numbering, first, last, || file.source.text(0))?;
    let (position, skip) = survey.approach(first);
    let mut text = file.source.text(position)?;
    page::skip_lines(&mut text, skip)?;
    let window = Window { first, last, column: wanted.column, budget: view.budget.saturating_sub(NOTE_BYTES) };
    let mut page = match page::page(&mut text, &window, &labels)? {
        Ok(page) => page,
        Err(ShortLine(characters)) => return Ok(Err(PathProblem::PastLineEnd { line: first, characters })),
    };
    if page.last == total && survey.ends_in_newline && page.cut_at.is_none() {
        labels.write_end(&mut page.text);
    }
    Ok(Ok(Some(Lines { page, first, extent: survey.lines.map_or(Extent::Bytes(file.status.size), Extent::Lines) })))
}
