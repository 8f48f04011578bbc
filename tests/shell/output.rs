//! How output is cleaned, cut and paged.

use drawknife_tests::{ok, refused};
use regex::Regex;
use serde_json::json;

use crate::{Shell, has, lacks};

fn with_budget(bytes: u32) -> Shell {
    Shell::with(|options, _| options.max_output_bytes = Some(bytes))
}

/// The number after the last `label` in a reply.
fn number_after(label: &str, text: &str) -> Option<u64> {
    text.rsplit_once(label)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[test]
fn output_becomes_plain_text_however_it_is_split() {
    let cases: [(&[u8], &str); 12] = [
        (b"a\xffb\xc3\xa9\xf0\x9f\x98\x80", "a\u{fffd}bé😀"),
        (b"cut\xe2\x82", "cut\u{fffd}"),
        (b"\x1b[1;38;5;196mred\x1b(B\x1b[m\x1b[?25h", "red"),
        (b"\x1b]8;;file:///f\x1b\\link\x1b]8;;\x07!", "link!"),
        (b"a\x1b]never closed\nb", "a\nb"),
        (b"one\r\ntwo\r\r\n", "one\ntwo"),
        (b"top\n10%\r50%\r\x1b[Kdone\nend", "top\ndone\nend"),
        (b"last frame\r", "last frame"),
        (b"match\r\x1b[m\x1b[K\nnext", "match\nnext"),
        (b"spin\x1b[1G\x1b[0Kspun", "spun"),
        (b"wait |\x08/\x08ok\n\x08x", "wait ok\nx"),
        (b"tab\tkept\x07", "tab\tkept"),
    ];
    let shell = Shell::new();
    for (bytes, expected) in cases {
        let escaped: Vec<_> = bytes.iter().map(|byte| format!("\\\\{byte:03o}")).collect();
        assert_eq!(ok(shell.bash(&format!("printf {}", escaped.concat()))), expected);
        let slowly = format!("for byte in {}; do printf $byte; sleep 0.002; done", escaped.join(" "));
        assert_eq!(ok(shell.bash(&slowly)), expected);
    }
}

#[test]
fn a_cut_keeps_both_ends_of_both_streams_and_names_the_lines_between() {
    let shell = with_budget(2000);
    let text = refused(shell.bash("seq 1 50000; seq 50001 90000 >&2; exit 2"));
    assert!(text.len() <= 2000 && text.starts_with("1\n2\n") && text.contains("\n90000\n[exit code 2]\n"), "{text}");
    has(&text, "\n50000\nSTDERR:\n50001\n");
    let note = Regex::new(r"(\d+)\n\[output lines (\d+)-(\d+) omitted\]\n(\d+)").unwrap();
    assert_eq!(note.find_iter(&text).count(), 2, "{text}");
    for found in note.captures_iter(&text) {
        let [before, first, last, after] = found.extract().1.map(|number| number.parse::<u64>().unwrap());
        assert_eq!((first, last), (before + 1, after - 1));
        assert!(first > 50_000 || text.ends_with(&format!("call job with id=1, offset={first}]")), "{text}");
        let page = ok(shell.call("job", json!({"id": 1, "offset": first})));
        assert!(page.trim_start_matches("STDERR:\n").starts_with(&format!("{first}\n")), "{page}");
    }
    has(ok(shell.call("job", json!({"id": 1, "offset": 90001}))), "the last line is 90000");
}

#[test]
fn a_short_stream_is_whole_beside_a_long_one() {
    let shell = with_budget(1000);
    has(ok(shell.bash("seq 9999; echo the cause >&2")), "9999\nSTDERR:\nthe cause");
    has(ok(shell.bash("seq 9999 >&2; echo the result")), "the result\nSTDERR:\n1\n");
}

#[test]
fn output_that_just_fits_is_not_cut() {
    let shell = with_budget(1000);
    assert_eq!(ok(shell.bash("printf %01000d 0")), "0".repeat(1000));
    has(ok(shell.bash("printf %01001d 0")), "id=1");
}

#[test]
fn any_output_fits_the_budget_and_can_be_paged_whole() {
    let mut random = fastrand::Rng::with_seed(1);
    for budget in [1000, 1001, 4096] {
        let shell = with_budget(budget);
        for id in 1..=20 {
            let mut stream = || -> String {
                let longest = *random.choice(&[2, 60, 3000]).unwrap();
                let lines = random.usize(..6000 / longest + 2);
                let mut line = || ["x", "é", "😀"][random.usize(..3)].repeat(random.usize(..longest));
                (0..lines).map(|_| line()).collect::<Vec<_>>().join("\n")
            };
            let (out, err) = (stream(), stream());
            shell.scratch.lay(&json!({"out": out, "err": format!("{err}Permission denied")}));
            ok(shell.background("cat out; cat err >&2; exit 1"));
            let mut replies = vec![refused(shell.call("job", json!({"id": id, "wait": 60})))];
            let (mut offset, mut paged) = (Some(1), String::new());
            while offset.is_some() {
                let page = ok(shell.call("job", json!({"id": id, "offset": offset})));
                offset = number_after("continue with offset=", &page);
                paged.extend(page.lines().filter(|line| !line.starts_with('[') && *line != "STDERR:"));
                replies.push(page);
            }
            assert!(paged == format!("{out}{err}Permission denied").replace('\n', ""), "job {id} at {budget}");
            assert!(replies.iter().all(|reply| reply.len() <= budget as usize), "job {id} at {budget}");
        }
    }
}

#[test]
fn ten_megabytes_are_kept_whole() {
    let shell = Shell::new();
    ok(shell.bash("seq 100000001 101000000"));
    for line in [1, 250_000, 500_000, 1_000_000] {
        let page = ok(shell.call("job", json!({"id": 1, "offset": line})));
        assert!(page.starts_with(&format!("{}\n", 100_000_000 + line)), "{page:.200}");
    }
}

#[test]
fn a_flood_loses_its_middle_and_keeps_its_line_numbers() {
    for budget in [50_000, 30_000_000] {
        let shell = with_budget(budget);
        let text = ok(shell.bash("seq 1 3000000; seq 3000001 6000000 >&2"));
        assert!(text.len() <= (budget as usize).min(10_001_000), "{}", text.len());
        assert!(text.starts_with("1\n") && text.contains("\n6000000\n["));
        has(&text, "\n3000000\nSTDERR:\n3000001\n");
        let page = |offset| ok(shell.call("job", json!({"id": 1, "offset": offset})));
        for line in [100_000, 2_900_000, 3_100_000, 5_900_000] {
            assert!(page(line).trim_start_matches("STDERR:\n").starts_with(&format!("{line}\n")), "at {line}");
        }
        let middle = page(1_500_000);
        let resumed = number_after("[lines 1500000-", middle.lines().next().unwrap()).unwrap() + 1;
        has(&middle, &format!("not kept, as the output passed 10 MB]\n{resumed}\n"));
    }
}

#[test]
fn a_flood_with_no_newline_keeps_both_ends() {
    let text = ok(Shell::new().bash("printf start; yes é | tr -d '\\n' | head -c 30000000; printf end"));
    assert!(text.len() <= 50_000 && text.starts_with("starté") && text.contains("éend\n["));
    lacks(&text, "\u{fffd}");
}

#[test]
fn a_dialect_without_jobs_is_not_told_of_them() {
    let shell = Shell::with(|options, _| options.tools = vec!["bash".into()]);
    assert!(!shell.tools.names().any(|name| name == "job"));
    let text = refused(shell.call("bash", json!({"command": "seq 99999; sleep 99", "timeout": 1})));
    has(&text, "omitted");
    lacks(&text, "job");
    lacks(&text, "background");
}

#[test]
fn no_reply_has_two_thousand_lines_and_no_error_passes_9000_bytes() {
    let shell = Shell::new();
    assert_eq!(ok(shell.bash("seq 1999")).lines().count(), 1999);
    let replies = [
        shell.bash("seq 2000"),
        shell.bash("yes '' | head -5000; yes '' | head -5000 >&2; echo end"),
        shell.job(json!({"id": 1, "offset": 1})),
        shell.bash("seq 5000; exit 1"),
        shell.bash("printf %020000d 0; exit 1"),
        shell.job(json!({"id": 4, "offset": 1})),
    ];
    for reply in replies {
        assert!(reply.text.lines().count() < 2000 && (!reply.is_error || reply.text.len() <= 9000), "{}", reply.text);
        assert!(reply.text.contains("000") || reply.text.contains("end"), "{}", reply.text);
    }
}

#[test]
fn a_line_drawn_over_after_its_start_was_shed_is_no_trouble() {
    let shell = Shell::new();
    let flood = |letter, bytes| format!("head -c {bytes} /dev/zero | tr '\\0' {letter}");
    ok(shell.background(&format!("{}; printf '\\r'; {} >&2; echo done", flood('x', 6_000_000), flood('y', 5_000_000))));
    has(ok(shell.job(json!({"id": 1, "wait": 60}))), "done\nSTDERR:\nyyy");
}
