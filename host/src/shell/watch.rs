//! Follows one command, on a thread of its own, from its start until its shell has ended.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::bell::{Ear, poll};
use super::end::End;
use super::leftovers::{Leftovers, READ_BYTES, Source};
use super::process::Child;
use super::process::terminal::Terminal;
use super::run::Run;
use crate::contained;

/// Work to do when a command has ended, before any reply tells of that. It gives notes for that reply.
pub type AfterCommand = Box<dyn FnOnce() -> Vec<String> + Send>;

/// The most that a pipe can hold, unless root has raised the limit.
const PIPE_BYTES: usize = 1 << 20;
/// A program that asks a terminal this waits for the answer.
const WHERE_IS_THE_CURSOR: &[u8] = b"\x1b[6n";

pub struct Watch {
    run: Arc<Run>,
    /// Each until it closes.
    sources: Vec<Source>,
    /// Until the shell exits.
    exit: Option<OwnedFd>,
    ear: Ear,
    buffer: Vec<u8>,
}

impl Watch {
    pub fn new(run: &Arc<Run>, outputs: Vec<OwnedFd>, exit: OwnedFd, ear: Ear) -> Watch {
        let source = |(stream, descriptor)| Source { descriptor, stream, run: Arc::downgrade(run) };
        let sources = outputs.into_iter().enumerate().map(source).collect();
        Watch { run: run.clone(), sources, exit: Some(exit), ear, buffer: Vec::new() }
    }

    /// This is the one place where a command ends, however it does.
    pub fn run(mut self, child: Child, timeout: Option<Duration>, leftovers: &Leftovers, after: AfterCommand) {
        let end = contained(|| Ok(self.follow(child, timeout))).unwrap_or(End::Unknown);
        self.sources.drain(..).for_each(|source| leftovers.adopt(source));

        let run = &self.run;
        let steps: [Box<dyn FnOnce() -> Vec<String>>; 3] =
            [Box::new(|| run.permit.finish()), after, Box::new(|| explain(run, end))];
        run.set_end(end, steps.into_iter().flat_map(|step| contained(|| Ok(step())).unwrap_or_default()).collect());
    }

    fn follow(&mut self, child: Child, timeout: Option<Duration>) -> End {
        self.buffer.resize(READ_BYTES, 0);
        self.pump(timeout, |watch| watch.exit.is_none() || watch.run.state().stopped.is_some());
        let (exited, stopped) = (self.exit.is_none(), self.run.state().stopped);
        if !exited || stopped.is_some() {
            child.family.end(|time| self.pump(Some(time), |_| false));
        }
        // What is in the pipes now and little more, since a child may write for ever.
        let mut left = PIPE_BYTES;
        while let (1.., length @ 1..) = (left, self.step(Some(Duration::ZERO))) {
            left = left.saturating_sub(length);
        }
        self.run.state().output.finish();
        let end = if exited { child.status().map(End::from) } else { stopped.or(timeout.map(End::TimedOut)) };
        end.unwrap_or(End::Unknown)
    }

    /// Takes steps until `done`, or until `time` has passed.
    fn pump(&mut self, time: Option<Duration>, done: impl Fn(&Watch) -> bool) {
        let deadline = time.map(|time| Instant::now() + time);
        while !done(self) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            self.step(deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())));
        }
    }

    /// Waits for output, room for input, the exit or the bell, and deals with them. Gives the longest read.
    fn step(&mut self, time: Option<Duration>) -> usize {
        let typing = self.run.state().terminal.as_ref().is_some_and(Terminal::is_typing);
        let wanted = if typing { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN };
        let mut polled: Vec<_> = self.sources.iter().map(|source| PollFd::new(&source.descriptor, wanted)).collect();
        polled.push(PollFd::new(&self.ear.0, PollFlags::IN));
        polled.extend(self.exit.iter().map(|exit| PollFd::new(exit, PollFlags::IN)));
        poll(&mut polled, time);
        let ready: Vec<_> = polled.iter().map(|it| !(it.revents() - PollFlags::OUT).is_empty()).collect();

        let (mut ready, mut longest) = (ready.into_iter(), 0);
        self.sources.retain(|source| {
            let length = if ready.next() == Some(true) { source.read(&mut self.buffer) } else { Some(0) };
            longest = longest.max(length.unwrap_or(0));
            length.is_some()
        });
        if ready.next() == Some(true) {
            self.ear.listen();
        }
        self.exit.take_if(|_| ready.next() == Some(true));

        let state = &mut *self.run.state();
        if let (Some(terminal), Some((row, column))) = (&mut state.terminal, state.output.cursor()) {
            if !terminal.is_typing() && memchr::memmem::find(&self.buffer[..longest], WHERE_IS_THE_CURSOR).is_some() {
                let _ = terminal.type_in(&format!("\x1b[{};{}R", row + 1, column + 1));
            }
            terminal.flush();
        }
        longest
    }
}

/// The remedy, if a command failed because of its confinement. 126 is a program without its execute bit.
fn explain(run: &Run, end: End) -> Vec<String> {
    if !matches!(end, End::Exit(1..=125 | 127..) | End::Signal(_)) {
        return Vec::new();
    }
    let state = run.state();
    run.permit.explain(&state.output.views().iter().flat_map(|view| view.texts()).collect::<Vec<_>>())
}
