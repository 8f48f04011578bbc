//! What a reply must tell beside its result, whatever the tool and the dialect. `words` has the text.

use crate::change::Kept;

/// `path` is as replies show it.
pub enum Note {
    LostCrlf {
        path: String,
    },
    LostBom {
        path: String,
    },
    /// The file's BOM decided how it was written.
    KeptEncoding {
        path: String,
        encoding: &'static str,
    },
    /// So many of the matches that were replaced lay inside longer words.
    InsideWords(u64),
    /// The file has a syntax error, and had none or is new. `lines` are those around it.
    Broken {
        path: String,
        is_new: bool,
        line: usize,
        message: String,
        lines: Vec<(usize, String)>,
    },
    /// The path got a new file, and its hard links kept the old one.
    Unlinked {
        path: String,
    },
    /// What an interrupted save left was cleared. It had no steps to take back.
    Cleared,
    /// An interrupted change was taken back, but for the paths that are `left`.
    TakenBack {
        left: Vec<String>,
    },
    NotRecovered {
        folder: String,
    },
    Kept(Kept),
}
