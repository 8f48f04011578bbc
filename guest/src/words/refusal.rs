//! Refusals in the dialect's words: the cause, then what to do next.

use super::{miss, read};
use crate::protocol::{Names, Run};
use crate::refusal::{BadArgument, PathProblem, Refusal};
use crate::text::{lines, plural};
use crate::view::{MOST_LINES, NOTE_BYTES};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::{BLOCKED, BUSY};

pub fn refusal(refusal: &Refusal, names: &Names, budget: usize) -> String {
    let speaks_for_itself =
        matches!(refusal, Refusal::Edits { .. } | Refusal::NotUndone { .. } | Refusal::NoChange | Refusal::Cancelled);
    let lead =
        if matches!(names.tool.run, Run::Batch(_)) && !speaks_for_itself { "[nothing was changed]\n" } else { "" };
    lead.to_owned() + &cause(refusal, names, budget)
}

fn cause(refusal: &Refusal, names: &Names, budget: usize) -> String {
    match refusal {
        Refusal::Argument(problem) => format!("[{}]", argument(problem)),
        Refusal::Undo(problem) => super::history::no_undo(problem, names),
        Refusal::Rule(template) => format!("[{}]", names.describe(template)),
        Refusal::BadPattern { is_glob: true, why } => {
            format!("[the glob is not valid: {why}; correct it, or escape the character with \\]")
        }
        Refusal::BadPattern { why, .. } => {
            let literal = names.first(&[", or set <literal>=true to search for it as plain text"]);
            format!(
                "[the pattern is not a valid regular expression; escape what is meant literally with \
                     \\{literal}]\n{why}"
            )
        }
        Refusal::UnknownFileType(name) => {
            format!("[there is no file type {name}{}]", names.first(&["; use <glob> instead"]))
        }
        Refusal::TooMuch { what, most } => {
            format!("[one call can hold at most {most} {what}; split it into several]")
        }
        Refusal::UnknownEncoding(label) => {
            format!(
                "[there is no encoding {label}; use a WHATWG label, such as windows-1252, gbk, shift_jis or utf-16le]"
            )
        }
        Refusal::NoChange => "[nothing was changed: the result would be the same as what is there, byte for byte; \
                                  if that is not what you meant, check the new text]"
            .into(),
        Refusal::Cancelled => "[cancelled; nothing was changed]".into(),
        Refusal::Loading => "[the host is still loading its parsers and codecs; try again]".into(),
        Refusal::ReadOnly => "[the workspace is read-only; only its operator can change that]".into(),
        Refusal::Path { path, problem } => about_path(path, problem, names),
        Refusal::Patch(bad) => {
            format!(
                "[line {} of the patch is not valid; the format needs {}. The line is:]\n{}",
                bad.line, bad.expected, bad.found
            )
        }
        Refusal::Edits { failures, total } => edits(failures, *total, names, budget),
        Refusal::NotUndone { cause: why, unrestored } => format!(
            "[the save failed and could not be taken back for {}; check what is there now]\n{}",
            unrestored.join(", "),
            cause(why, names, budget)
        ),
    }
}

/// Names every failing edit, and explains as many as there is room for.
fn edits(failures: &[(usize, Refusal)], total: usize, names: &Names, budget: usize) -> String {
    let mut text = format!(
        "[nothing was changed: {} of {} failed; correct and send them all again]",
        failures.len(),
        plural(total, "edit")
    );
    for (index, (number, refusal)) in failures.iter().enumerate() {
        let explained = format!("\nedit {number}: {}", cause(refusal, names, budget));
        let room_for_others = (failures.len() - index) * ", edit 10000".len();
        let is_long = text.len() + explained.len() + room_for_others + NOTE_BYTES / 4 > budget;
        if index > 0 && (is_long || lines::count(text.as_bytes()) + lines::count(explained.as_bytes()) > MOST_LINES) {
            let others: Vec<_> = failures[index..].iter().map(|(number, _)| format!("edit {number}")).collect();
            return format!("{text}\n[also failing: {}]", others.join(", "));
        }
        text.push_str(&explained);
    }
    text
}

fn argument(problem: &BadArgument) -> String {
    match problem {
        BadArgument::NotJson(why) => format!("the arguments are not valid JSON ({why}); send a JSON object"),
        BadArgument::LoneSurrogate => {
            "the arguments hold a lone surrogate, half of a character; send the whole character".into()
        }
        BadArgument::NotAnObject => "the arguments must be a JSON object of names and values".into(),
        BadArgument::Unknown { name, known } => {
            format!("unknown argument {name}; the arguments are {}", known.join(", "))
        }
        BadArgument::Missing(name) => format!("{name} is required; send the call again with it"),
        BadArgument::Conflict(name) => {
            format!("{name} was given under two names with different values; send only {name}")
        }
        BadArgument::WrongType { name, expected } => format!("{name} must be {expected}"),
        BadArgument::InList { list, problems } => {
            let item = list.trim_end_matches('s');
            let lines =
                problems.iter().take(1000).map(|(number, problem)| format!("{item} {number}: {}", argument(problem)));
            lines.collect::<Vec<_>>().join("]\n[")
        }
    }
}

fn about_path(path: &str, problem: &PathProblem, names: &Names) -> String {
    let advise = |templates: &[&str]| names.first(templates);
    let use_shell = advise(&["; use <bash> for it", "; it needs another tool"]);
    let read_again = advise(&["; use <read> to see it, then try again", "; try again"]);
    let sentence = match problem {
        PathProblem::Malformed => {
            format!("\"{path}\" is not a path: it is empty, holds a NUL or is over 4096 bytes; give a file's path")
        }
        PathProblem::Outside { workspaces, .. } if workspaces.is_empty() => {
            format!(
                "{path} is outside the sandbox, which has no folder; its operator must grant one (in wasmtime, \
                 with --dir)"
            )
        }
        PathProblem::Outside { workspaces, can_allow_read, shell } => {
            let absolute: Vec<_> =
                workspaces.iter().filter(|path| !path.contains("/$PWD")).map(String::as_str).collect();
            let inside =
                if absolute.is_empty() { "relative to it".into() } else { format!("inside {}", absolute.join(" or ")) };
            let shell = shell.map(|name| format!("use {name}"));
            let option = can_allow_read.then(|| "ask the user to start drawknife with --allow-read DIR".to_owned());
            let ways = shell.into_iter().chain(option).collect::<Vec<_>>().join(" or ");
            let to_read = if ways.is_empty() { "" } else { ". To read it, " };
            format!("{path} leads outside the workspace; use a path {inside}{to_read}{ways}")
        }
        PathProblem::Hidden => format!(
            "{path} is hidden, as credentials and undo's history are; if you need a credential, ask the user to name \
             it with --allow-read"
        ),
        PathProblem::OnlyToRead => {
            format!("{path} may only be read; to change it, ask the user to add its folder with --workspace")
        }
        PathProblem::AbsoluteLink => {
            format!(
                "{path} is an absolute link, which this runtime does not let the tools follow; use \
                 its target's own path"
            )
        }
        PathProblem::LinkLoop => format!("{path} leads through a loop of links; use the path of a real file"),
        PathProblem::Missing { near, is_to_change } => missing_file(path, near, *is_to_change, names),
        PathProblem::IsFolder => format!("{path} is a folder; name a file{}", advise(&[", or use <ls> to list it"])),
        PathProblem::NotFolder => format!("{path} is not a folder; check the path"),
        PathProblem::Special => format!("{path} is not a regular file but a FIFO, a device or a socket{use_shell}"),
        PathProblem::System(error) => format!("{path}: {}", system(*error, names.tool.changes_files())),

        PathProblem::Binary => format!("{path} is a binary file and cannot be shown as text{use_shell}"),
        PathProblem::Pdf => read::pdf(path, names),
        PathProblem::Image(flaw) => read::unfit_image(path, flaw),
        PathProblem::PastEnd { lines } => {
            let start = advise(&["<offset>", "<range>"]);
            format!("{start} is past the end of {path}, which has {}; start at an earlier line", plural(lines, "line"))
        }
        PathProblem::PastLineEnd { line, characters } => {
            format!(
                "line {line} of {path} has {}; use a smaller {}",
                plural(characters, "character"),
                advise(&["<column>"])
            )
        }

        PathProblem::InGit => format!(
            "{path} belongs to .git, which file tools do not change{}",
            advise(&["; run git with <bash>", "; use git itself"])
        ),
        PathProblem::EndsInSlash => format!("{path}/ names a folder; add a file's name"),
        PathProblem::Reserved => {
            format!("{path} is named like a staging file, which a later save would clear; use another name")
        }
        PathProblem::NoParent => {
            format!("the folder of {path} does not exist{}", advise(&["; set <create_dirs>=true to make it"]))
        }
        PathProblem::MovedLink => {
            format!("{path} is a link, and a move could break it; move its target, or update it where it is")
        }
        PathProblem::TooLarge { cap } => {
            format!("{path} is over the limit of {cap} bytes for changing a file{use_shell}")
        }
        PathProblem::ResultTooLarge { cap } => {
            format!("{path} would be over the limit of {cap} bytes; make it smaller or split it")
        }
        PathProblem::HasNul { line } => format!("{path} is binary: it has a NUL at line {line}{use_shell}"),
        PathProblem::Undecodable { line, encoding } => format!(
            "{path} is not valid {encoding}{}, so a change could damage it; {}",
            line.map(|line| format!(" at line {line}")).unwrap_or_default(),
            advise(&["give its <encoding>, such as windows-1252, gbk or shift_jis", "convert it to UTF-8 first"])
        ),
        PathProblem::Unencodable { character, encoding } => format!(
            "{path} is in {encoding}, which cannot hold {} (U+{:04X}); use another character, or an escape",
            character.escape_debug(),
            u32::from(*character)
        ),
        PathProblem::Inexact { encoding } => {
            format!(
                "in {encoding}, this change would alter other text of {path}; replace whole lines, or convert the file first"
            )
        }
        PathProblem::Secrets => format!(
            "{path} holds secrets, which show as [hidden], and this would lose or expose them; {}leave their lines as they are. \
             Only the user can change those, or start drawknife with --show-secrets",
            advise(&["use <edit> for the rest, and "])
        ),
        PathProblem::Placeholder(line) => format!(
            "{path} was not overwritten: it would lose most of its lines, and \"{line}\" does not bring them back; {}",
            advise(&["use <edit> for the part that changes, or send the whole file", "send the whole file"])
        ),
        PathProblem::Unread => format!("{path} exists and has not been read, so it was not overwritten{read_again}"),
        PathProblem::ChangedSinceRead => {
            format!("{path} has changed since you last saw it, so it was not overwritten{read_again}")
        }
        PathProblem::OpenForWriting => {
            format!(
                "another program has {path} open for writing, and would lose its work; let it finish or stop it, then try again"
            )
        }
        PathProblem::ChangedMeanwhile => {
            format!("another program changed {path} during this call, so nothing was saved{read_again}")
        }
        PathProblem::Lossy => format!(
            "{path} has bytes that could not be decoded, and the new content holds U+FFFD where they would be lost; \
             read it in its own encoding, or write the real characters"
        ),

        PathProblem::Absent(found) => return miss::absent(path, found, names),
        PathProblem::Ambiguous(several) => return miss::ambiguous(path, several, names),
        PathProblem::Hunk(misplaced) => return miss::hunk(path, misplaced, names),
        PathProblem::InsideWords => format!(
            "no match in {path}: {}",
            advise(&["<old_text> occurs only inside longer words; give the whole word, or drop <whole_word>"])
        ),
        PathProblem::NoSuchLine { lines } => {
            format!(
                "{path} has {}; {} must be from 0 to {lines}, or -1 for the end",
                plural(lines, "line"),
                advise(&["<insert_line>"])
            )
        }
        PathProblem::Overlap { first, second } => {
            format!("edit {first} and edit {second} overlap in {path}; merge them into one")
        }
        PathProblem::StaleAnchor { anchor, around, moved_to } => {
            let hint = if moved_to.is_empty() {
                String::new()
            } else {
                format!(" (the line may now be {})", moved_to.join(" or "))
            };
            return format!("[the anchor {anchor} is stale or not unique in {path}{hint}; use a fresh one]\n{around}")
                .trim_end()
                .into();
        }
        PathProblem::NotNotebook(why) => {
            format!("{path} is not a notebook: {why}{}", advise(&["; change it with <edit>"]))
        }
        PathProblem::NoOneCell { id, matches, ids } => {
            format!(
                "{path} has {} with the id {id}; use cell-N, counting from 0, or one of: {}",
                plural(matches, "cell"),
                ids.join(", ")
            )
        }
    };
    format!("[{sentence}]")
}

fn missing_file(path: &str, near: &[String], is_to_change: bool, names: &Names) -> String {
    let spelled = |name: &String| {
        // Such names can look just like the one that was given.
        let odd: Vec<_> =
            name.chars().filter(|&c| !c.is_ascii() && !path.contains(c)).take(4).map(miss::code_point).collect();
        if odd.is_empty() { name.clone() } else { format!("{name} (with {})", odd.join(" ")) }
    };
    let advice = match is_to_change {
        true => names.first(&["; use <write> to create it", "; check the path"]),
        false => names.first(&["; look for it with <find>", "; look for it with <ls>", "; check the path"]),
    };
    if near.is_empty() {
        return format!("{path} does not exist{advice}");
    }
    format!(
        "{path} does not exist; did you mean {}? If not{}",
        near.iter().map(spelled).collect::<Vec<_>>().join(" or "),
        advice.replacen(';', ",", 1)
    )
}

fn system(error: ErrorCode, is_changing: bool) -> String {
    let cause = match error {
        BLOCKED => {
            "another user's .save.drawknife is beside it or in the workspace's own folder; if no save is running, have it removed"
        }
        BUSY => "the file is busy: another process is saving it; try again in a few seconds",
        ErrorCode::Access | ErrorCode::NotPermitted if is_changing => {
            "permission denied; the file or its folder is not writable, so ask its owner"
        }
        ErrorCode::Access | ErrorCode::NotPermitted => "permission denied; ask its owner for access",
        ErrorCode::ReadOnly => "the filesystem is read-only; use another place",
        ErrorCode::InsufficientSpace | ErrorCode::Quota => {
            "there is no space left on the disk; free some and try again"
        }
        ErrorCode::FileTooLarge => "the file would pass the system's size limit; make it smaller",
        ErrorCode::NameTooLong => "the name is too long; use a shorter one",
        ErrorCode::IllegalByteSequence => "a name on the way is not valid UTF-8; rename it first",
        ErrorCode::TextFileBusy => "it is a program that is running; stop it first",
        ErrorCode::NoEntry => "it was removed during this call; check the path and try again",
        // wasmtime reports all of these so.
        ErrorCode::Io if is_changing => {
            "an I/O error; check that the disk is not read-only or over quota and that the file is not a running program, \
             then try again"
        }
        _ => return format!("the system reported an error ({}); try again", error.name()),
    };
    cause.into()
}
