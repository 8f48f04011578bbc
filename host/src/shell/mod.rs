//! The `bash` and `job` tools.
//!
//! A command is started on the caller's thread (`launch`, `primed`, `process`) and then belongs to a thread of its own
//! (`watch`), which gathers its `output` into a shared record (`run`) until the shell ends. After that `leftovers`
//! reads for its children. A call waits on another thread (`wait`), and `report` words its reply.
//! `jobs` numbers the records that can be asked about later. What a command may touch is decided in `crate::confine`.

mod bell;
mod command;
mod end;
mod jobs;
mod launch;
mod leftovers;
mod login;
mod output;
mod primed;
mod process;
mod refusal;
mod report;
mod run;
#[cfg(test)]
mod tests;
mod thread;
mod wait;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::call::{Cancel, Responder};
use crate::confine::{Guard, Permit};
use crate::sandbox::{BashOptions, JobOptions};
use crate::{Options, lock};
pub(crate) use command::command;
use end::End;
use jobs::Jobs;
use launch::Launcher;
use leftovers::Leftovers;
use primed::Launched;
use process::Child;
use refusal::Refusal;
use report::{Done, Reporter};
use run::{Run, State};
use thread::Thread;
use wait::Wait;
pub(crate) use watch::AfterCommand;
use watch::Watch;

/// How long `close` waits for running commands to end, and for the work that follows their end.
const LONGEST_STOP: Duration = Duration::from_secs(3);

/// Runs one conversation's commands. Neither tool waits on the thread that calls it.
pub(crate) struct Shell {
    workspaces: Vec<PathBuf>,
    guard: Guard,
    reporter: Reporter,
    jobs: Arc<Mutex<Jobs>>,
    /// Whether more than one call is expected.
    looks_ahead: bool,
    /// Made for the first command, so that a conversation without one pays nothing.
    setup: OnceLock<(Launcher, Arc<Leftovers>)>,
    /// The newest command's, to clean up after the children that only `close` ends.
    last_permit: Mutex<Option<Arc<Permit>>>,
}

impl Shell {
    /// `workspaces` are canonical, and `max_output_bytes` is at least 1,000.
    pub fn new(options: &Options, workspaces: &[PathBuf], max_output_bytes: usize) -> Result<Shell, String> {
        Ok(Shell {
            workspaces: workspaces.to_vec(),
            guard: Guard::new(options, workspaces)?,
            reporter: Reporter::new(max_output_bytes),
            jobs: Arc::default(),
            looks_ahead: options.jobs,
            setup: OnceLock::new(),
            last_permit: Mutex::default(),
        })
    }

    /// `after` runs on the command's own thread, even if the command does not start, unless no thread does.
    pub fn bash(&self, command: String, options: BashOptions, after: AfterCommand, responder: Responder) {
        let (watcher, waiter) = match Thread::new().and_then(|watcher| Ok((watcher, Thread::new()?))) {
            Ok(threads) => threads,
            Err(error) => return responder.send(Refusal::from(error).into()),
        };
        // Held until the command is listed, so that `close` cannot miss it.
        let mut jobs = lock(&self.jobs);
        let is_job = options.background || options.terminal;
        let (run, child, watch, leftovers) = match jobs.admit(is_job).and_then(|()| self.start(&command, &options)) {
            Ok(started) => started,
            Err(refusal) => {
                return waiter.answer(responder, |_| {
                    after();
                    refusal.into()
                });
            }
        };
        jobs.track(&run);
        let id = is_job.then(|| jobs.add(&run));
        drop(jobs);

        let (jobs, timeout) = (self.jobs.clone(), options.timeout_ms.map(millis));
        watcher.run(move || {
            watch.run(child, timeout, &leftovers, after);
            lock(&jobs).trim();
        });
        let permit = run.permit.clone();
        match id.filter(|_| options.background) {
            Some(id) => responder.send(report::started(id)),
            None => self.await_reply(waiter, run, id, options, responder),
        }
        self.setup.get().filter(|_| self.looks_ahead).inspect(|(launcher, _)| launcher.look_ahead(&permit));
    }

    /// Answers a call to `bash` when its command ends, or goes on as a job. `id` is present if it is one already.
    fn await_reply(&self, thread: Thread, run: Arc<Run>, id: Option<u64>, options: BashOptions, responder: Responder) {
        let (jobs, reporter, stopped) =
            (self.jobs.clone(), self.reporter.for_call(options.max_output_bytes, &responder), run.clone());
        responder.cancel.then(move || stopped.stop(End::Cancelled));
        thread.answer(responder, move |cancel| {
            let time = options.wait_ms.map(millis);
            if options.terminal { Wait::Pause(time) } else { Wait::Time(time) }.wait(&run, &Cancel::default());
            // A late cancel must spare the job, and the children that outlive the shell.
            cancel.then(|| ());
            let mut jobs = lock(&jobs);
            let reply = reporter.command(&mut run.state(), &options, || id.unwrap_or_else(|| jobs.add(&run)));
            jobs.trim();
            reply
        });
    }

    fn start(&self, command: &str, options: &BashOptions) -> Result<(Arc<Run>, Child, Watch, Arc<Leftovers>), Refusal> {
        let folder = launch::folder(&options.cwd, &self.workspaces)?;
        // A failure is not remembered, since its cause may pass.
        let (launcher, leftovers) = match self.setup.get() {
            Some(setup) => setup,
            None => {
                let setup = (Launcher::new(&self.workspaces[0])?, Arc::new(Leftovers::start()?));
                self.setup.get_or_init(|| setup)
            }
        };
        let (permit, (bell, ear)) =
            (Arc::new(self.guard.prepare(command, &folder, &launcher.recipe.path)?), bell::bell()?);
        let Launched { child, exit, outputs, terminal } =
            launcher.launch(command, &folder, options.terminal, &permit)?;
        *lock(&self.last_permit) = Some(permit.clone());
        let run =
            Run::new(command, child.family.clone(), permit, State::new(self.reporter.line_width(), terminal, bell));
        let watch = Watch::new(&run, outputs, exit, ear);
        Ok((run, child, watch, leftovers.clone()))
    }

    pub fn job(&self, options: JobOptions, responder: Responder) {
        let reporter = self.reporter.for_call(options.max_output_bytes, &responder);
        let Some(id) = options.id else { return responder.send(reporter.list(&lock(&self.jobs))) };
        let (thread, run, wait) = match self.act_on(id, &options) {
            Ok(begun) => begun,
            Err(refusal) => return responder.send(refusal.into()),
        };
        let waited_for = Arc::downgrade(&run);
        responder.cancel.then(move || waited_for.upgrade().iter().for_each(|run| run.wake()));
        thread.answer(responder, move |cancel| {
            let mut done = Done { matched: wait.wait(&run, cancel), ..Done::default() };
            if options.kill && run.state().end.is_some() && run.family.end(std::thread::sleep) {
                done.killed_children = true;
                let notes = run.permit.finish();
                run.state().notes.extend(notes);
            }
            // Nobody reads the reply to a cancelled call, so it must not use up the new output.
            if cancel.is_set() {
                Refusal::Cancelled.into()
            } else {
                reporter.job(id, &mut run.state(), &options, &done)
            }
        });
    }

    /// Does the part of a call to `job` that must keep its place among the calls, and says what to wait for then.
    fn act_on(&self, id: u64, options: &JobOptions) -> Result<(Thread, Arc<Run>, Wait), Refusal> {
        let (run, time) = (lock(&self.jobs).get(id)?, options.wait_ms.map(millis));
        let wait = match (&options.until, &options.input) {
            _ if options.kill => Wait::Time(None),
            (Some(pattern), _) => Wait::for_match(pattern, time)?,
            (None, Some(_)) => Wait::Pause(time),
            (None, None) => Wait::Time(time.or(Some(Duration::ZERO))),
        };
        let thread = Thread::new()?;
        match &options.input {
            _ if options.kill => run.stop(End::Killed),
            Some(input) => run.type_in(id, input)?,
            None => {}
        }
        Ok((thread, run, wait))
    }

    /// Ends every command and whatever they left running, waits for that, and refuses later calls.
    pub fn close(&self) {
        let (runs, deadline) = (lock(&self.jobs).close(), Instant::now() + LONGEST_STOP);
        runs.iter().for_each(|run| run.stop(End::Closed));
        for run in &runs {
            while let Some(state) = Some(run.state()).filter(|state| state.end.is_none() && Instant::now() < deadline) {
                run.sleep(state, Some(deadline), false);
            }
        }
        if self.setup.get().is_some_and(|(launcher, _)| launcher.close()) {
            lock(&self.last_permit).iter().for_each(|permit| drop(permit.finish()));
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.close();
    }
}

fn millis(ms: u32) -> Duration {
    Duration::from_millis(ms.into())
}
