//! Each function against a plain way to the same answer, on seeded texts made to collide.

use std::io::BufReader;

use drawknife_text::labels::Labels;
use drawknife_text::lines::Numbering;
use drawknife_text::matching::{self, Replacement};
use drawknife_text::page::{self, Window};
use drawknife_text::patch::{Change, Hunk};
use drawknife_text::series::Series;
use drawknife_text::splice::{self, LineEdit};
use drawknife_text::{common_prefix, dotenv, flat_json, hunks};
use fastrand::Rng;

const PIECES: [&str; 12] = ["a", "b", "ab", " ", "é", "🧭", "_", "\n", "\n", "\r\n", "\r", "\u{FEFF}"];

fn seeds(count: u64, test: impl Fn(&mut Rng)) {
    for seed in 0..count {
        println!("seed {seed}");
        test(&mut Rng::with_seed(seed));
    }
}

fn pieces(rng: &mut Rng, count: usize) -> String {
    let piece = |rng: &mut Rng| {
        if rng.u8(..6) == 0 { rng.u32(..500).to_string() } else { PIECES[rng.usize(..PIECES.len())].into() }
    };
    (0..count).map(|_| piece(rng)).collect()
}

/// A part of `text` that is not empty.
fn part(rng: &mut Rng, text: &str, longest: usize) -> String {
    let start = text.floor_char_boundary(rng.usize(..text.len()));
    text[start..].chars().take(rng.usize(1..=longest)).collect()
}

fn shown(text: &str) -> String {
    text.strip_prefix('\u{FEFF}').unwrap_or(text).replace("\r\n", "\n")
}

fn replace(text: &[u8], request: Replacement) -> Option<(Vec<u8>, u64)> {
    let matches = matching::find(text, request).ok()?;
    Some((splice::apply(text, matches.splices(), usize::MAX).unwrap(), matches.inside_words()))
}

#[test]
fn a_replacement_needs_one_match_and_changes_only_that() {
    seeds(3000, |rng| {
        let file = format!("x{}", pieces(rng, 30).replace("\r\n", "\n").replace('\r', ""));
        let (old, new) = (part(rng, &file, 6), pieces(rng, 3).replace('\r', ""));
        let count = (0..file.len()).filter(|&at| file.as_bytes()[at..].starts_with(old.as_bytes())).count();
        let (all, ending) = (rng.bool(), if rng.bool() && file.contains('\n') { "\r\n" } else { "\n" });
        let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', ending)).into_bytes();
        let expected = (all || count == 1).then(|| saved(&file.replace(&old, &new)));
        let result = replace(&saved(&file), Replacement { old: &old, new: &new, all, whole_word: false });
        assert_eq!(result.map(|(text, _)| text), expected, "{old:?} by {new:?} in {file:?}");
    });
}

#[test]
fn a_series_gives_what_its_replacements_give_in_turn() {
    seeds(60, |rng| {
        let original = pieces(rng, 6000);
        let (mut text, mut steps) = (original.clone(), Vec::new());
        for _ in 0..60 {
            let source = if rng.bool() { shown(&text) } else { text.clone() };
            let (longest, length) = ([3, 30, 30, 300][rng.usize(..4)], [0, 3, 10, 900][rng.usize(..4)]);
            let (old, all) = (part(rng, &source, longest), length < 900 && rng.u8(..4) == 0);
            let (new, whole_word) = (pieces(rng, length), rng.u8(..4) == 0);
            let result = replace(text.as_bytes(), Replacement { old: &old, new: &new, all, whole_word });
            if let Some((changed, _)) = &result {
                text = String::from_utf8(changed.clone()).unwrap();
            }
            steps.push((old, new, all, whole_word, result));
        }
        assert!(steps.iter().filter(|step| step.4.is_some()).count() > 10);
        let mut series = Series::new(original.as_bytes(), steps.iter().map(|step| &*step.0), 1 << 30);
        for (old, new, all, whole_word, expected) in &steps {
            let replaced = series.replace(Replacement { old, new, all: *all, whole_word: *whole_word });
            assert!(replaced.ok().map(|replaced| (series.text(), replaced.inside_words)) == *expected, "at {old:?}");
        }
    });
}

#[test]
fn pages_and_columns_show_every_character_once() {
    seeds(150, |rng| {
        let line = |rng: &mut Rng| {
            let length = [0, 5, 40, 1400, 9000][rng.usize(..5)];
            pieces(rng, length).replace('\n', "") + "x"
        };
        let lines: Vec<_> = (0..rng.usize(1..12)).map(|_| line(rng)).collect();
        let ending = if rng.bool() { "\r\n" } else { "\n" };
        let file = lines.join(ending) + if rng.bool() { ending } else { "" };
        let (budget, buffer) = ([600, 5000, 30_000][rng.usize(..3)], rng.usize(1..5000));
        let read = |first: usize, last: usize, column: u64| {
            let mut source = BufReader::with_capacity(buffer, file.as_bytes());
            page::skip_lines(&mut source, first as u64 - 1).unwrap();
            let window = Window { first: first as u64, last: last as u64, column, budget };
            let labels = Labels::new(Numbering::None, window.first, window.last, || Ok(&b""[..])).unwrap();
            let page = page::page(&mut source, &window, &labels).unwrap().ok().unwrap();
            assert!(page.text.len() <= budget && page.invalid_line.is_none());
            page
        };
        let mut seen: Vec<String> = Vec::new();
        while seen.len() < lines.len() {
            let page = read(seen.len() + 1, lines.len(), 1);
            assert_eq!(page.more, page.cut_at.is_some() || (page.last as usize) < lines.len());
            for shown in page.text.split('\n') {
                let (start, mark) = shown.split_once("… [").unzip();
                let (mut whole, mut column) = (start.unwrap_or(shown).to_owned(), page.cut_at.or(mark.map(|_| 2001)));
                while let Some(from) = column {
                    let rest = read(seen.len() + 1, seen.len() + 1, from);
                    (whole, column) = (whole + &rest.text, rest.cut_at);
                }
                seen.push(whole);
            }
        }
        assert!(seen == lines);
    });
}

#[test]
fn line_edits_keep_the_endings_and_the_lack_of_a_final_one() {
    seeds(3000, |rng| {
        let words = |rng: &mut Rng, most: usize| {
            (0..rng.usize(..=most)).map(|_| ["a", "b", "é"][rng.usize(..3)]).collect::<Vec<_>>()
        };
        let (lines, ending, is_ended) =
            ([vec!["x", "y"], words(rng, 5)].concat(), ["\n", "\r\n"][rng.usize(..2)], rng.bool());
        let saved = |lines: &[&str]| lines.join(ending) + if is_ended && !lines.is_empty() { ending } else { "" };
        let (mut edits, mut expected, mut at) = (Vec::new(), Vec::new(), 0);
        for _ in 0..3 {
            let start = rng.usize(at..=lines.len());
            let edit = LineEdit { range: start..rng.usize(start..=lines.len()), lines: words(rng, 2) };
            expected.extend([&lines[at..start], &edit.lines].concat());
            at = edit.range.end;
            edits.push(edit);
        }
        expected.extend(&lines[at..]);
        let file = saved(&lines);
        let result = splice::apply(file.as_bytes(), splice::by_lines(file.as_bytes(), &edits), usize::MAX).unwrap();
        assert_eq!(String::from_utf8(result).unwrap(), saved(&expected), "{edits:?} in {file:?}");
    });
}

#[test]
fn each_hunk_of_a_long_patch_must_be_unique_in_the_rest() {
    let outcomes = std::cell::Cell::new([0; 2]);
    seeds(300, |rng| {
        let lines: Vec<_> = (0..400).map(|_| rng.u8(..12).to_string()).collect();
        let runs: Vec<_> = (0..20).map(|hunk| &lines[hunk * 20..][..rng.usize(3..7)]).collect();
        let removals = runs.iter().map(|run| run.iter().map(|line| (Change::Remove, line.as_str())).collect());
        let patch: Vec<_> = removals.map(|lines| Hunk { lines, ..Hunk::default() }).collect();
        let mut from = 0;
        let first_ambiguous = runs.iter().enumerate().position(|(hunk, run)| {
            let rest = &lines[std::mem::replace(&mut from, hunk * 20 + run.len())..];
            rest.windows(run.len()).filter(|window| window == run).count() > 1
        });
        let placed = hunks::place(lines.join("\n").as_bytes(), &patch);
        assert_eq!(placed.err().map(|misplaced| misplaced.hunk - 1), first_ambiguous);
        let mut counts = outcomes.get();
        counts[usize::from(first_ambiguous.is_some())] += 1;
        outcomes.set(counts);
    });
    assert!(outcomes.get().iter().all(|&count| count > 30), "{outcomes:?}");
}

#[test]
fn no_edit_of_a_hidden_text_shows_or_loses_a_secret() {
    const LINES: [&str; 7] = [
        "A=1",
        "A_TOKEN=ssh!",
        "# B_KEY = 'ssh!'",
        "",
        "C_SECRET=\"ssh!\nssh!\"",
        "U=http://u:ssh!@h",
        "# it's a note",
    ];
    seeds(3000, |rng| {
        let file = (0..5).map(|_| format!("{}\n", LINES[rng.usize(..LINES.len())])).collect::<String>();
        let hidden = dotenv::hide(file.as_bytes());
        let text = String::from_utf8(hidden.text.clone()).unwrap();
        assert!(!text.contains("ssh!") && text.lines().count() == file.lines().count(), "{text}");
        assert_eq!(hidden.restore(text.as_bytes()).unwrap(), file.as_bytes());
        let edited = text.replacen(&part(rng, &text, 12), ["", "x", "\n", "\"", "\nD_KEY=\""][rng.usize(..5)], 1);
        if let Some(saved) = hidden.restore(edited.as_bytes()) {
            assert_eq!(String::from_utf8_lossy(&saved).matches("ssh!").count(), file.matches("ssh!").count());
            assert!(!String::from_utf8(dotenv::hide(&saved).text).unwrap().contains("ssh!"), "{edited}");
        }
    });
}

#[test]
fn a_common_prefix_ends_at_the_first_difference() {
    let text: Vec<u8> = (0..400).map(|at| at as u8).collect();
    for at in 0..text.len() {
        let mut other = text.clone();
        other[at] ^= 1;
        assert_eq!((common_prefix(&text, &other), common_prefix(&text, &text[..at])), (at, at));
    }
}

#[test]
fn flat_json_agrees_with_serde_json() {
    const PLAIN: [&str; 7] = ["a", "é", "🧭", "\x7f", "}", ",", "a stretch of nearly one window"];
    const ESCAPES: [&str; 11] =
        [r"\n", r"\t", r"\r", r"\b", r"\f", r"\/", r"\\", r#"\""#, r"\u00E9", r"\u0000", r"\ud83e\udded"];
    const DAMAGE: [&str; 14] =
        ["", "\"", "\\", "\n", "\x1f", "\u{a0}", " ", ",", "}", "[", ":", "+", r"\ud83e", r"\udded"];
    seeds(20_000, |rng| {
        let string = |rng: &mut Rng| {
            let text: String =
                (0..rng.usize(..12)).map(|_| *rng.choice(&[&PLAIN[..], &ESCAPES].concat()).unwrap()).collect();
            format!("\"{text}\"")
        };
        let member = |rng: &mut Rng| {
            let value =
                if rng.bool() { string(rng) } else { rng.choice(["null", "true ", "-1.5e3", "7"]).unwrap().into() };
            format!("{}{}{value}", string(rng), rng.choice([":", " :\t"]).unwrap())
        };
        let mut json = format!("{{{} }}\r\n", (0..rng.usize(1..4)).map(|_| member(rng)).collect::<Vec<_>>().join(", "));
        assert_eq!(flat_json::parse(&json), Some(json.parse().unwrap()), "{json}");

        let at = json.floor_char_boundary(rng.usize(..json.len()));
        json.replace_range(at..json.ceil_char_boundary(at + rng.usize(..2)), rng.choice(DAMAGE).unwrap());
        assert!(flat_json::parse(&json).is_none_or(|value| Some(value) == json.parse().ok()), "{json}");
    });
}
