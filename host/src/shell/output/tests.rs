//! Seeded properties of the cleaning, the numbering and the excerpts, each against a plain model.

use fastrand::Rng;

use super::Output;
use super::excerpt::{self, Room};

const ROOMY: Room = Room { bytes: usize::MAX, lines: usize::MAX };

/// Up to `most` pieces of text, controls and broken UTF-8.
fn noise(random: &mut Rng, most: usize) -> Vec<u8> {
    let texts =
        ["a", "é", "😀", " ", "\n", "\r", "\r\n", "\x08", "\x1b[1m", "\x1b[G", "\x1b]0;t\x07", "\x1b[A", "\x1b"];
    let piece = |random: &mut Rng| match random.usize(..20) {
        0 => b"\xe2\x82".to_vec(),
        1 => "xé".repeat(random.usize(..400)).into(),
        _ => random.choice(texts).unwrap().into(),
    };
    (0..random.usize(..most)).flat_map(|_| piece(random)).collect()
}

fn append_in_pieces(output: &mut Output, stream: usize, mut bytes: &[u8], random: &mut Rng, longest: usize) {
    while !bytes.is_empty() {
        let piece;
        (piece, bytes) = bytes.split_at(random.usize(1..=longest.min(bytes.len())));
        output.append(stream, piece);
    }
}

fn text_of(output: &Output, stream: usize) -> String {
    output.views()[stream].lines(0).map(|line| line.text).collect()
}

#[test]
fn the_text_does_not_depend_on_how_reads_split_it() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let (bytes, terminal) = (noise(&mut random, 200), (seed % 3 == 0).then_some((20, 500)));
        let (mut at_once, mut split) = (Output::new(50, terminal), Output::new(50, terminal));
        at_once.append(0, &bytes);
        append_in_pieces(&mut split, 0, &bytes, &mut random, 5);
        assert_eq!(text_of(&at_once, 0), text_of(&split, 0), "seed {seed}");
        assert!(!text_of(&split, 0).contains(['\r', '\x08', '\x1b']), "seed {seed}");
    }
}

#[test]
fn bytes_that_are_no_controls_are_decoded_as_the_standard_library_does() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let bytes: Vec<_> = (0..60).map(|_| *random.choice(b"a\n\xc3\xa9\xe2\x82\xf0\x9f\x80\xff").unwrap()).collect();
        let mut output = Output::new(8, None);
        append_in_pieces(&mut output, 1, &bytes, &mut random, 4);
        output.finish();
        assert_eq!(text_of(&output, 1), String::from_utf8_lossy(&bytes), "seed {seed}");
    }
}

#[test]
fn lines_keep_their_numbers_through_a_flood_and_pages_reach_all_that_is_kept() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut output = Output { max_bytes: 300_000, ..Output::new(100, None) };
        // Each line holds the number that a reply gives it.
        let counts = [random.u64(..40_000), random.u64(..40_000)];
        let total = counts[0] + counts[1];
        for (stream, numbers) in [1..=counts[0], counts[0] + 1..=total].into_iter().enumerate() {
            let text: String = numbers.map(|number| format!("{number} é\n")).collect();
            append_in_pieces(&mut output, stream, text.as_bytes(), &mut random, 20_000);
        }
        assert!(output.bytes() <= 300_000, "seed {seed}");

        let (mut offset, mut expected, room) = (1, 1, Room { bytes: random.usize(9000..30_000), lines: 1999 });
        while offset <= total {
            let page;
            (page, offset) = excerpt::page(&mut output, offset, room);
            for line in page.lines().filter(|line| *line != "STDERR:") {
                match line.strip_prefix(&format!("[lines {expected}-")) {
                    Some(gap) => expected = gap.split(' ').next().unwrap().parse().unwrap(),
                    None => assert_eq!(line, format!("{expected} é"), "seed {seed}"),
                }
                expected += 1;
            }
            assert_eq!(offset, expected, "seed {seed}");
        }
        assert_eq!(excerpt::whole(&mut output, ROOMY).unwrap(), "", "seed {seed}");
    }
}

#[test]
fn every_excerpt_fits_its_room_whatever_happens_between_looks() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let terminal = (seed % 4 == 0).then_some((80, 5));
        let mut output = Output { max_bytes: 20_000, ..Output::new(random.usize(4..300), terminal) };
        for _ in 0..40 {
            let room = Room { bytes: random.usize(200..3000), lines: random.usize(6..60) };
            let text = match random.usize(..6) {
                0 => excerpt::whole(&mut output, room).unwrap_or_default(),
                1 => excerpt::ends(&mut output, room).0,
                2 => excerpt::page(&mut output, random.u64(1..400), room).0,
                _ => {
                    output.append(random.usize(..2), &noise(&mut random, 300));
                    continue;
                }
            };
            assert!(text.len() <= room.bytes && text.lines().count() <= room.lines, "seed {seed}: {room:?} {text}");
            assert!(text.is_empty() || text.ends_with('\n'), "seed {seed}");
        }
    }
}

#[test]
fn a_look_gives_the_lines_that_are_new_or_redrawn_and_no_others() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let (mut output, mut before) = (Output::new(1 << 20, (seed % 2 == 0).then_some((80, 5))), String::new());
        for _ in 0..20 {
            output.append(0, &noise(&mut random, 8));
            let now = text_of(&output, 0);
            let same = now.lines().zip(before.lines()).take_while(|(now, then)| now.trim_end() == then.trim_end());
            let expected: Vec<_> = now.lines().skip(same.count()).collect();
            let shown = excerpt::whole(&mut output, ROOMY).unwrap();
            assert_eq!(shown.lines().collect::<Vec<_>>(), expected, "seed {seed}");
            before = now;
        }
    }
}

#[test]
fn the_ends_name_exactly_the_lines_between_them() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let mut output = Output { max_bytes: 100_000, ..Output::new(100, None) };
        let (shown, total) = (random.u64(..100), random.u64(2000..30_000));
        let lines = |from, to| (from..=to).map(|number: u64| format!("{number}\n")).collect::<String>();
        output.append(0, lines(1, shown).as_bytes());
        excerpt::whole(&mut output, ROOMY).unwrap();
        append_in_pieces(&mut output, 0, lines(shown + 1, total).as_bytes(), &mut random, 9000);

        let room = Room { bytes: random.usize(200..5000), lines: random.usize(6..1999) };
        let (text, first) = excerpt::ends(&mut output, room);
        let first = first.unwrap();
        let last: u64 = text.split_once('-').unwrap().1.split(' ').next().unwrap().parse().unwrap();
        let (head, tail) = (lines(shown + 1, first - 1), lines(last + 1, total));
        assert_eq!(text, format!("{head}[output lines {first}-{last} omitted]\n{tail}"), "seed {seed}");
    }
}
