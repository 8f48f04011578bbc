//! Changing the text of a draft's files.

use std::borrow::Cow;

use super::Draft;
use crate::refusal::{PathProblem, Refusal};
use crate::text::splice::Splice;
use crate::workspace::{Document, Place};

impl Draft<'_> {
    /// Opens an existing text file, as the draft has it so far.
    pub fn open(&mut self, path: &str, encoding: Option<&str>) -> Result<Document, Refusal> {
        let (decoding, found) = (self.workspace.decoding(encoding)?, self.resolve(path, true)?);
        let index = self.existing(&found)?;
        let (file, decoding) = (&self.changes.files[index], decoding.of(&[path, found.place.name()]));
        if !file.is_whole() {
            return Err(found.refuse(PathProblem::TooLarge { cap: self.workspace.max_file_bytes }));
        }
        Document::new(index, found.place.shown(), file.bytes(), decoding, &mut self.states[index].is_utf8)
            .map_err(|problem| found.refuse(problem))
    }

    /// As the model sees it: valid UTF-8, with any BOM.
    pub fn text<'a>(&'a self, document: &'a Document) -> &'a [u8] {
        document.text(self.bytes(document))
    }

    /// The text that a model would see of a file that may not be fit to edit.
    pub fn shown<'a>(&self, place: &Place, bytes: &'a [u8], encoding: Option<&str>) -> Result<Cow<'a, [u8]>, Refusal> {
        Ok(self.workspace.decoding(encoding)?.of(&[place.name()]).shown(bytes))
    }

    /// The document's bytes after splices of its text, for [`Draft::set`].
    pub fn spliced<'a>(
        &self,
        document: &Document,
        splices: impl IntoIterator<Item = Splice<'a>>,
    ) -> Result<Vec<u8>, Refusal> {
        let content = document.spliced(self.bytes(document), splices, self.workspace.max_file_bytes);
        content.map_err(|problem| Refusal::about(&document.path, problem))
    }

    /// The document's bytes with a whole new text, for [`Draft::set`].
    pub fn replaced(&self, document: &Document, text: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        document.replaced(self.bytes(document), text).map_err(|problem| Refusal::about(&document.path, problem))
    }

    pub fn set(&mut self, document: Document, content: Vec<u8>) -> Result<(), Refusal> {
        self.store(document.index, &document.path, content)
    }

    fn bytes(&self, document: &Document) -> &[u8] {
        self.changes.files[document.index].bytes()
    }
}
