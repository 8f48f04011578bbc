//! `bash` and `job`. The host runs them; here their requests become its options.

use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::workspace::{Kind, Workspace};
use crate::{BashOptions, JobOptions};

/// With no timeout, a command becomes a job after the first of these. Where it cannot, it is killed after the second.
const PATIENCE_MS: f64 = 30_000.0;
const DEFAULT_MS: f64 = 120_000.0;
const MOST_MS: f64 = 600_000.0;

request! {
    pub struct Bash {
        command: String,
        /// Seconds until it is killed, up to 600
        timeout: Option<f64>,
        cwd: Option<String>,
        /// Start it as a job, for a server
        background: bool,
        /// Give it a terminal, for a REPL or prompts
        terminal: bool as everywhere,
        /// Milliseconds until it is killed
        timeout_ms: Option<f64> as everywhere,
        /// Milliseconds to wait for its end
        wait_ms: Option<f64>,
        /// A smaller limit for the reply
        max_tokens: Option<u64>,
        default_ms: Option<f64>,
        most_ms: Option<f64>,
        restart: bool,
        unconfined: bool,
        permissions: Option<String>,
    }
}

request! {
    pub struct Job {
        id: Option<u64>,
        /// Seconds to wait for its end
        wait: Option<f64>,
        kill: bool,
        /// Show output from this line
        offset: Option<i64>,
        /// A regex to wait for in new output
        until: Option<String>,
        /// Keys to type: \n is Enter, \u0003 Ctrl-C
        input: Option<String>,
        /// Milliseconds to wait for output
        wait_ms: Option<f64>,
        /// A smaller limit for the reply
        max_tokens: Option<u64>,
    }
}

/// There are jobs only if there is a `background_parameter`.
pub fn bash_options(
    workspace: &Workspace,
    request: &Bash,
    background_parameter: Option<&str>,
) -> Result<BashOptions, Refusal> {
    let (found, kind) = workspace.existing(request.cwd.as_deref().unwrap_or("."))?;
    if kind != Kind::Folder {
        return Err(found.refuse(PathProblem::NotFolder));
    }
    let (&Bash { background, terminal, .. }, has_jobs) = (request, background_parameter.is_some());
    let timeout = given(request.timeout_ms, request.timeout);
    if timeout.is_some_and(|timeout| timeout < 0.0) {
        return Err(Refusal::Rule("timeout must be more than 0; leave it out for the default"));
    } else if background && !has_jobs {
        return Err(Refusal::Rule("background commands are not on offer here; run it in the foreground"));
    } else if terminal && !has_jobs {
        return Err(Refusal::Rule("terminals are not on offer here; pipe the answers in, or give them as options"));
    } else if request.unconfined || request.permissions.as_ref().is_some_and(|asked| asked != "use_default") {
        return Err(Refusal::Rule(
            "a call cannot change the confinement; run it as it is, and a denial will say what to ask the user for",
        ));
    }
    let timeout = timeout.or((!has_jobs).then(|| request.default_ms.unwrap_or(DEFAULT_MS)));
    let wait = given(request.wait_ms, None).or((timeout.is_none() && !terminal).then_some(PATIENCE_MS));
    let only_restarts = request.restart && request.command.is_empty();
    Ok(BashOptions {
        answer: only_restarts.then(|| "[each command starts in a fresh bash, so the next one will too]".to_owned()),
        cwd: found.place.absolute(),
        timeout_ms: timeout.map(|timeout| whole(timeout.min(request.most_ms.unwrap_or(MOST_MS)))),
        wait_ms: wait.filter(|_| has_jobs).map(whole),
        background,
        terminal,
        background_parameter: background_parameter.map(String::from),
        follow_with: "job with id".to_owned(),
        max_output_bytes: request.max_tokens.map(bytes),
    })
}

pub fn job_options(request: Job) -> Result<JobOptions, Refusal> {
    let Job { id, kill, until, input, .. } = request;
    let offset = match request.offset {
        Some(..0) => return Err(Refusal::Rule("<offset> counts lines from 1; leave it out for the newest output")),
        offset => offset.map(|offset| offset.max(1) as u64),
    };
    if id.is_none() && (kill || until.is_some() || input.is_some()) {
        return Err(Refusal::Rule("give the <id> of a job; a call with no arguments lists them"));
    } else if kill && input.is_some() {
        return Err(Refusal::Rule("a job that is killed takes no <input>; send one or the other"));
    }
    let wait_ms = given(request.wait_ms, request.wait).map(whole);
    Ok(JobOptions { id, wait_ms, kill, offset, until, input, max_output_bytes: request.max_tokens.map(bytes) })
}

/// A time in milliseconds. Zero is a filler.
fn given(ms: Option<f64>, seconds: Option<f64>) -> Option<f64> {
    [ms, seconds.map(|seconds| seconds * 1000.0)].into_iter().flatten().find(|&ms| ms != 0.0)
}

fn whole(ms: f64) -> u32 {
    ms.min(MOST_MS).ceil() as u32
}

/// A token is about four bytes.
fn bytes(tokens: u64) -> u32 {
    tokens.saturating_mul(4).try_into().unwrap_or(u32::MAX)
}
