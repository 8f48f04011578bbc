//! Any bytes as an image, a page of lines, source, JSON, a `.env` file or a notebook.
//! Nothing panics, and a notebook stays one.

#![no_main]

use drawknife_text::labels::Labels;
use drawknife_text::lines::Numbering;
use drawknife_text::notebook::Notebook;
use drawknife_text::outline::{self, Language};
use drawknife_text::page::{self, Window};
use drawknife_text::{dotenv, excerpt, flat_json, image, splice};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [column, budget, bytes @ ..] = input else { return };
    if image::mime_type(bytes).is_some() {
        let _ = image::check(bytes);
    }
    assert!(excerpt(bytes, usize::from(*column), 20).chars().count() <= 22);

    let window = Window { first: 1, last: 9, column: u64::from(column % 16) + 1, budget: usize::from(*budget) + 16 };
    let labels = Labels::new(Numbering::Plain("|"), 1, 9, || Ok(bytes)).unwrap();
    if let Ok(page) = page::page(&mut &*bytes, &window, &labels).unwrap() {
        assert!(page.text.len() <= window.budget);
        assert!(str::from_utf8(bytes).is_err() || page.invalid_line.is_none());
    }

    let name = ["a.c", "a.cs", "a.go", "a.java", "a.js", "a.md", "a.py", "a.rb", "a.rs"][usize::from(*budget) % 9];
    assert!(outline::entries(Language::of(name).unwrap(), bytes).iter().all(|entry| !entry.lines.is_empty()));
    if let Some(value) = str::from_utf8(bytes).ok().and_then(flat_json::parse) {
        assert_eq!(value, serde_json::from_slice::<serde_json::Value>(bytes).unwrap());
    }
    let hidden = dotenv::hide(bytes);
    assert!(hidden.restore(&hidden.text).is_none_or(|restored| restored == bytes));

    if let Ok(notebook) = Notebook::parse(bytes) {
        let cells = notebook.ids().count();
        let changes = (0..cells).flat_map(|cell| [notebook.delete(cell), notebook.replace(cell, "code", "a\nb")]);
        for change in changes.chain((0..=cells).map(|index| notebook.insert(index, Some("n"), "markdown", ""))) {
            assert!(Notebook::parse(&splice::apply(bytes, [change], usize::MAX).unwrap()).is_ok());
        }
    }
});
