//! Hides the secret values of a `.env` file, and puts them back after an edit.

use super::secret::is_secret;

const MARK: &[u8] = b"[hidden]";

/// Whether the last name of a path is `.env` or `.env.*`, and not that of a sample.
pub fn is_named(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let rest = name.split_at_checked(4).filter(|(start, _)| start.eq_ignore_ascii_case(".env")).map(|(_, rest)| rest);
    let is_sample = |rest: &str| rest.split('.').any(|part| matches!(part, "example" | "sample" | "template"));
    rest.is_some_and(|rest| rest.is_empty() || (rest.starts_with('.') && !is_sample(rest)))
}

pub struct Hidden {
    /// It has the lines of the real text, so a value of several lines shows as several marks.
    pub text: Vec<u8>,
    /// Each line that ends in a mark, as it is shown and as it is, without its ending.
    lines: Vec<(Vec<u8>, Vec<u8>)>,
}

/// What ends a secret that has run past its first line.
#[derive(Clone, Copy)]
enum Closing {
    Quote(u8),
    Pem,
}

pub fn hide(text: &[u8]) -> Hidden {
    let (bom, body) = text.split_at(super::start(text));
    let (mut hidden, mut open) = (Hidden { text: bom.to_vec(), lines: Vec::new() }, None);
    for (line, ending) in lines(body) {
        let from = match open {
            Some(closing) => {
                open = open.filter(|_| !closes(line, closing));
                Some(0)
            }
            None => secret_start(line).inspect(|&from| open = opens(&line[from..])),
        };
        let shown = from.map_or_else(|| line.to_vec(), |from| [&line[..from], MARK].concat());
        hidden.text.extend_from_slice(&shown);
        hidden.text.extend_from_slice(ending);
        hidden.lines.extend(from.map(|_| (shown, line.to_vec())));
    }
    hidden
}

impl Hidden {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The real text for an edit of the shown one. Absent unless every secret is still there, and still hidden.
    pub fn restore(&self, edited: &[u8]) -> Option<Vec<u8>> {
        let (bom, body) = edited.split_at(super::start(edited));
        let (mut text, mut secrets) = (bom.to_vec(), self.lines.iter().peekable());
        for (line, ending) in lines(body) {
            match secrets.next_if(|(shown, _)| shown == line) {
                Some((_, real)) => text.extend([real, ending].concat()),
                // A copied mark would be stored in place of the value that it stands for.
                None if line.ends_with(MARK) && lines(&self.text).all(|(old, _)| old != line) => {
                    return None;
                }
                None => text.extend([line, ending].concat()),
            }
        }
        let mut now = hide(&text).lines.into_iter();
        (secrets.next().is_none() && self.lines.iter().all(|secret| now.any(|line| line == *secret))).then_some(text)
    }
}

/// Each line and its ending. Programs that load these files end a line at a lone CR too.
fn lines(mut text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len()));
        let ending;
        (ending, text) = rest.split_at(if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) });
        (line.len() + ending.len() > 0).then_some((line, ending))
    })
}

/// Where the secret of a line begins. One that is commented out is a secret still.
fn secret_start(line: &[u8]) -> Option<usize> {
    let lossy = String::from_utf8_lossy;
    let bare = line.iter().position(|byte| !b" \t#".contains(byte)).map(|start| &line[start..])?;
    let bare = bare.strip_prefix(b"export ").map_or(bare, <[u8]>::trim_ascii_start);
    let (name, rest) =
        bare.split_at(bare.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte)).count());
    // In a comment, `token: see the wiki` is prose.
    let is_comment = line.trim_ascii_start().starts_with(b"#");
    let value = match rest.trim_ascii_start() {
        [b'=', value @ ..] => value.trim_ascii_start(),
        [b':', b' ', value @ ..] if !is_comment => value.trim_ascii_start(),
        _ => return is_secret("", &lossy(bare)).then_some(line.len() - bare.len()),
    };
    let unquoted = lossy(value.trim_ascii_end());
    let is_empty = matches!(&*unquoted, "" | "\"\"" | "''");
    (!is_empty && is_secret(&lossy(name), unquoted.trim_matches(['"', '\'']))).then_some(line.len() - value.len())
}

fn opens(value: &[u8]) -> Option<Closing> {
    let (closing, rest) = match value {
        [quote @ (b'"' | b'\'' | b'`'), rest @ ..] => (Closing::Quote(*quote), rest),
        _ => (Closing::Pem, value.strip_prefix(b"-----BEGIN")?),
    };
    (!closes(rest, closing)).then_some(closing)
}

fn closes(line: &[u8], closing: Closing) -> bool {
    let Closing::Quote(quote) = closing else { return memchr::memmem::find(line, b"-----END").is_some() };
    let mut is_escaped = false;
    line.iter().any(|&byte| {
        let closes = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && quote == b'"' && !is_escaped;
        closes
    })
}
