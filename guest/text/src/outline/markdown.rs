//! Markdown's headings. A section lasts until the next heading of its level or above.

use super::Span;

pub fn spans(text: &[u8]) -> Vec<Span> {
    let (mut spans, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
    let mut close = |open: &mut Vec<(usize, usize)>, level: usize, end: usize| {
        while let Some((_, first)) = open.pop_if(|(other, _)| *other >= level) {
            spans.push(Span { first, name: first, last: end - 1 });
        }
    };
    // The marks that opened a block of code or the front matter, and where a paragraph began.
    let (mut fence, mut paragraph): (Option<&[u8]>, _) = (None, None);
    let mut end = 0;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let (start, content) = (end, line.trim_ascii());
        end += line.len();
        let (marks, rest) = content.split_at(content.iter().take_while(|&&byte| byte == content[0]).count());
        let is_indented = line.starts_with(b"    ") || line.starts_with(b"\t");
        let above = paragraph.take();
        let (level, first) = match (fence, marks, above) {
            (Some(opening), ..) => {
                fence = fence.filter(|_| !marks.starts_with(opening) || !rest.is_empty());
                continue;
            }
            (_, [b'`', _, _, ..] | [b'~', _, _, ..], _) if !rest.contains(&b'`') => {
                fence = Some(marks);
                continue;
            }
            (_, b"---", _) if start == 0 => {
                fence = Some(marks);
                continue;
            }
            (_, [], _) => continue,
            (_, [b'#', ..], _) if !is_indented && marks.len() <= 6 && matches!(rest, [b' ' | b'\t', ..]) => {
                (marks.len(), start)
            }
            (_, [mark @ (b'=' | b'-'), _, ..], Some(first)) if !is_indented && rest.is_empty() => {
                (if *mark == b'=' { 1 } else { 2 }, first)
            }
            _ => {
                paragraph = above.or((!is_indented && !b"-*+>|<".contains(&marks[0])).then_some(start));
                continue;
            }
        };
        close(&mut open, level, first);
        open.push((level, first));
    }
    close(&mut open, 0, text.len());
    spans
}
