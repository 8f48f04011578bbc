//! `bash` and `job`. The host runs them; here their requests become its options.

use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::workspace::{Kind, Workspace};
use crate::{BashOptions, JobOptions};

const DEFAULT_MS: f64 = 30_000.0;
const MOST_MS: f64 = 600_000.0;

request! {
    pub struct Bash {
        command: String,
        /// Seconds: 30 by default, 600 at most
        timeout: Option<f64>,
        cwd: Option<String>,
        background: bool,
        /// Milliseconds: 120000 by default
        timeout_ms: Option<f64>,
        default_ms: Option<f64>,
        most_ms: Option<f64>,
    }
}

request! {
    pub struct Job {
        id: i64,
        /// Seconds to wait for it to end
        wait: Option<f64>,
        kill: bool,
        /// Show the output from this line
        offset: Option<i64>,
    }
}

pub fn bash_options(
    workspace: &Workspace,
    request: &Bash,
    background_parameter: Option<&str>,
) -> Result<BashOptions, Refusal> {
    let (found, kind) = workspace.existing(request.cwd.as_deref().unwrap_or("."))?;
    if kind != Kind::Folder {
        return Err(found.refuse(PathProblem::NotFolder));
    }
    let given =
        request.timeout_ms.or(request.timeout.map(|seconds| seconds * 1000.0)).filter(|&timeout| timeout != 0.0);
    if given.is_some_and(|timeout| timeout < 0.0) {
        return Err(Refusal::Rule("timeout must be more than 0; leave it out for the default"));
    }
    let background = request.background;
    if background && background_parameter.is_none() {
        return Err(Refusal::Rule("background commands are not on offer here; run it in the foreground"));
    }
    let timeout = given.or((!background).then(|| request.default_ms.unwrap_or(DEFAULT_MS)));
    let most = request.most_ms.unwrap_or(MOST_MS);
    Ok(BashOptions {
        cwd: found.place.absolute(),
        timeout_ms: timeout.map(|timeout| timeout.min(most).ceil() as u32),
        background,
        background_parameter: background_parameter.map(String::from),
    })
}

pub fn job_options(request: &Job) -> Result<JobOptions, Refusal> {
    let id = u64::try_from(request.id).or(Err(Refusal::Rule("job ids count from 1; give the id of a job")))?;
    let offset = match request.offset {
        Some(..0) => return Err(Refusal::Rule("<offset> counts lines from 1; leave it out for the newest output")),
        offset => offset.map(|offset| offset.max(1) as u64),
    };
    let wait_ms = (request.wait.unwrap_or(0.0) * 1000.0).clamp(0.0, MOST_MS) as u32;
    Ok(JobOptions { id, wait_ms, kill: request.kill, offset })
}
