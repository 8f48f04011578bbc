//! Knows a line that stands for text which a model left out.

use memchr::memmem;

const COMMENTS: [&str; 13] = ["#", "//", "/*", "*", "<!--", "--", ";", "%", "{/*", "{#", "(*", "\"\"\"", "'''"];
/// With an ellipsis, any of these will do.
const HINTS: [&str; 18] = [
    "rest",
    "remaining",
    "remainder",
    "unchanged",
    "same",
    "existing",
    "omitted",
    "previous",
    "original",
    "other",
    "others",
    "more",
    "truncated",
    "before",
    "code",
    "etc",
    "keep",
    "snip",
];
/// Without one, a comment must name what was left out and say that it was.
const SUBJECTS: [&str; 9] =
    ["rest of", "remaining", "remainder", "existing", "other ", "previous", "original", "everything else", "code "];
const FATES: [&str; 9] =
    ["unchanged", "the same", "omitted", "as before", "as is", "here", "not shown", "for brevity", "untouched"];

/// The first line of `content` that stands for left-out text, and that `old` does not hold itself.
pub fn find<'a>(content: &'a str, old: &[u8]) -> Option<&'a str> {
    // Each look at the old text is a pass over it.
    let suspects = content.lines().map(str::trim).filter(|line| is_note(line) || is_elision(line)).take(100);
    suspects.into_iter().find(|line| memmem::find(old, line.as_bytes()).is_none())
}

/// One of `read`'s own.
fn is_note(line: &str) -> bool {
    let is_page_note = line.starts_with("[line") && line.contains("continue with");
    line.ends_with(']') && (is_page_note || line.contains(" continues at column="))
}

fn is_elision(line: &str) -> bool {
    let has_ellipsis = line.contains("...") || line.contains('…');
    let is_aside =
        has_ellipsis && line.starts_with(['.', '…', '[', '(', '<']) && line.contains(' ') && !line.contains([',', '=']);
    let is_comment = COMMENTS.iter().any(|mark| line.starts_with(mark));
    if line.len() > 160 || !(is_comment || is_aside) {
        return false;
    }
    let line = line.to_lowercase();
    let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let phrase = format!(" {} ", words.join(" "));
    let has = |phrases: &[&str], end: &str| phrases.iter().any(|one| phrase.contains(&format!(" {one}{end}")));
    let names_the_rest = ["file", "code", "class", "module"]
        .iter()
        .any(|whole| phrase.replace(" the ", " ") == format!(" rest of {whole} "));
    (has_ellipsis && (words.is_empty() || has(&HINTS, " ")))
        || (has(&SUBJECTS, "") && has(&FATES, " "))
        || names_the_rest
}
