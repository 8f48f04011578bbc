//! The words for history: what an undo did or could not do, the list of changes, and what a call kept.

use crate::change::{Cause, Doubt, Flaw, Kept, NoUndo, State, Why};
use crate::protocol::Names;
use crate::text::{clip, diff, dotenv, plural, printable};
use crate::tools::undo::Outcome;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::{Difference, Summary, Undone};

const NAMED_PATHS: usize = 5;
const PATH_CHARACTERS: usize = 100;

pub fn undone(outcome: &Outcome, names: &Names) -> String {
    let Undone { id, cause, restored, removed, uncovered, own_id } = match outcome {
        Outcome::Undone(undone) => undone,
        Outcome::Listed(changes, false) => return changes_listed(changes),
        Outcome::Listed(changes, true) => return changes_listed(changes) + "\n[older changes are not shown]",
    };
    let done = [("restored", restored), ("removed", removed)].into_iter().filter(|(_, paths)| !paths.is_empty());
    let done: Vec<_> = done.map(|(verb, paths)| format!("{verb} {}", some_of(paths, paths.len()))).collect();
    let done = if done.is_empty() { "its files were already as before".into() } else { done.join("; ") };
    let mut lines = vec![format!("undid change {id}, {}: {done}", title(cause))];
    lines.extend(
        (!uncovered.is_empty()).then(|| format!("[not covered, so left as it is: {}]", unkept(uncovered, NAMED_PATHS))),
    );
    lines.extend(cause.doubt.map(|doubt| format!("[{}]", doubted(doubt))));
    let redo = own_id.filter(|_| restored.len() + removed.len() > 0);
    lines.extend(redo.and_then(|own| names.fill(&format!("[<id>={own} takes this undo back]"))));
    lines.join("\n")
}

pub fn changes_listed(changes: &[Summary]) -> String {
    if changes.is_empty() { "[no changes]".into() } else { Vec::from_iter(changes.iter().map(row)).join("\n") }
}

fn row(Summary { id, cause, age_ms, is_undone, paths, count }: &Summary) -> String {
    let cause = match cause {
        Ok(cause) => cause,
        Err(flaw) => return format!("{id} ({})", flawed(*flaw)),
    };
    let age = match age_ms / 1000 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    };
    let paths = if *count == 0 { "no file".into() } else { some_of(paths, *count) };
    format!("{id} {}, {age} ago{}: {paths}", title(cause), if *is_undone { ", undone" } else { "" })
}

fn title(cause: &Cause) -> String {
    match cause {
        Cause { undoes: Some(id), .. } => format!("undo of {id}"),
        Cause { tool, command: Some(command), .. } => printable(&format!("{tool} `{command}`")),
        Cause { tool, .. } => printable(tool),
    }
}

/// For a person.
pub fn change_shown((summary, differences): &(Summary, Vec<Difference>), show_secrets: bool) -> String {
    let mut shown = row(summary) + "\n";
    for Difference { step, bytes } in differences {
        let side = |state: &State, sign| match state {
            State::Absent => "/dev/null".into(),
            _ => format!(
                "{sign}/{}{}",
                printable(step.path.trim_start_matches('/')),
                details(state, step.before.mode() != step.after.mode())
            ),
        };
        shown += &format!("--- {}\n+++ {}\n", side(&step.before, 'a'), side(&step.after, 'b'));
        let is_text = |bytes: &Vec<u8>| !bytes.contains(&0);
        shown += &match bytes {
            _ if step.before.unkept().or(step.after.unkept()).is_some() => continue,
            _ if dotenv::is_named(&step.path) && !show_secrets => {
                "[it may hold secrets; --show-secrets shows it]\n".into()
            }
            Some([old, new]) if is_text(old) && is_text(new) => {
                diff::unified(old, new, step.ends.map_or(0, |ends| ends.lines as usize))
            }
            Some(_) => "[binary]\n".into(),
            None => "[too large to show]\n".into(),
        };
    }
    shown
}

/// After a tab, where `patch` ignores it.
fn details(state: &State, with_mode: bool) -> String {
    match (state, state.mode().filter(|_| with_mode)) {
        (State::Link { target }, _) => format!("\tlink to {}", printable(target)),
        (State::Unkept { why, .. }, _) => format!("\tnot kept: {}", reason(*why)),
        (State::Folder { .. }, Some(mode)) => format!("\tfolder, mode {mode:o}"),
        (State::Folder { .. }, None) => "\tfolder".into(),
        (_, mode) => mode.map(|mode| format!("\tmode {mode:o}")).unwrap_or_default(),
    }
}

/// Empty if there is nothing to tell.
pub fn kept(kept: &Kept, names: &Names) -> String {
    let undo = names.get("undo").unwrap_or("`drawknife undo`");
    let counts = [("changed", kept.changed), ("removed", kept.removed)].into_iter().filter(|(_, count)| *count > 0);
    let counts: Vec<_> = counts.map(|(verb, count)| format!("{verb} {}", plural(count, "file"))).collect();
    let mut parts =
        Vec::from_iter((!counts.is_empty()).then(|| format!("{}; {undo} takes that back", counts.join(" and "))));
    parts.extend((!kept.lost.is_empty()).then(|| format!("{undo} cannot bring back {}", unkept(&kept.lost, 2))));
    parts
        .extend(kept.failure.map(|error| {
            format!("this change cannot be undone, since history could not be written: {}", cause(error))
        }));
    parts.extend(
        kept.is_unwatched.then(|| "history lost sight of this command, so what it changed cannot be undone".into()),
    );
    if parts.is_empty() { String::new() } else { format!("[{}]", parts.join("; ")) }
}

pub fn no_undo(problem: &NoUndo, names: &Names) -> String {
    let list = names.first(&["; <list>=true shows the changes"]);
    let text = match problem {
        NoUndo::Off => "history is off".into(),
        NoUndo::Nothing { is_conversation: true } => "this conversation has no change left to undo".into(),
        NoUndo::Nothing { .. } => "this workspace has no change left to undo; a change belongs to the folder that was its first workspace".into(),
        NoUndo::NoSuchChange(id) => format!("this workspace has no change {id}, or it has been pruned{list}"),
        NoUndo::AlreadyUndone(id) => format!("change {id} is undone already{list}"),
        NoUndo::Unreadable(error) => format!("history cannot be read: {}", cause(*error)),
        NoUndo::Unwritten => "the latest change cannot be undone, since history could not be written; the next undo goes on to the one before".into(),
        NoUndo::Flawed { id, flaw } => format!("change {id} is {}; nothing was changed, and other changes can still be undone by their ids", flawed(*flaw)),
        NoUndo::Outside { id, path } => {
            format!("change {id} reaches {}, outside the workspaces; nothing was changed. Undo it with the options that it was made with", clip(path, PATH_CHARACTERS))
        }
        NoUndo::Doubtful { id, doubt, paths, count } => {
            format!("the latest change is a command's, to {}; {}. Nothing was changed; to undo it all the same, name its id, {id}{list}", some_of(paths, *count), doubted(*doubt))
        }
        NoUndo::ChangedSince { id, paths } => format!(
            "{} changed after change {id}, and an undo would lose that; nothing was changed. Undo any later change first, or change the files back by hand",
            some_of(paths, paths.len())
        ),
        NoUndo::Uncovered { id, uncovered } => {
            format!("history holds nothing of change {id}: {}; nothing was changed, and the next undo goes on to the change before", unkept(uncovered, NAMED_PATHS))
        }
    };
    format!("[{text}]")
}

fn doubted(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Overlapped => "it ran beside another command, whose work cannot be told from its own",
        Doubt::Long => "it ran for over a minute, and what anybody saved meanwhile counts as its work",
        Doubt::Interrupted => "its end was not seen, and what anybody saved afterwards counts as its work",
    }
}

fn flawed(flaw: Flaw) -> &'static str {
    if flaw == Flaw::Newer { "in the format of a newer drawknife" } else { "damaged" }
}

fn reason(why: Why) -> &'static str {
    match why {
        Why::Ignored => "ignored",
        Why::TooLarge => "over the file limit",
        Why::Special => "not a plain file",
        Why::Unnamed => "names that are not UTF-8",
        Why::Unreadable => "unreadable",
        Why::NoRoom => "no room in history",
        Why::Lost => "history could not copy it",
        Why::Moved => "moved from what is not covered",
        Why::Git => "commits, branches and the index are git's to restore",
    }
}

fn unkept(paths: &[(String, Why)], most: usize) -> String {
    let named =
        paths.iter().take(most).map(|(path, why)| format!("{} ({})", clip(path, PATH_CHARACTERS), reason(*why)));
    and_more(named.collect(), paths.len())
}

/// The first few of `count` paths.
fn some_of(paths: &[String], count: usize) -> String {
    and_more(paths.iter().take(NAMED_PATHS).map(|path| clip(path, PATH_CHARACTERS)).collect(), count)
}

fn and_more(named: Vec<String>, count: usize) -> String {
    let rest = if count > named.len() { format!(" and {} more", count - named.len()) } else { String::new() };
    named.join(", ") + &rest
}

fn cause(error: ErrorCode) -> &'static str {
    match error {
        ErrorCode::InsufficientSpace | ErrorCode::Quota => "its disk is full",
        ErrorCode::FileTooLarge => "it would pass the system's limit on a file's size",
        _ => "$XDG_STATE_HOME/drawknife, by default in ~/.local/state, is not a folder that can be written",
    }
}
