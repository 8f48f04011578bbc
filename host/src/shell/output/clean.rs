//! Makes plain lines of what a command writes to a pipe: no escape codes, and no text that was drawn over.

use super::log::{Log, OpenLine};

const BELL: char = '\x07';
const BACKSPACE: char = '\x08';
const ESCAPE: char = '\x1b';

#[derive(Default)]
pub struct Cleaner {
    line: OpenLine,
    /// After a CR or a backspace, where in `line` the next text starts to draw over the old.
    cursor: Option<usize>,
    mode: Mode,
}

/// Where we are in the syntax of ECMA-48.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Text,
    /// After ESC.
    Escape,
    /// After ESC and a byte that needs another, as in `ESC ( B`.
    Intermediate,
    /// After `ESC [`, with the number given so far.
    Sequence(u32),
    /// In a title, a hyperlink or the like.
    Payload,
}

impl Cleaner {
    pub fn feed(&mut self, mut text: &str, log: &mut Log) {
        loop {
            if self.mode == Mode::Text {
                let plain;
                (plain, text) = text.split_at(text.bytes().position(is_control).unwrap_or(text.len()));
                self.write(plain, log);
            }
            let mut rest = text.chars();
            let Some(next) = rest.next() else { return };
            text = rest.as_str();
            self.mode = self.step(next, log);
        }
    }

    /// The unfinished last line.
    pub fn live(&self) -> String {
        self.line.0.clone()
    }

    fn step(&mut self, next: char, log: &mut Log) -> Mode {
        match (self.mode, next) {
            (_, ESCAPE) => return Mode::Escape,
            (Mode::Escape, '[') => return Mode::Sequence(0),
            (Mode::Escape, ']' | 'P' | 'X' | '^' | '_') => return Mode::Payload,
            (Mode::Escape | Mode::Intermediate, ' '..='/') => return Mode::Intermediate,
            (Mode::Sequence(number), '0'..='9') => {
                return Mode::Sequence(number.saturating_mul(10).saturating_add(next as u32 - '0' as u32));
            }
            (Mode::Sequence(_), ' '..='?') => return self.mode,
            // A payload that is never closed ends with its line, so that it cannot swallow the rest.
            (Mode::Payload, _) if next != BELL && next != '\n' => return self.mode,
            // "To column 1" is how Node's spinners say CR.
            (Mode::Sequence(0 | 1), 'G') | (_, '\r') => self.cursor = Some(0),
            (_, BACKSPACE) => {
                let cursor = self.cursor.unwrap_or(self.line.0.len());
                self.cursor = Some(self.line.0.floor_char_boundary(cursor.saturating_sub(1)));
            }
            (Mode::Escape | Mode::Intermediate | Mode::Sequence(_), '0'..='~') => {}
            _ if u8::try_from(next).is_ok_and(is_control) => {}
            _ => self.write(next.encode_utf8(&mut [0; 4]), log),
        }
        Mode::Text
    }

    fn write(&mut self, text: &str, log: &mut Log) {
        if text.is_empty() {
            return;
        }
        // A frame goes only when something is drawn over it, so CRLF and a last frame lose nothing.
        if let Some(cursor) = self.cursor.take().filter(|_| !text.starts_with('\n')) {
            self.line.0.truncate(cursor);
        }
        self.line.write(text, log);
    }
}

/// The bytes that draw nothing: the bell, backspace, CR, the two shifts of character set, and ESC.
fn is_control(byte: u8) -> bool {
    matches!(byte, 0x07 | 0x08 | 0x0d..=0x0f | 0x1b)
}
