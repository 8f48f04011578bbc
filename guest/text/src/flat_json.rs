//! Reads a JSON object of strings and scalars, such as a `write`'s arguments, faster than serde_json does.
//!
//! serde_json copies each stretch between two escapes by itself, and in WebAssembly a copy of unknown length is a
//! call to the host. This copies whole windows instead: a write of 1 MB takes 4.3 ms of CPU, against 5.0.
//! simd-json and sonic-rs are within a seventh of serde_json here.

use serde_json::{Map, Value};
use wide::u8x32;

const WINDOW: usize = 32;
const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];

/// What serde_json would give. Absent if the text is nested or malformed, which is for serde_json to judge.
pub fn parse(text: &str) -> Option<Value> {
    let (mut rest, mut members) = (text, Map::new());
    skip(&mut rest, '{')?;
    loop {
        skip(&mut rest, '"')?;
        let key = string(&mut rest)?;
        skip(&mut rest, ':')?;
        let value = if skip(&mut rest, '"').is_some() { string(&mut rest)?.into() } else { scalar(&mut rest)? };
        members.insert(key, value);
        if skip(&mut rest, ',').is_none() {
            skip(&mut rest, '}')?;
            return rest.trim_start_matches(SPACE).is_empty().then(|| members.into());
        }
    }
}

fn skip(rest: &mut &str, mark: char) -> Option<()> {
    *rest = rest.trim_start_matches(SPACE).strip_prefix(mark)?;
    Some(())
}

fn scalar(rest: &mut &str) -> Option<Value> {
    let token;
    (token, *rest) = rest.split_at(rest.find([',', '}', '[', '{'])?);
    token.parse().ok()
}

/// Takes a string that has been opened, and its closing quote.
fn string(json: &mut &str) -> Option<String> {
    let (mut rest, mut text) = (*json, String::new());
    loop {
        let plain = rest.floor_char_boundary(plain_length(rest.as_bytes()));
        let length = text.len() + plain;
        match rest.get(..WINDOW) {
            Some(window) => text.push_str(window),
            None => text.push_str(&rest[..plain]),
        }
        text.truncate(length);
        rest = &rest[plain..];
        match rest.as_bytes().first()? {
            b'\\' => text.push(escape(&mut rest)?),
            b'"' => break,
            ..b' ' => return None,
            _ => {}
        }
    }
    *json = &rest[1..];
    text.shrink_to_fit();
    Some(text)
}

/// How many of the next window's bytes stand for themselves.
fn plain_length(bytes: &[u8]) -> usize {
    let Some(window) = bytes.first_chunk().copied().map(u8x32::from_array) else {
        return bytes.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count();
    };
    let is = |byte| window.simd_eq(u8x32::splat(byte));
    let is_control = window.min(u8x32::splat(0x1f)).simd_eq(window);
    (is(b'"') | is(b'\\') | is_control).to_bitmask().trailing_zeros() as usize
}

fn escape(rest: &mut &str) -> Option<char> {
    let character = match *rest.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        itself @ (b'"' | b'\\' | b'/') => itself.into(),
        _ => return char::decode_utf16(std::iter::from_fn(|| code_unit(rest))).next()?.ok(),
    };
    *rest = &rest[2..];
    Some(character)
}

fn code_unit(rest: &mut &str) -> Option<u16> {
    let digits;
    (digits, *rest) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
    digits.chars().try_fold(0, |unit, digit| Some(unit << 4 | digit.to_digit(16)? as u16))
}
