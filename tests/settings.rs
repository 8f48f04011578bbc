//! Each setting is declared once for each host. This holds those declarations and the manual together.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use drawknife_tests::binary;
use regex::Regex;

/// Settings of the WIT that a host works out for itself, and so are nobody's option.
const WORKED_OUT: &[&str] = &["aliases", "conversation", "hidden", "unhidden"];
/// Settings of the WIT that the command has no option of that name for.
const NOT_IN_THE_COMMAND: &[&str] = &["atomic", "home", "shell"];
/// Settings of the WIT that the npm package has no option of that name for.
const NOT_IN_JAVASCRIPT: &[&str] = &["atomic"];

/// What is said of each setting, by its name in kebab-case.
type Settings = BTreeMap<String, String>;

/// The matches of `pattern`, which has the groups `name` and `about`.
fn find(text: &str, pattern: &str) -> Settings {
    let capital = Regex::new("[A-Z]").unwrap();
    let entry =
        |found: regex::Captures| (capital.replace_all(&found["name"], "-$0").to_lowercase(), found["about"].into());
    let settings: Settings = Regex::new(pattern).unwrap().captures_iter(text).map(entry).collect();
    assert!(!settings.is_empty(), "{pattern} finds nothing in {text}");
    settings
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split(end).next().unwrap()
}

fn wit() -> Settings {
    let record = between(include_str!("../wit/agent.wit"), "record settings {", "\n    }");
    find(record, r"(?<about>(?: +///.*\n)*) +%?(?<name>[a-z-]+):")
}

fn command() -> Settings {
    let help = String::from_utf8(Command::new(binary()).args(["mcp", "--help"]).output().unwrap().stdout).unwrap();
    find(&help, r"(?m)^ {6}--(?<name>[a-z-]+).*\n(?<about>(?: {10}.*\n)*)")
}

fn command_manual() -> Settings {
    find(between(include_str!("../docs/command.md"), "## Options", "\n## "), r"(?m)^\| `--(?<name>[a-z-]+)(?<about>.*)")
}

fn javascript() -> Settings {
    let types = include_str!("../host/js/src/types.ts");
    let options =
        ["Options", "DiskOptions", "MemoryOptions"].map(|name| between(types, &format!("interface {name} "), "\n}"));
    find(&options.concat(), r"(?s)/\*\*(?<about>.*?)\*/\s+(?<name>\w+)\??:")
}

fn javascript_manual() -> Settings {
    find(between(include_str!("../docs/javascript.md"), "## open(", "\n## "), r"(?m)^\| `(?<name>\w+)`(?<about>.*)")
}

#[test]
fn the_manual_lists_each_option_and_no_other() {
    let names = |settings: Settings| settings.into_keys().collect::<Vec<_>>();
    assert_eq!(names(command()), names(command_manual()), "host/src/options.rs and docs/command.md");
    assert_eq!(names(javascript()), names(javascript_manual()), "host/js/src/types.ts and docs/javascript.md");
}

#[test]
fn each_setting_of_the_wit_is_an_option_of_each_host() {
    for (options, absent) in [(command(), NOT_IN_THE_COMMAND), (javascript(), NOT_IN_JAVASCRIPT)] {
        let wit = wit();
        let missing: BTreeSet<_> = wit.keys().filter(|name| !options.contains_key(*name)).map(String::as_str).collect();
        let expected = WORKED_OUT.iter().chain(absent).copied().collect();
        assert_eq!(missing, expected, "add the option, or list it at the top of tests/settings.rs");
    }
}

#[test]
fn every_place_gives_the_figures_of_the_wit() {
    let figure = Regex::new(r"\d+(?:,\d{3})+").unwrap();
    let figures = |about: &str| figure.find_iter(about).map(|found| found.as_str().to_owned()).collect::<Vec<_>>();
    let places = [command(), command_manual(), javascript(), javascript_manual()];
    for (name, about) in wit() {
        for said in places.iter().filter_map(|place| place.get(&name)) {
            // The default comes first, and a place may leave out the limits after it.
            let (given, known) = (figures(said), figures(&about));
            assert!(known.starts_with(&given) && given.first() == known.first(), "{name}: {said} against {about}");
        }
    }
}
