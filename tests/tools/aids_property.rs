//! Misses, outlines and scaling on generated input.

use drawknife_tests::{Scratch, ok};
use fastrand::Rng;
use serde_json::json;

use crate::Api;

/// What the lexers and the aligner treat specially, parted by `·`.
const PIECES: &str = "\n·\n·\n  ·\r\n· ·\t·{·}·(·)·[·]·\"·'·`·\\·/·/*·*/·//·///·#·#if·#else·#[·${·<<A·A·@·r·R·\"\"\"·;·:·=·=>·<·>·\
                      def ·fn ·class ·func ·const ·type ·template·end·---·```·é·e\u{301}·日·word";

fn garbled(rng: &mut Rng, most: usize) -> String {
    let pieces: Vec<_> = PIECES.split('·').collect();
    (0..rng.usize(1..most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn any_text_has_an_outline_within_its_lines_or_none() {
    let scratch = Scratch::new(json!({}));
    let (api, mut entries) = (Api::open(&scratch, |_| {}), 0);
    for seed in 0..400 {
        let text = garbled(&mut Rng::with_seed(seed), 60);
        for extension in ["c", "cs", "go", "java", "ts", "md", "py", "rb", "rs"] {
            let path = format!("f.{extension}");
            std::fs::write(scratch.ws.join(&path), &text).unwrap();
            let reply = ok(api.call("read", json!({"path": path, "outline": true})));
            for line in reply.lines().filter(|_| !reply.contains("no outline")) {
                let (first, last) = line.trim_start().split(' ').next().unwrap().split_once('-').unwrap();
                let bounds = [1, first.parse().unwrap(), last.parse().unwrap(), text.lines().count()];
                assert!(bounds.is_sorted(), "{path}: {text:?} gave {line}");
                entries += 1;
            }
        }
    }
    assert!(entries > 200, "{entries}");
}

#[test]
fn a_refusal_quotes_only_the_lines_of_the_file() {
    let scratch = Scratch::new(json!({}));
    let (api, mut quoted) = (Api::open(&scratch, |_| {}), 0);
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let [before, head, gone, added, tail] = [30, 30, 4, 4, 30].map(|most| garbled(rng, most));
        let text = format!("{before}{head}{gone}{tail}");
        let old = if seed % 4 == 0 { added } else { format!("{head}{added}{tail}") };
        std::fs::write(scratch.ws.join("f"), &text).unwrap();
        let reply = api.call("edit", json!({"path": "f", "old_text": old, "new_text": garbled(rng, 4) + "!"}));
        assert!(!reply.text.contains("was stopped"), "{old:?} in {text:?}");
        for (number, line) in
            reply.text.lines().filter(|line| !line.starts_with('[')).filter_map(|line| line.split_once('|'))
        {
            assert_eq!(text.lines().nth(number.parse::<usize>().unwrap() - 1), Some(line), "{old:?} in {text:?}");
            quoted += 1;
        }
    }
    assert!(quoted > 2000, "{quoted}");
}

#[test]
fn a_miss_shows_each_line_that_was_dropped_or_reworded() {
    let source = include_str!("patch_property.rs").to_owned() + include_str!("edit_property.rs");
    let lines: Vec<_> = source.lines().collect();
    let scratch = Scratch::new(json!({"f": source}));
    let api = Api::open(&scratch, |_| {});
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let length = rng.usize(12..90);
        let start = rng.usize(..lines.len() - length);
        let [dropped, reworded] = [start + rng.usize(3..length / 2), start + rng.usize(length / 2..length)];
        let old = (start..start + length).filter(|&index| index != dropped);
        let old: Vec<_> = old.map(|index| if index == reworded { "stale();" } else { lines[index] }).collect();
        let reply = api.call("edit", json!({"path": "f", "old_text": old.join("\n"), "new_text": ""})).text;
        for index in [dropped, reworded] {
            assert!(reply.lines().any(|line| line == format!("{}|{}", index + 1, lines[index])), "{seed}: {reply}");
        }
    }
}

#[test]
fn an_image_that_is_too_heavy_is_made_lighter() {
    // A GIF of one pixel, and 5 MB of comments.
    let mut gif = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xFF\xFF\xFF\x21\xFE".to_vec();
    gif.extend([255; 256].repeat(20_000));
    gif.extend(b"\0,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;");
    let scratch = Scratch::new(json!({}));
    std::fs::write(scratch.ws.join("f"), gif).unwrap();
    let reply = Api::open(&scratch, |_| {}).call("read", json!({"path": "f"}));
    assert!(reply.image.is_some_and(|image| image.data.len() < 1000), "{}", reply.text);
}
