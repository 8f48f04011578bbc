//! The words around what `read` shows.

use base64::Engine;

use crate::protocol::{Image, Names, Reply};
use crate::text::page::Page;
use crate::tools::read::{Content, Extent, Shown};

pub fn shown(Shown { path, content }: Shown, names: &Names) -> Reply {
    match content {
        Content::Empty => format!("[{path} is empty]").into(),
        Content::Lines { page, first, extent } => lines(page, first, extent, names).into(),
        Content::Image { mime_type, bytes, width, height } => Reply {
            image: Some(Image {
                mime_type: mime_type.into(),
                data: base64::engine::general_purpose::STANDARD.encode(bytes),
            }),
            ..format!("[{path}: {mime_type}, {width}x{height} pixels]").into()
        },
    }
}

fn lines(page: Page, first: u64, extent: Extent, names: &Names) -> String {
    let Page { mut text, last, .. } = page;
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
