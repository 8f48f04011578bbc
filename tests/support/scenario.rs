//! Runs the cases in `scenarios/` on any host. The README there describes a case.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use drawknife::Reply;
use regex::RegexBuilder;
use serde_json::Value;

use crate::{Scratch, content};

/// How a case wants its host started.
pub struct Setup {
    /// The workspace as the operator spells it.
    pub workspace: PathBuf,
    pub flags: Vec<String>,
    pub env: Vec<(String, String)>,
}

/// Runs every case that needs only what the host `has`. `open` starts the host and gives the way to call it.
///
/// With `SCENARIO=words` in the environment, only the cases whose names hold those words run.
pub fn run_all<Call: FnMut(&str, Value) -> Reply>(host: &str, has: &[&str], open: impl Fn(Setup) -> Call) {
    let wanted = std::env::var("SCENARIO").unwrap_or_default();
    let (mut passed, mut left_out, mut failed) = (0, 0, Vec::new());
    for (name, case) in cases().into_iter().filter(|(name, _)| name.contains(&wanted)) {
        if !strings(&case["needs"]).all(|need| has.contains(&need)) {
            left_out += 1;
        } else if catch_unwind(AssertUnwindSafe(|| run(&case, &open))).is_ok() {
            passed += 1;
        } else {
            eprintln!("^ in {name}");
            failed.push(name);
        }
    }
    // Unlike `println!`, this shows when the test passes.
    let counts = format!("{passed} scenarios passed, {} failed, {left_out} left out", failed.len());
    writeln!(std::io::stdout().lock(), "{host}, which has {has:?}: {counts}").unwrap();
    assert!(failed.is_empty() && passed > 0, "these failed: {failed:#?}");
}

fn cases() -> Vec<(String, Value)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios");
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        for case in serde_json::from_slice::<Vec<Value>>(&std::fs::read(&file).unwrap()).unwrap() {
            assert_keys(&case, &["name", "needs", "files", "flags", "env", "via", "steps", "after"]);
            assert!(
                strings(&case["needs"])
                    .all(|need| ["shell", "state", "agent", "disk", "grants", "hosted"].contains(&need)),
                "{case}"
            );
            cases.push((format!("{}: {}", file.file_stem().unwrap().display(), case["name"].as_str().unwrap()), case));
        }
    }
    cases
}

fn run<Call: FnMut(&str, Value) -> Reply>(case: &Value, open: impl Fn(Setup) -> Call) {
    let scratch = Scratch::new(Value::Null);
    let case: Value = case.to_string().replace("{root}", scratch.root.to_str().unwrap()).parse().unwrap();
    scratch.lay(&case["files"]);
    let before = scratch.snapshot();
    let env = case["env"].as_object().into_iter().flatten();
    let mut call = open(Setup {
        workspace: case["via"].as_str().map_or_else(|| scratch.ws.clone(), |via| scratch.path(via)),
        flags: strings(&case["flags"]).map(String::from).collect(),
        env: env.map(|(name, value)| (name.clone(), value.as_str().unwrap().into())).collect(),
    });
    for step in case["steps"].as_array().unwrap() {
        let Some(tool) = step["tool"].as_str() else {
            assert_keys(step, &["put"]);
            scratch.lay(&step["put"]);
            continue;
        };
        let mut arguments = step["args"].clone();
        spell_out(&mut arguments);
        let began = Instant::now();
        let reply = call(tool, arguments);
        let seconds = began.elapsed().as_secs_f64();
        assert!(step["max_seconds"].as_f64().is_none_or(|most| seconds <= most), "{tool} took {seconds:.1} s");
        check(step, &reply);
    }
    drop(call);
    scratch.assert_changes(&before, &case["after"]);
}

fn check(step: &Value, reply: &Reply) {
    assert_keys(step, &["tool", "args", "error", "equals", "has", "lacks", "images", "max_bytes", "max_seconds"]);
    let text = reply.text.as_str();
    let shown = format!("{} {:.200} replied:\n{text:.800}", step["tool"], step["args"].to_string());
    let holds = |pattern: &str| {
        RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).build().unwrap().is_match(text)
    };
    assert!(reply.is_error == (step["error"] == true), "is_error is {}: {shown}", reply.is_error);
    assert!(!text.trim().is_empty(), "an empty reply: {shown}");
    assert!(!holds(r"\b(trap|panic|unreachable|backtrace|call was stopped)"), "a crash: {shown}");
    assert!(reply.image.iter().map(|image| &image.mime_type).eq(strings(&step["images"])), "wrong images: {shown}");
    if let Some(expected) = step["equals"].as_str() {
        assert!(text.trim_end_matches('\n') == expected, "expected {expected:?}: {shown}");
    }
    for pattern in strings(&step["has"]) {
        assert!(holds(pattern), "lacks /{pattern}/: {shown}");
    }
    for pattern in strings(&step["lacks"]) {
        assert!(!holds(pattern), "holds /{pattern}/: {shown}");
    }
    assert!(text.len() as u64 <= step["max_bytes"].as_u64().unwrap_or(30_000), "{} bytes: {shown}", text.len());
}

/// Replaces each `{"repeat": ...}` with its string.
fn spell_out(value: &mut Value) {
    match value {
        Value::Object(fields) if fields.contains_key("repeat") => {
            *value = String::from_utf8(content(value)).unwrap().into();
        }
        Value::Object(fields) => fields.values_mut().for_each(spell_out),
        Value::Array(items) => items.iter_mut().for_each(spell_out),
        _ => {}
    }
}

/// A misspelt key would otherwise check nothing.
fn assert_keys(object: &Value, known: &[&str]) {
    for key in object.as_object().unwrap().keys() {
        assert!(known.contains(&key.as_str()), "unknown key {key} in a scenario");
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().map(|item| item.as_str().unwrap())
}
