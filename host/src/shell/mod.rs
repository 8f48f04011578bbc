//! The `bash` and `job` tools.
//!
//! A command is started on the caller's thread (`launch`, `spawn`) and then belongs to a thread of
//! its own (`watch`), which gathers its output (`clean`, `output`) into a shared record (`run`).
//! `jobs` numbers the records that can be asked about later; `excerpt` and `report` make replies of them.

mod clean;
mod excerpt;
mod jobs;
mod launch;
mod output;
mod refusal;
mod report;
mod run;
mod spawn;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::call::Responder;
use crate::confine::Guard;
use crate::sandbox::{BashOptions, JobOptions};
use crate::{Options, Reply, lock};
use jobs::Jobs;
use launch::Launcher;
use refusal::Refusal;
use report::Reporter;
use run::{End, Run};
use watch::Watch;

/// Runs one conversation's commands. Neither tool waits on the thread that calls it.
pub(crate) struct Shell {
    guard: Guard,
    launcher: Launcher,
    reporter: Reporter,
    jobs: Arc<Mutex<Jobs>>,
}

impl Shell {
    /// `workspaces` are canonical, and `max_output_bytes` is at least 1,000.
    pub fn new(options: &Options, workspaces: &[PathBuf], max_output_bytes: usize) -> Result<Shell, String> {
        let (guard, launcher) = (Guard::new(options, workspaces)?, Launcher::new(workspaces));
        let reporter = Reporter { budget: max_output_bytes };
        Ok(Shell { guard, launcher, reporter, jobs: Arc::default() })
    }

    pub fn bash(&self, command: String, options: BashOptions, responder: Responder) {
        if responder.cancel.is_set() {
            return responder.send(Refusal::Cancelled.into());
        }
        // Held until the command is listed, so that `close` cannot miss it.
        let mut jobs = lock(&self.jobs);
        let started = jobs.admit(options.background).and_then(|()| {
            let thread = Thread::new()?;
            let permit =
                self.guard.prepare(&command, options.cwd.as_ref(), &std::env::var_os("PATH").unwrap_or_default());
            let permit = Arc::new(permit.map_err(Refusal::CannotConfine)?);
            let (run, stop) = Run::new(self.reporter.line_width(), permit.clone())?;
            let child = self.launcher.launch(&command, &options.cwd, &permit)?;
            let timeout = options.timeout_ms.map(|ms| Duration::from_millis(ms.into()));
            Ok((thread, run.clone(), Watch::new(child, run, stop, timeout)))
        });
        let (thread, run, watch) = match started {
            Ok(started) => started,
            Err(refusal) => return responder.send(refusal.into()),
        };
        jobs.track(&run);
        let waiting = if options.background {
            responder.send(report::started(jobs.add(&run)));
            None
        } else {
            let run = run.clone();
            responder.cancel.then(move || run.stop(End::Cancelled));
            Some(responder)
        };
        drop(jobs);

        let (jobs, reporter) = (self.jobs.clone(), self.reporter);
        thread.run(move || {
            watch.run(|| match waiting {
                Some(responder) => {
                    // A late cancel must spare the children that outlive the shell.
                    responder.cancel.then(|| ());
                    responder.send(conclude(&run, &jobs, reporter, options.background_parameter.as_deref()));
                }
                None => lock(&jobs).trim(),
            });
        });
    }

    pub fn job(&self, options: JobOptions, responder: Responder) {
        let run = match lock(&self.jobs).get(options.id) {
            Ok(run) => run,
            Err(refusal) => return responder.send(refusal.into()),
        };
        let reporter = self.reporter;
        let wait = if options.kill { watch::LONGEST_STOP } else { Duration::from_millis(options.wait_ms.into()) };
        let deadline = Instant::now() + wait;
        let settled = move |state: &run::State| if options.kill { state.gone } else { state.end.is_some() };
        if options.kill {
            run.stop(End::Killed);
        }
        if wait.is_zero() || settled(&run.state()) {
            return responder.send(reporter.job(&mut run.state(), &options));
        }
        let thread = match Thread::new() {
            Ok(thread) => thread,
            Err(error) => return responder.send(Refusal::from(error).into()),
        };
        let waited_for = Arc::downgrade(&run);
        responder.cancel.then(move || waited_for.upgrade().iter().for_each(|run| run.wake()));
        thread.run(move || {
            let mut state = run.wait(deadline, |state| settled(state) || responder.cancel.is_set());
            // Nobody reads the reply to a cancelled call, so it must not use up the new output.
            let cancelled = responder.cancel.is_set();
            let reply = if cancelled { Refusal::Cancelled.into() } else { reporter.job(&mut state, &options) };
            drop(state);
            responder.send(reply);
        });
    }

    /// Ends every command and whatever they left running, waits for that, and refuses later calls.
    pub fn close(&self) {
        let runs = lock(&self.jobs).close();
        let deadline = Instant::now() + watch::LONGEST_STOP;
        for run in &runs {
            run.stop(End::Closed);
        }
        for run in &runs {
            drop(run.wait(deadline, |state| state.gone));
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.close();
    }
}

/// The reply to a foreground command, which becomes a job only if there is more to page through.
fn conclude(run: &Arc<Run>, jobs: &Mutex<Jobs>, reporter: Reporter, background: Option<&str>) -> Reply {
    let pageable = background.is_some() && !reporter.fits(&run.state(), background);
    // Held until the reply is made, so that no other job displaces this one first.
    let mut jobs = pageable.then(|| lock(jobs));
    let id = jobs.as_mut().map(|jobs| jobs.add(run));
    let mut state = run.state();
    let reply = reporter.command(&mut state, id, background);
    if id.is_none() {
        state.output.discard();
    }
    reply
}

/// A thread that is started before its work is known, so that the lack of one is a clean refusal.
struct Thread(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl Thread {
    fn new() -> std::io::Result<Thread> {
        let (sender, work) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        std::thread::Builder::new().name("shell".into()).spawn(move || work.recv().map(|work| work()))?;
        Ok(Thread(sender))
    }

    fn run(self, work: impl FnOnce() + Send + 'static) {
        // The receiver waits for exactly this.
        let _ = self.0.send(Box::new(work));
    }
}
