//! The words around what `read` shows.

use base64::Engine;

use crate::protocol::{Image, Names, Reply};
use crate::text::image::{Flaw, MOST_BYTES_TO_SCALE, MOST_PIXELS_TO_SCALE, MOST_SIDE};
use crate::text::outline::Outline;
use crate::text::page::Page;
use crate::text::plural;
use crate::tools::read::{Content, Extent, Lines, Picture, Shown};

pub fn shown(Shown { path, content }: Shown, names: &Names) -> Reply {
    match content {
        Content::Empty => format!("[{path} is empty]").into(),
        Content::Lines(shown) => lines(shown, "", names).into(),
        Content::Outline(found) => outline(found, names).into(),
        Content::NoOutline(shown) => {
            lines(shown, "\n[there is no outline to give, so these are the lines]", names).into()
        }
        Content::Opening(top, rest) => lines(
            top,
            &format!(
                "\n[the file is long; this is an outline of the rest, by first and last line]\n{}",
                outline(rest, names)
            ),
            names,
        )
        .into(),
        Content::Image(picture) => image(&path, picture),
    }
}

fn image(path: &str, Picture { mime_type, bytes, size: (width, height), original }: Picture) -> Reply {
    let scaled = match original {
        Some(original) if original == (width, height) => ", compressed to be sent".into(),
        Some((width, height)) => format!(", scaled down from {width}x{height}"),
        None => String::new(),
    };
    Reply {
        image: Some(Image {
            mime_type: mime_type.into(),
            data: base64::engine::general_purpose::STANDARD.encode(bytes),
        }),
        ..format!("[{path}: {mime_type}, {width}x{height} pixels{scaled}]").into()
    }
}

fn outline(Outline { text, left_out }: Outline, names: &Names) -> String {
    if left_out == 0 {
        return text;
    }
    let advice = names.first(&["; <outline>=true with <offset> and <limit> gives those of a part"]);
    format!("{text}\n[left out, as the deepest or shortest: {}{advice}]", plural(left_out, "definition"))
}

/// `between` goes before the notes.
fn lines(Lines { page, first, extent }: Lines, between: &str, names: &Names) -> String {
    let Page { mut text, last, .. } = page;
    text += between;
    let extent = match extent {
        Extent::Lines(lines) => lines.to_string(),
        Extent::Bytes(bytes) => format!("a file of {bytes} bytes"),
    };
    let from = |line: u64| names.first(&[&format!("<offset>={line}"), &format!("<range>=[{line}, -1]")]);
    if let Some(line) = page.invalid_line {
        let advice = names.first(&["; give its <encoding>, such as windows-1252, gbk or shift_jis"]);
        text += &format!("\n[line {line} is not valid UTF-8; bytes that cannot be decoded show as U+FFFD{advice}]");
    }
    if let Some(column) = page.cut_at {
        let resume = names.first(&[&format!("continue with {}, <column>={column}", from(first))]);
        text += &format!("\n[line {first} of {extent} is cut at the output limit; {resume}]");
    } else if page.more {
        text += &format!("\n[lines {first}-{last} of {extent}; continue with {}]", from(last + 1));
    } else if text.trim().is_empty() {
        // Without line numbers, blank lines would look like no reply.
        text += &format!("\n[lines {first}-{last} of {extent} are blank]");
    }
    text
}

pub fn pdf(path: &str, names: &Names) -> String {
    let dot = if path.starts_with('-') { "./" } else { "" };
    let command = format!("pdftotext -layout '{dot}{}' -", path.replace('\'', "'\\''"));
    format!(
        "{path} is a PDF, which cannot be shown as text; `{command}`{} prints its text",
        names.first(&[" in <bash>"])
    )
}

pub fn unfit_image(path: &str, flaw: &Flaw) -> String {
    match flaw {
        Flaw::TooLargeToScale => format!(
            "{path} is an image of over {MOST_PIXELS_TO_SCALE} pixels or {MOST_BYTES_TO_SCALE} bytes, which is too \
             large to scale down; make a smaller copy"
        ),
        Flaw::NotScaled { width, height } => format!(
            "{path} is an image of {width}x{height} pixels that could not be scaled down, and models take at most \
             {MOST_SIDE} a side and 5 MB as base64; make a smaller copy"
        ),
        Flaw::Damaged => format!("{path} is an image that is cut short or damaged; make or fetch it again"),
    }
}
