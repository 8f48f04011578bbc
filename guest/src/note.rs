//! What a reply must tell beside its result, whatever the tool and the dialect. `words` has the text.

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
}
