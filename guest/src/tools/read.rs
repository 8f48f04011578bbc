//! `read`: a page of a text file, or an image.

use std::io;

use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::text::image::{self, Flaw};
use crate::text::labels::Labels;
use crate::text::page::{self, Page, ShortLine, Survey, Window};
use crate::view::{MOST_LINES, NOTE_BYTES, View};
use crate::workspace::{Form, Opened, Workspace};

request! {
    pub struct Read {
        path: String,
        /// First line, from 1; negative counts from the end
        offset: Option<i64>,
        limit: Option<u64>,
        /// Where to resume a cut line
        column: Option<i64> as everywhere,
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
    Lines { page: Page, first: u64, extent: Extent },
    Image { mime_type: &'static str, bytes: Vec<u8>, width: usize, height: usize },
}

/// How long a file is. The lines of a very large one are not counted.
#[derive(Clone, Copy)]
pub enum Extent {
    Lines(u64),
    Bytes(u64),
}

/// Which lines were asked for.
struct Wanted {
    offset: i64,
    limit: u64,
    column: u64,
}

/// The outer error is the system's.
type Outcome = io::Result<Result<Content, PathProblem>>;

pub fn run(workspace: &mut Workspace, request: &Read, view: View) -> Result<Shown, Refusal> {
    let wanted = wanted(request)?;
    let mut file = workspace.open(&request.path, request.encoding.as_deref())?;
    let outcome = show(&mut file, &wanted, view).map_err(|error| file.place.unreadable(error))?;
    // A file that can never be shown counts as seen, or it could never be overwritten.
    if matches!(outcome, Ok(_) | Err(PathProblem::Binary | PathProblem::Image(_))) {
        workspace.mark_seen(&mut file)?;
    }
    Ok(Shown { content: outcome.map_err(|problem| file.place.refuse(problem))?, path: file.place.shown() })
}

fn wanted(request: &Read) -> Result<Wanted, Refusal> {
    let offset = request.offset.filter(|&offset| offset != 0).unwrap_or(1);
    let limit = match request.end_line {
        None | Some(0 | -1) => request.limit.unwrap_or(u64::MAX),
        Some(last) if last >= offset && offset > 0 => (last - offset) as u64 + 1,
        Some(_) => return Err(Refusal::Rule("lines count from 1, and the last must not come before the first")),
    };
    Ok(Wanted { offset, limit: limit.min(MOST_LINES as u64), column: request.column.unwrap_or(1).max(1) as u64 })
}

fn show(file: &mut Opened, wanted: &Wanted, view: View) -> Outcome {
    match (image::mime_type(file.source.head()?), file.source.form()?) {
        (Some(mime_type), _) => picture(file, mime_type),
        (None, Form::Binary) => Ok(Err(PathProblem::Binary)),
        (None, _) => lines(file, wanted, view),
    }
}

fn picture(file: &mut Opened, mime_type: &'static str) -> Outcome {
    let size = file.status.size;
    if size > image::MOST_BYTES as u64 {
        return Ok(Err(PathProblem::Image(Flaw::TooManyBytes(size))));
    }
    let bytes = file.source.reader.take_bytes(size, image::MOST_BYTES)?;
    Ok(image::check(&bytes).map_err(PathProblem::Image).map(|(width, height)| Content::Image {
        mime_type,
        bytes,
        width,
        height,
    }))
}

fn lines(file: &mut Opened, wanted: &Wanted, view: View) -> Outcome {
    // A file under the cap is read whole anyway, for its stamp.
    let enough = u64::try_from(wanted.offset).ok().filter(|_| file.is_large).unwrap_or(u64::MAX);
    let survey = Survey::take(&mut file.source.text(0)?, enough)?;
    let total = survey.lines.unwrap_or(u64::MAX);
    let first = match wanted.offset {
        offset @ 1.. => offset as u64,
        offset => total.saturating_sub(offset.unsigned_abs()) + 1,
    };
    if total == 0 && first == 1 {
        return Ok(Ok(Content::Empty));
    } else if first > total {
        return Ok(Err(PathProblem::PastEnd { lines: total }));
    }

    let last = total.min(first + wanted.limit - 1);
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
    Ok(Ok(Content::Lines { page, first, extent: survey.lines.map_or(Extent::Bytes(file.status.size), Extent::Lines) }))
}
