//! Finds the settings that make git run a program, in the text of a `config` file.

use std::collections::HashSet;
use std::ops::Range;

/// In whichever section, these name a program, or where to find hooks and more settings.
const PROGRAMS: &str = "askpass browser clean cmd command difffilter driver editor external gitproxy helper hookspath \
    httpd packobjectshook pager process program receivepack recentobjectshook smudge templatedir textconv tunnel \
    uploadpack vcs viewer fsmonitor";
/// In these sections, `path` does.
const WITH_PATHS: &str = "browser difftool include includeif man mergetool";

struct Setting {
    /// `section.name` or `section.subsection.name`.
    key: String,
    value: String,
    span: Range<usize>,
}

/// Turns each setting that runs a program into a comment, unless one of the `known` files has it, and puts back
/// what it replaced in `old`. Gives the text and the keys.
pub fn disarm(text: &[u8], old: &[u8], known: &[&[u8]]) -> (Vec<u8>, Vec<String>) {
    let pair = |setting: &Setting| (setting.key.clone(), setting.value.clone());
    let known: HashSet<_> = known.iter().flat_map(|text| parse(text)).map(|setting| pair(&setting)).collect();
    let settings = parse(text);
    let present: HashSet<_> = settings.iter().map(pair).collect();
    let mut lost: Vec<_> = parse(old).into_iter().filter(|setting| !present.contains(&pair(setting))).collect();

    let (mut disarmed, mut keys, mut copied) = (Vec::new(), Vec::new(), 0);
    for setting in settings.into_iter().filter(|setting| setting.runs_a_program() && !known.contains(&pair(setting))) {
        disarmed.extend(&text[copied..setting.span.start]);
        disarmed.extend(b"# taken back: ");
        disarmed.extend(text[setting.span.clone()].iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
        for replaced in lost.extract_if(.., |lost| lost.key == setting.key) {
            disarmed.extend(b"\n\t".iter().chain(&old[replaced.span]));
        }
        copied = setting.span.end;
        keys.push(setting.key);
    }
    disarmed.extend(&text[copied..]);
    (disarmed, keys)
}

impl Setting {
    fn runs_a_program(&self) -> bool {
        let section = self.key.split('.').next().unwrap_or_default();
        let name = self.key.rsplit('.').next().unwrap_or_default();
        let value = self.value.trim();
        let is_among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let is_switch = is_among("true false yes no on off 0 1", &value.to_ascii_lowercase());
        match (section, name) {
            _ if value.is_empty() => false,
            // An alias without `!` can still pass a setting or a program to git.
            ("alias", _) => {
                let passes =
                    |word: &str| word == "-x" || ["--exec", "--ext", "-O", "-pack"].iter().any(|it| word.contains(it));
                value.starts_with(['!', '-'])
                    || value.split(' ').any(passes)
                    || value.contains("foreach")
                    || value.contains("bisect run")
            }
            ("pager", _) | ("core", "fsmonitor" | "pager" | "editor") => !is_switch && value != "cat",
            ("submodule", "update") => value.starts_with('!'),
            // The `ext` transport takes a command for an address.
            ("protocol", "allow") => value != "never" && is_among("protocol.allow protocol.ext.allow", &self.key),
            (_, "smtpserver") => value.starts_with('/'),
            (_, "path") => is_among(WITH_PATHS, section),
            _ => is_among(PROGRAMS, name) || name.ends_with("cmd") || name.ends_with("command"),
        }
    }
}

/// git refuses a file that breaks its grammar, so what is made of such a file does not matter.
fn parse(text: &[u8]) -> Vec<Setting> {
    let (mut settings, mut section, mut at) = (Vec::new(), String::new(), 0);
    while let Some(&byte) = text.get(at) {
        let start = at;
        match byte {
            b'#' | b';' => at = line_end(text, at),
            b'[' => {
                let header = unquote(text, &mut at, b"]");
                let (name, subsection) = header[1..].split_once([' ', '\t', '\r']).unwrap_or((&header[1..], ""));
                section = [&name.to_ascii_lowercase(), subsection.trim()].join(".").trim_end_matches('.').to_owned();
            }
            _ if byte.is_ascii_alphabetic() => {
                let line = unquote(text, &mut at, b"#;");
                let (name, value) = line.split_once('=').unwrap_or((&line, "true"));
                let key = format!("{section}.{}", name.trim().to_ascii_lowercase());
                settings.push(Setting { key, value: value.trim().to_owned(), span: start..at });
            }
            _ => at += 1,
        }
    }
    settings
}

fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
}

/// Reads up to the end of the line, or to one of `ends` outside quotes. A backslash can join lines.
fn unquote(text: &[u8], at: &mut usize, ends: &[u8]) -> String {
    let (mut plain, mut quoted) = (Vec::new(), false);
    loop {
        *at += match text[*at..] {
            [] | [b'\n', ..] => break,
            [byte, ..] if !quoted && ends.contains(&byte) => break,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', byte, ..] => {
                plain.push(if byte == b'n' || byte == b't' { b' ' } else { byte });
                2
            }
            [b'"', ..] => {
                quoted = !quoted;
                1
            }
            [byte, ..] => {
                plain.push(byte);
                1
            }
        };
    }
    String::from_utf8_lossy(&plain).into_owned()
}
