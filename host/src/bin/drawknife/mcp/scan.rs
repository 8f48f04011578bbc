//! A quick look at the shape of a request, for the lines that a JSON parser is wrong for.
//!
//! It finds the id of a line that is malformed or too long to keep, so that its sender is not left
//! waiting. It also finds a call's arguments without stopping at each of their escapes, as serde_json
//! does: a write of 1 MB takes 5.4 ms of CPU with that, and 4.3 with this.

use std::ops::Range;

use rmcp::model::RequestId;

/// How much of a member is kept, which is plenty for a name and an id.
const MAX_MEMBER: usize = 1024;

/// Takes a line piece by piece and keeps almost none of it. It checks nothing.
#[derive(Default)]
pub struct Scan {
    pub id: Option<RequestId>,
    /// Where `params.arguments` lies in the line, if it is an object.
    pub arguments: Option<Range<usize>>,
    arguments_start: Option<usize>,
    /// The start of the current member, such as `"id": 7`, of the request and of an object inside it.
    members: [Vec<u8>; 2],
    offset: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scan {
    pub fn of(line: &[u8]) -> Scan {
        let mut scan = Scan::default();
        scan.feed(line);
        scan
    }

    /// Takes the next piece of the line.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while let Some(&byte) = bytes.first() {
            let length = if self.in_string { self.string(bytes) } else { self.structure(byte) };
            (bytes, self.offset) = (&bytes[length..], self.offset + length);
        }
    }

    /// Takes a string's bytes up to its next quote, and gives how many they were.
    fn string(&mut self, bytes: &[u8]) -> usize {
        let quote = memchr::memchr(b'"', bytes);
        let text = &bytes[..quote.unwrap_or(bytes.len())];
        let backslashes = text.iter().rev().take_while(|byte| **byte == b'\\').count();
        // Their run may have begun in the piece before.
        self.escaped = (backslashes % 2 == 1) != (self.escaped && backslashes == text.len());
        if quote.is_some() {
            self.in_string = std::mem::take(&mut self.escaped);
        }
        let length = quote.map_or(bytes.len(), |at| at + 1);
        self.keep(&bytes[..length]);
        length
    }

    /// Takes one byte outside any string.
    fn structure(&mut self, byte: u8) -> usize {
        match byte {
            b'{' | b'[' => {
                let [outer, inner] = &self.members;
                if (byte, self.depth) == (b'{', 2) && value(outer, "params").and(value(inner, "arguments")).is_some() {
                    self.arguments_start = Some(self.offset);
                }
                self.depth += 1;
            }
            b'}' | b']' => {
                self.end_member();
                self.depth = self.depth.saturating_sub(1);
                if self.depth == 2
                    && let Some(start) = self.arguments_start.take()
                {
                    self.arguments = Some(start..self.offset + 1);
                }
            }
            b',' => self.end_member(),
            _ => {
                self.in_string = byte == b'"';
                self.keep(&[byte]);
            }
        }
        1
    }

    fn member(&mut self) -> Option<&mut Vec<u8>> {
        self.members.get_mut(self.depth.checked_sub(1)?)
    }

    fn keep(&mut self, bytes: &[u8]) {
        if let Some(member) = self.member() {
            member.extend(bytes.iter().take(MAX_MEMBER - member.len()));
        }
    }

    fn end_member(&mut self) {
        if self.depth == 1 && self.id.is_none() {
            self.id = value(&self.members[0], "id").and_then(|id| serde_json::from_slice(id).ok());
        }
        if let Some(member) = self.member() {
            member.clear();
        }
    }
}

/// What follows the colon in a member, if it has this name.
fn value<'a>(member: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let rest = member.trim_ascii_start().strip_prefix(b"\"")?.strip_prefix(name.as_bytes())?.strip_prefix(b"\"")?;
    rest.trim_ascii_start().strip_prefix(b":")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_does_not_matter_where_a_line_is_cut() {
        let arguments = r#"{"a": "\\", "b": ["\\\"}]", {"id": 1}], "c": "\"\""}"#;
        let decoy = r#""x": {"arguments": {}, "id": 2}"#;
        let line = format!(r#"{{"params": {{{decoy}, "arguments" : {arguments}}}, "id": "\"\\", {decoy}}}"#);
        for size in 1..=line.len() {
            let mut scan = Scan::default();
            line.as_bytes().chunks(size).for_each(|piece| scan.feed(piece));
            assert_eq!(scan.id, Some(RequestId::String(r#""\"#.into())));
            assert_eq!(&line[scan.arguments.unwrap()], arguments);
        }
    }
}
