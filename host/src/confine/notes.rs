//! The words for what confinement stopped, and the signs of that in a command's output.

use std::fmt;
use std::path::{Path, PathBuf};

use super::git::TakenBack;
use super::places::{expand, history_folder, is_under, real};
use super::policy::Policy;
use super::setup::Setup;

/// How much of each end of a stream is searched.
const SEARCHED_BYTES: usize = 30_000;
/// The remedies leave room for output in the smallest reply.
const MAX_BYTES: usize = 350;

const DENIED: [&str; 7] = [
    "permission denied",
    "eacces",
    "accessdenied",
    "cross-device link",
    "read-only file system",
    "erofs",
    // What Seatbelt answers.
    if cfg!(target_os = "macos") { "operation not permitted" } else { "permissionerror" },
];
/// Many tools take a file that they cannot read, or a folder that they could not make, for a missing one.
const MISSING: [&str; 9] =
    ["no such file", "enoent", "not found", "not exist", "could not", "couldn't", "cannot", "unable to", "failed to"];
/// How tools that name no file say that they found no login, and the end of the path that they tried.
const NO_LOGIN: [(&str, &str); 11] = [
    ("denied (publickey", ".ssh"),
    ("no secret key", "private-keys-v1.d"),
    ("locate credentials", ".aws"),
    ("could not load credentials", ".aws"),
    ("config profile", ".aws"),
    ("az login", ".azure"),
    ("gcloud auth", "gcloud"),
    ("localhost:8080 was refused", ".kube"),
    ("gh auth login", "hosts.yml"),
    ("could not read username", ".git-credentials"),
    ("could not read username", ".netrc"),
];
const OFFLINE: [&str; 9] = [
    "unreachable",
    "enetunreach",
    "resolve host",
    "name resolution",
    "eai_again",
    "enotfound",
    "unknownhost",
    "dns error",
    "connect to server",
];

/// The refusal to run a command that cannot be confined, with the cause.
pub struct Unconfinable(pub String);

impl fmt::Display for Unconfinable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "nothing was run, because this system cannot confine commands: {}; to run them without confinement, \
            ask the user to start drawknife with --bash unconfined",
            short(&self.0, 500)
        )
    }
}

pub fn taken_back(TakenBack { done, failed }: TakenBack) -> Vec<String> {
    let list = |names: Vec<String>| (!names.is_empty()).then(|| short(&names.join(", "), 80));
    let done = list(done).map(|names| {
        format!("[took back {names}, which git would later run unconfined; if that is wanted, ask the user to set it]")
    });
    let failed = list(failed).map(|names| format!("[could not take back {names}; tell the user before they run git]"));
    done.into_iter().chain(failed).collect()
}

/// For a command that failed. `setup` is absent if it ran unconfined.
pub fn remedies(
    command: &str,
    folder: &Path,
    output: &[&str],
    withheld: &[String],
    setup: Option<&Setup>,
) -> Vec<String> {
    let ends = output.iter().flat_map(|text| {
        let (head, rest) = text.split_at(text.floor_char_boundary(SEARCHED_BYTES));
        [head, &rest[rest.floor_char_boundary(rest.len().saturating_sub(SEARCHED_BYTES))..]]
    });
    let output = ends.collect::<Vec<_>>().join("\n");
    let mut notes = Vec::new();
    if let Some(setup) = setup {
        let unread = unread(command, folder, &output, &setup.policy);
        let offline = !setup.policy.network && has(&output, &OFFLINE);
        let unwritten = output.lines().any(|line| is_denied_write(line, folder, &setup.policy));
        notes.extend(unread.map(|path| hidden_note(path)));
        notes.extend(offline.then(|| {
            "[commands cannot reach other machines; if that is needed, ask the user to start drawknife without \
            --bash strict]"
                .to_owned()
        }));
        notes.extend(unwritten.then(|| write_note(setup.restrictions.obstacles())));
    }
    let is_named = |name: &&String| {
        let mut words =
            [command, &output].into_iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.any(|word| word == *name)
    };
    notes.extend(withheld.iter().filter(is_named).map(|name| {
        format!(
            "[{name} was withheld as a secret; if it is needed, ask the user to start drawknife with --keep-env {name}]"
        )
    }));
    let mut bytes = 0;
    notes.retain(|note| {
        bytes += note.len();
        bytes <= MAX_BYTES
    });
    notes
}

fn hidden_note(path: &Path) -> String {
    if history_folder().is_some_and(|history| real(&history) == path) {
        return "[drawknife's history is out of reach of commands; use the undo tool]".to_owned();
    }
    let path = short(&path.to_string_lossy(), 150);
    format!(
        "[a path is hidden from commands; if it is needed, ask the user to start drawknife with --allow-read {path}]"
    )
}

fn write_note(obstacles: &[PathBuf]) -> String {
    let general = "commands may write only in the workspace and /tmp; if a write elsewhere was denied and is needed, \
        ask the user to start drawknife with --allow-write DIR";
    match obstacles.first().map(|path| short(&path.to_string_lossy(), 80)) {
        Some(path) => {
            format!("[{general}. To guard {path}, they also cannot add or remove entries in the folders above it]")
        }
        None => format!("[{general}]"),
    }
}

/// The hidden path that a command seems to have needed.
fn unread<'a>(command: &str, folder: &Path, output: &str, policy: &'a Policy) -> Option<&'a PathBuf> {
    let complains = |text: &&str| has(text, &DENIED) || has(text, &MISSING);
    let texts = output.lines().filter(complains).chain(complains(&output).then_some(command));
    let named = texts.flat_map(|text| paths_in(text, folder)).filter_map(|path| policy.hidden.hiding(&path));
    let signs = NO_LOGIN.iter().filter(|(sign, _)| has(output, &[sign]));
    let implied = signs.flat_map(|(_, end)| policy.hidden.paths.iter().filter(move |path| path.ends_with(end)));
    named.chain(implied).find(|path| path.exists())
}

fn is_denied_write(line: &str, folder: &Path, policy: &Policy) -> bool {
    let denied = has(line, &DENIED) && !has(line, &["(publickey"]);
    let unmade = has(line, &MISSING) && has(line, &["mkdir", "create", "write"]);
    if !denied && !unmade {
        return false;
    }
    let paths: Vec<_> = paths_in(line, folder).collect();
    let is_outside = |path: &PathBuf| !is_under(path, &policy.writable);
    !paths.iter().any(|path| policy.hidden.hiding(path).is_some()) && (denied || paths.iter().any(is_outside))
}

/// The real paths of the words that have a slash in them.
fn paths_in(text: &str, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let words = text.split(|c: char| c.is_whitespace() || "'\"`‘’:;,=()[]<>".contains(c));
    words.filter(|word| word.len() < 1000 && !word.starts_with("//")).filter_map(|word| match word.split_once('/')? {
        ("~" | "$HOME" | "${HOME}", rest) => Some(real(&expand("$HOME").next()?.join(rest))),
        _ => Some(real(&folder.join(word))),
    })
}

fn has(text: &str, signs: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    signs.iter().any(|sign| text.contains(sign))
}

/// A name may come from a command, so it is kept to one short line.
fn short(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    text[..end].replace(char::is_control, "?") + if end < text.len() { "..." } else { "" }
}
