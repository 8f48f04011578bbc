//! The wording of the shell tools' replies.

use std::time::Instant;

use super::excerpt;
use super::output::{MAX_LINE_WIDTH, Output};
use super::refusal::Refusal;
use super::run::{End, State};
use crate::Reply;
use crate::sandbox::JobOptions;

/// The most that the notes around a page of output take.
const PAGE_NOTE_BYTES: usize = 400;

#[derive(Clone, Copy)]
pub struct Reporter {
    pub budget: usize,
}

impl Reporter {
    /// The longest line that a page can show.
    pub fn line_width(self) -> usize {
        (self.budget - PAGE_NOTE_BYTES).min(MAX_LINE_WIDTH)
    }

    /// Whether the reply to a foreground command can hold all of its output.
    pub fn fits(self, state: &State, background: Option<&str>) -> bool {
        excerpt::fits(&state.output, self.room(&self.command_notes(state, background)))
    }

    /// The reply to a foreground command. `background` is the parameter's name, if there is one.
    pub fn command(self, state: &mut State, job: Option<u64>, background: Option<&str>) -> Reply {
        let notes = self.command_notes(state, background);
        let mut text = excerpt::unseen(&mut state.output, self.room(&notes), job);
        if text.trim().is_empty() {
            text = "[no output]\n".to_owned();
        }
        state.reported = true;
        reply(text, &notes, state.end != Some(End::Exit(0)))
    }

    pub fn job(self, state: &mut State, options: &JobOptions) -> Reply {
        let (id, offset) = (options.id, options.offset.map(|offset| offset.max(1)));
        if !state.output.wanted {
            return Refusal::Forgotten(id).into();
        }
        let lines = |output: &Output| output.streams.iter().map(|stream| stream.lines()).sum::<u64>();
        let mut notes = match state.end {
            None if options.kill => vec![format!("[job {id} was sent KILL, and is still running]")],
            None => vec![format!("[job {id} is running]")],
            Some(End::Killed) => vec![format!("[job {id} was killed]")],
            Some(end) if options.kill => {
                let children = if state.stopped == Some(End::Killed) { "; any child it left was killed" } else { "" };
                vec![format!("[job {id} had already stopped{children}]"), describe(end)]
            }
            Some(end) => vec![format!("[job {id} has finished]"), describe(end)],
        };
        // Paging through the output of a known failure is no new failure.
        let failed = !matches!(state.end, None | Some(End::Exit(0) | End::Killed))
            && !options.kill
            && (offset.is_none() || !state.reported);
        let mut text = match offset {
            Some(offset) => excerpt::page(&mut state.output, offset, self.line_width()),
            None => {
                notes.extend(self.denial(state));
                excerpt::unseen(&mut state.output, self.room(&notes), Some(id))
            }
        };
        if text.is_empty() {
            text = match (offset, lines(&state.output)) {
                (_, 0) => "[no output]\n".to_owned(),
                (Some(offset), last) => format!("[no output at offset={offset}; the last line is {last}]\n"),
                (None, _) => "[no new output; offset=1 shows it from the start]\n".to_owned(),
            };
        }
        (state.reported, state.touched) = (state.end.is_some(), Instant::now());
        reply(text, &notes, failed)
    }

    fn command_notes(self, state: &State, background: Option<&str>) -> Vec<String> {
        let mut notes = Vec::from_iter(state.end.filter(|&end| end != End::Exit(0)).map(describe));
        if let Some(End::TimedOut(_)) = state.end {
            notes.push(match background {
                Some(name) => format!("[if it needs longer, raise the timeout or set {name}=true]"),
                None => "[if it needs longer, raise the timeout or split the work]".to_owned(),
            });
        }
        notes.extend(self.denial(state));
        notes
    }

    /// What confinement has to say about the command.
    fn denial(self, state: &State) -> Vec<String> {
        let mut notes = state.notes.clone();
        // 126 is a program without its execute bit.
        if matches!(state.end, Some(End::Exit(1..=125 | 127..) | End::Signal(_))) {
            notes.extend(state.permit.explain(&state.output.streams.each_ref().map(|stream| stream.text.as_str())));
        }
        notes
    }

    /// The bytes left for output, whose last newline is dropped if no note follows it.
    fn room(self, notes: &[String]) -> usize {
        self.budget + 1 - notes.iter().map(|note| note.len() + 1).sum::<usize>()
    }
}

/// `output` ends in a newline.
fn reply(mut output: String, notes: &[String], failed: bool) -> Reply {
    output.extend(notes.iter().flat_map(|note| [note, "\n"]));
    output.pop();
    if failed { Reply::error(output) } else { Reply::ok(output) }
}

pub fn started(id: u64) -> Reply {
    Reply::ok(format!("[started job {id}; call job with id={id} to see its output, wait for it or kill it]"))
}

fn describe(end: End) -> String {
    match end {
        End::Exit(code) => format!("[exit code {code}]"),
        End::Signal(number) => format!("[ended by signal {number}{}]", signal_name(number)),
        End::TimedOut(limit) => format!("[timed out after {} s]", limit.as_millis() as f64 / 1000.0),
        End::Cancelled => "[cancelled]".to_owned(),
        End::Killed => "[killed]".to_owned(),
        End::Closed => "[stopped, because the tools were closed]".to_owned(),
        End::Unknown => "[ended, but its exit code was lost]".to_owned(),
    }
}

fn signal_name(number: i32) -> &'static str {
    match number {
        libc::SIGHUP => ", SIGHUP",
        libc::SIGINT => ", SIGINT",
        libc::SIGILL => ", SIGILL",
        libc::SIGABRT => ", SIGABRT",
        libc::SIGBUS => ", SIGBUS",
        libc::SIGFPE => ", SIGFPE",
        libc::SIGKILL => ", SIGKILL",
        libc::SIGSEGV => ", SIGSEGV",
        libc::SIGPIPE => ", SIGPIPE",
        libc::SIGTERM => ", SIGTERM",
        libc::SIGXFSZ => ", SIGXFSZ",
        _ => "",
    }
}
