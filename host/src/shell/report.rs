//! The wording of the shell tools' replies: output first, then the state, and last how to go on.

use std::time::Instant;

use super::end::End;
use super::jobs::Jobs;
use super::output::excerpt::{self, Room};
use super::run::{Run, State};
use crate::Reply;
use crate::call::Responder;
use crate::sandbox::{BashOptions, JobOptions};

/// Some clients cut a reply that has more lines, or an error that has more bytes.
const MAX_LINES: usize = 1999;
const MAX_ERROR_BYTES: usize = 9000;
/// The longest note that says how to go on.
const WAY_ON: Room = Room { bytes: 100, lines: 1 };
/// What a page of output leaves for its usual notes.
const PAGE_NOTE_BYTES: usize = 400;

#[derive(Clone, Copy)]
pub struct Reporter {
    budget: usize,
    /// What the notice before the reply takes.
    notice: Room,
}

/// What a call to `job` did before its reply.
#[derive(Default)]
pub struct Done {
    pub matched: bool,
    /// Children that had outlived the shell were killed.
    pub killed_children: bool,
}

impl Reporter {
    pub fn new(budget: usize) -> Reporter {
        Reporter { budget, notice: Room::of("") }
    }

    /// The same for one call, which may have asked for a smaller budget.
    pub fn for_call(self, bytes: Option<u32>, responder: &Responder) -> Reporter {
        Reporter {
            budget: bytes.map_or(self.budget, |bytes| (bytes as usize).clamp(1000, self.budget)),
            notice: Room::of(responder.notice.as_deref().unwrap_or_default()),
        }
    }

    /// The longest line that any page can show.
    pub fn line_width(self) -> usize {
        self.budget.min(MAX_ERROR_BYTES) - PAGE_NOTE_BYTES
    }

    /// The reply to `bash`. It calls `make_job` if there is more to come or to see, and jobs are on offer.
    pub fn command(self, state: &mut State, options: &BashOptions, make_job: impl FnOnce() -> u64) -> Reply {
        let background = options.background_parameter.as_deref();
        let Some(end) = state.end else {
            let id = make_job();
            let how = if options.terminal { "type into it or see more" } else { "see more or wait for it" };
            let note = format!("[job {id} is still running; call {}={id} to {how}]", options.follow_with);
            return self.unseen(state, vec![note], false, || background.map(|_| id));
        };
        let mut notes = Vec::from_iter((end != End::Exit(0)).then(|| format!("[{end}]")));
        notes.extend(self.ending(state));
        if let End::TimedOut(_) = end {
            notes.push(match background {
                Some(name) => format!("[if it needs longer, raise the timeout or set {name}=true]"),
                None => "[if it needs longer, raise the timeout or split the work]".to_owned(),
            });
        }
        self.unseen(state, notes, end != End::Exit(0), || background.map(|_| make_job()))
    }

    pub fn job(self, id: u64, state: &mut State, options: &JobOptions, done: &Done) -> Reply {
        let mut notes = match state.end {
            None if options.until.is_some() && !done.matched => {
                vec![format!("[job {id} is running, and no new output has matched]")]
            }
            None => vec![format!("[job {id} is running]")],
            Some(End::Killed) => vec![format!("[job {id} was killed]")],
            Some(end) if options.kill => {
                let children = if done.killed_children { "; any child it left was killed" } else { "" };
                vec![format!("[job {id} had already stopped{children}]"), format!("[{end}]")]
            }
            Some(end) => vec![format!("[job {id} has finished]"), format!("[{end}]")],
        };
        // Paging through the output of a known failure is no new failure.
        let failed = !matches!(state.end, None | Some(End::Exit(0) | End::Killed))
            && !options.kill
            && (options.offset.is_none() || !state.reported);
        notes.extend(self.ending(state).into_iter().chain(unread(state, options.input.is_some())));
        state.touched = Instant::now();
        match options.offset {
            Some(offset) => self.page(state, offset.max(1), notes, failed),
            None => self.unseen(state, notes, failed, || Some(id)),
        }
    }

    /// The running jobs, and then the newest of the others.
    pub fn list(self, jobs: &Jobs) -> Reply {
        let describe = |(id, run): (u64, &Run)| match run.state().end {
            None => (false, format!("job {id}, running for {} s: {}\n", run.started.elapsed().as_secs(), run.title)),
            Some(end) => (true, format!("job {id}, {end}: {}\n", run.title)),
        };
        let mut lines: Vec<_> = jobs.all().rev().map(describe).collect();
        lines.sort_by_key(|&(ended, _)| ended);
        let mut room = self.room(&[], false).less(WAY_ON);
        let shown: Vec<_> = lines.iter().map(|(_, line)| line.as_str()).take_while(|line| room.take(line)).collect();
        let note = match lines.len() - shown.len() {
            _ if lines.is_empty() => Some("[there are no jobs]".to_owned()),
            0 => None,
            more => Some(format!("[and {more} more]")),
        };
        reply(shown.concat(), note.as_slice(), false)
    }

    /// The notes from a command's end, which only the first reply after it gets.
    fn ending(self, state: &mut State) -> Vec<String> {
        let (notes, most) = (std::mem::take(&mut state.notes), self.budget.min(MAX_ERROR_BYTES) / 2);
        let share =
            if notes.iter().map(|note| note.len() + 1).sum::<usize>() > most { most / notes.len() } else { most };
        let cut = |note: String| format!("{}...]", &note[..note.floor_char_boundary(share.saturating_sub(5))]);
        notes.into_iter().map(|note| if note.len() >= share { cut(note) } else { note }).collect()
    }

    /// What is new, or both its ends. `job` gives the id under which the rest can be paged.
    fn unseen(
        self,
        state: &mut State,
        mut notes: Vec<String>,
        failed: bool,
        job: impl FnOnce() -> Option<u64>,
    ) -> Reply {
        let room = self.room(&notes, failed);
        let shown_before = state.output.views().iter().any(|view| view.unseen > 0);
        let mut text = excerpt::whole(&mut state.output, room).unwrap_or_else(|| {
            let (text, omitted) = excerpt::ends(&mut state.output, room.less(WAY_ON));
            notes.extend(omitted.map(|first| match job() {
                Some(id) => format!("[for the omitted output, call job with id={id}, offset={first}]"),
                None => "[to see it all, send the output to a file]".to_owned(),
            }));
            text
        });
        if text.trim().is_empty() {
            let nothing = if shown_before { "no new output; offset=1 shows it from the start" } else { "no output" };
            text = format!("[{nothing}]\n");
        }
        state.reported = state.end.is_some();
        reply(text, &notes, failed)
    }

    fn page(self, state: &mut State, offset: u64, mut notes: Vec<String>, failed: bool) -> Reply {
        let (mut text, next) = excerpt::page(&mut state.output, offset, self.room(&notes, failed).less(WAY_ON));
        match state.output.views().iter().map(|view| view.count()).sum::<u64>() {
            0 => text = "[no output]\n".to_owned(),
            last if offset > last => text = format!("[no output at offset={offset}; the last line is {last}]\n"),
            last if next > last => {}
            _ if next == offset => notes.push(format!("[continue with offset={next}]")),
            last => notes.push(format!("[lines {offset}-{} of {last}; continue with offset={next}]", next - 1)),
        }
        state.reported = state.end.is_some();
        reply(text, &notes, failed)
    }

    /// What is left for output beside the notes. The reply's last newline is dropped.
    fn room(self, notes: &[String], failed: bool) -> Room {
        let bytes = if failed { self.budget.min(MAX_ERROR_BYTES) } else { self.budget };
        notes.iter().fold(Room { bytes: bytes + 1, lines: MAX_LINES }.less(self.notice), |room, note| room.beside(note))
    }
}

/// A note, if the program has not taken what was typed.
fn unread(state: &mut State, just_typed: bool) -> Option<String> {
    let terminal = state.terminal.as_mut()?;
    match terminal.drop_stalled() {
        0 => (just_typed && terminal.has_unread()).then(|| "[it has not read all of the input yet]".to_owned()),
        bytes => {
            Some(format!("[it is not reading its input, so the last {bytes} bytes were not typed; wait, or kill it]"))
        }
    }
}

/// `output` is empty or ends in a newline.
fn reply(mut output: String, notes: &[String], failed: bool) -> Reply {
    output.extend(notes.iter().flat_map(|note| [note, "\n"]));
    output.pop();
    if failed { Reply::error(output) } else { Reply::ok(output) }
}

pub fn started(id: u64) -> Reply {
    Reply::ok(format!("[started job {id}; call job with id={id} to see its output, wait for it or kill it]"))
}
