//! Makes plain lines of what a command writes to a terminal: what has scrolled off, and then what a person would see.

use avt::ansi::Function;
use avt::{Observation, Observer, Parser, Row, Terminal};

use super::log::{Log, OpenLine};

/// Stands for a space that was printed, to tell it from the cell that a wide character skips at the end of a row.
const SPACE: &str = "\0";

pub struct Screen {
    parser: Parser,
    terminal: Terminal,
    /// The rows that have scrolled off, of a wrapped line whose rest is still on the screen.
    line: OpenLine,
}

impl Screen {
    pub fn new(columns: u16, rows: u16) -> Screen {
        let terminal = Terminal::new(columns.into(), rows.into()).expect("a screen has rows and columns");
        Screen { parser: Parser::new(), terminal, line: OpenLine::default() }
    }

    pub fn feed(&mut self, mut text: &str, log: &mut Log) {
        // Rows scroll off only between pieces, and each takes kilobytes until then.
        while !text.is_empty() {
            let piece;
            (piece, text) = text.split_at(text.floor_char_boundary(1024));
            let functions = self.parser.feed(piece).map(|function| match function {
                Function::Print(text) => Function::Print(text.replace(' ', SPACE).into()),
                other => other,
            });
            self.terminal.execute_with(functions, Scroll { line: &mut self.line, log });
        }
    }

    /// The screen, down to its last text. A prompt keeps the spaces before the cursor.
    pub fn live(&self) -> String {
        let (cursor_row, cursor_column) = self.cursor();
        let (mut text, mut end) = (self.line.0.clone(), self.line.0.len());
        for (index, row) in self.terminal.screen().visible_rows().enumerate() {
            let drawn = plain(row, if index == cursor_row { cursor_column } else { 0 });
            text += &drawn;
            if drawn != "\n" {
                end = text.len() - usize::from(index == cursor_row && drawn.ends_with('\n'));
            }
        }
        text.truncate(end);
        text
    }

    /// The row and the column, from 0.
    pub fn cursor(&self) -> (usize, usize) {
        let cursor = self.terminal.cursor();
        (cursor.row, cursor.col)
    }
}

/// A row's text, with a newline unless it wraps. Blanks at its end go, except in the first `columns`.
fn plain(row: &Row, columns: usize) -> String {
    let text = row.text();
    if row.wraps_to_next() {
        return text.strip_suffix(' ').unwrap_or(&text).replace(SPACE, " ");
    }
    let text = text.replace(SPACE, " ");
    // Each blank is one byte and one column.
    let blanks = text.len() - text.trim_end_matches(' ').len();
    text[..text.len() - blanks.min(row.len().saturating_sub(columns))].to_owned() + "\n"
}

/// Logs the rows that leave the screen.
struct Scroll<'a> {
    line: &'a mut OpenLine,
    log: &'a mut Log,
}

impl Observer for Scroll<'_> {
    type Output = ();

    fn evicted(&mut self, _: &mut Observation<'_>, row: &Row) {
        self.line.write(&plain(row, 0), self.log);
    }

    fn end(&mut self, _: &mut Observation<'_>) {}
}
