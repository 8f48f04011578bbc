//! `grep` finds the lines that the regex crate finds, one line at a time, whatever shortcuts it takes.

use drawknife_tests::{Scratch, ok};
use fastrand::Rng;
use regex::bytes::RegexBuilder;
use serde_json::json;

use crate::Api;

const PIECES: [&str; 14] =
    ["kis", "KIS", "\u{212A}iſ", "abc", "Abc", "ab", "c", "é", "É", "жук", "ЖУК", "12", " ", "_"];

fn pattern(rng: &mut Rng, depth: u8) -> String {
    let part = |rng: &mut Rng| match rng.u8(..if depth == 0 { 12 } else { 16 }) {
        0..8 => rng.choice(PIECES).unwrap().to_owned(),
        8..12 => rng
            .choice([r"\b", r"\B", "^", "$", r"\A", r"\z", ".", r"\s", r"\d", "[aA]", "[bc]", "[^a]"])
            .unwrap()
            .into(),
        12 => format!("(?i:{})", pattern(rng, depth - 1)),
        13 => format!("({}){}", pattern(rng, depth - 1), rng.choice(["?", "*", "+", "{2}"]).unwrap()),
        _ => format!("(?:{}|{})", pattern(rng, depth - 1), pattern(rng, depth - 1)),
    };
    (0..rng.usize(1..4)).map(|_| part(rng)).collect()
}

#[test]
fn grep_finds_the_lines_that_match() {
    let rng = &mut Rng::with_seed(1);
    let lines: Vec<String> =
        (0..400).map(|_| (0..rng.usize(..9)).map(|_| rng.choice(PIECES).unwrap()).collect()).collect();
    let text: String = lines.iter().flat_map(|line| [line, rng.choice(["\n", "\r\n"]).unwrap()]).collect();
    let scratch = Scratch::new(json!({"f": text}));
    let api = Api::open(&scratch, |_| {});
    for _ in 0..1000 {
        let (pattern, ignore_case) = (pattern(rng, 2), rng.u8(..4) == 0);
        let regex = RegexBuilder::new(&pattern).case_insensitive(ignore_case).build().unwrap();
        let matching = (1..).zip(&lines).filter(|(_, line)| regex.is_match(line.as_bytes()));
        let expected: Vec<String> = matching.map(|(number, line)| format!("f:{number}:{line}")).collect();
        let reply = ok(api.call("grep", json!({"pattern": pattern, "ignore_case": ignore_case, "limit": 1000})));
        let found: Vec<&str> = reply.lines().filter(|line| !line.starts_with('[')).collect();
        assert_eq!(found, expected, "{pattern}, in any case: {ignore_case}");
    }
}
