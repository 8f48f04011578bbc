//! The few short texts of which every match of a pattern holds one.

use regex_syntax::hir::{Class, Hir, HirKind};

/// No needle is longer.
pub const MOST_BYTES: usize = 32;
/// The Kelvin sign and the long s, which match `k` and `s` in any case.
pub const STRAYS: [(&str, u8); 2] = [("\u{212A}", b'k'), ("\u{17F}", b's')];

const MOST_NEEDLES: usize = 64;
/// How many needles may come of spelling out classes.
const MOST_SPELLINGS: usize = 16;

type Texts = Vec<Vec<u8>>;

/// Every match holds one of `texts`. If `any_case` is set, it may hold one of the [`STRAYS`] for its letter.
pub struct Needles {
    /// None holds a line ending.
    pub texts: Texts,
    /// The case of ASCII letters does not count.
    pub any_case: bool,
}

/// What is known of the matches of part of a pattern.
enum Known {
    /// Each is one of these.
    All(Texts),
    /// Each holds one of these.
    Holds(Texts),
}

impl Needles {
    pub fn of(pattern: &Hir) -> Needles {
        let mut any_case = false;
        let texts = held(know(pattern, &mut any_case));
        Needles { texts, any_case }
    }

    /// 0 if nothing is known.
    pub fn shortest(&self) -> usize {
        shortest(&self.texts)
    }
}

fn know(pattern: &Hir, any_case: &mut bool) -> Known {
    let nothing = || Known::Holds(vec![Vec::new()]);
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => Known::All(vec![Vec::new()]),
        HirKind::Literal(literal) => Known::All(vec![literal.0.to_vec()]),
        HirKind::Class(class) => spell(class, any_case).map_or_else(nothing, Known::All),
        HirKind::Capture(group) => know(&group.sub, any_case),
        HirKind::Repetition(repeated) if repeated.min == 0 => nothing(),
        HirKind::Repetition(repeated) => Known::Holds(held(know(&repeated.sub, any_case))),
        HirKind::Concat(parts) => sequence(parts.iter().map(|part| know(part, any_case))),
        HirKind::Alternation(branches) => {
            let branches: Vec<Known> = branches.iter().map(|branch| know(branch, any_case)).collect();
            let is_exact = branches.iter().all(|branch| matches!(branch, Known::All(_)));
            let texts: Texts =
                branches.into_iter().flat_map(|(Known::All(texts) | Known::Holds(texts))| texts).collect();
            match texts.len() {
                1..=MOST_NEEDLES if is_exact => Known::All(texts),
                1..=MOST_NEEDLES => Known::Holds(texts),
                _ => nothing(),
            }
        }
    }
}

/// Joins exact parts into runs, and keeps the most telling run or part.
fn sequence(parts: impl Iterator<Item = Known>) -> Known {
    let (mut run, mut best): (Texts, Option<Texts>) = (vec![Vec::new()], None);
    let better = |best: Option<Texts>, other: Texts| {
        let worth = |texts: &Texts| (shortest(texts).min(12), MOST_NEEDLES - texts.len(), shortest(texts));
        best.into_iter().chain([held(Known::Holds(other))]).max_by_key(worth)
    };
    for part in parts {
        match part {
            Known::All(next) if can_join(&run, &next) => {
                run = run.iter().flat_map(|start| next.iter().map(move |end| [&start[..], end].concat())).collect();
            }
            Known::All(next) => best = better(best, std::mem::replace(&mut run, next)),
            Known::Holds(texts) => best = better(better(best, std::mem::replace(&mut run, vec![Vec::new()])), texts),
        }
    }
    match best {
        None => Known::All(run),
        best => Known::Holds(better(best, run).unwrap_or_default()),
    }
}

fn can_join(run: &Texts, next: &Texts) -> bool {
    let is_few = run.len() == 1 || next.len() == 1 || run.len() * next.len() <= MOST_SPELLINGS;
    is_few && run.iter().all(|text| text.len() < 2 * MOST_BYTES)
}

/// The characters of a small class, with the two cases of an ASCII letter as one.
fn spell(class: &Class, any_case: &mut bool) -> Option<Texts> {
    const MOST: usize = 4;
    let mut texts: Texts = match class {
        Class::Unicode(class) => class
            .iter()
            .flat_map(|range| range.start()..=range.end())
            .take(MOST + 1)
            .map(|c| c.to_string().into())
            .collect(),
        Class::Bytes(class) => {
            class.iter().flat_map(|range| range.start()..=range.end()).map(|byte| vec![byte]).collect()
        }
    };
    if !(1..=MOST).contains(&texts.len()) {
        return None;
    }
    let all = texts.clone();
    let has_lower = |text: &Vec<u8>| text[0].is_ascii_uppercase() && all.contains(&text.to_ascii_lowercase());
    let is_stray =
        |text: &Vec<u8>| STRAYS.iter().any(|(stray, letter)| stray.as_bytes() == text && all.contains(&vec![*letter]));
    if all.iter().any(has_lower) {
        *any_case = true;
        texts.retain(|text| !has_lower(text) && !is_stray(text));
    }
    Some(texts)
}

/// The start of the longest line of each text.
fn held((Known::All(texts) | Known::Holds(texts)): Known) -> Texts {
    let cut = |text: Vec<u8>| {
        let line = text.split(|byte| b"\r\n".contains(byte)).max_by_key(|line| line.len()).unwrap_or_default();
        line[..line.len().min(MOST_BYTES)].to_vec()
    };
    texts.into_iter().map(cut).collect()
}

fn shortest(texts: &Texts) -> usize {
    texts.iter().map(Vec::len).min().unwrap_or(0)
}
