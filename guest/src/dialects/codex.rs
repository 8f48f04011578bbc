//! Codex. Its sessions are jobs.

use super::Dialect;
use super::own::{self, APPLY_PATCH, BASH, FIND, GREP, JOB, LS, READ};
use crate::protocol::{Args, Call, Run, Tool};
use crate::refusal::Refusal;
use crate::request::{Parameter, Type};
use crate::text::lines::Numbering;
use crate::tools::read::Read;
use crate::tools::shell::{self, Bash, Job};
use crate::{BashOptions, JobOptions};

pub const DIALECT: Dialect = Dialect::new(
    "codex",
    Numbering::Plain("|"),
    &[APPLY_PATCH, READ, VIEW_IMAGE, GREP, FIND, LS, BASH, JOB, EXEC_COMMAND, WRITE_STDIN],
);

const VIEW_IMAGE: Tool = READ
    .shaped("view_image", &[Read::path, Parameter::unused("detail", Type::Filter).unlisted()])
    .about("View a PNG, JPEG, GIF or WebP file.");

const EXEC_COMMAND: Tool = BASH
    .shaped(
        "exec_command",
        &[
            Bash::command.named("cmd"),
            Bash::cwd.named("workdir"),
            Bash::terminal.named("tty"),
            Bash::wait_ms.named("yield_time_ms").default("10000"),
            Bash::max_tokens.named("max_output_tokens"),
            Bash::background.unlisted(),
            Bash::permissions.named("sandbox_permissions").unlisted(),
            Parameter::unused("shell", Type::Text).unlisted(),
            Parameter::unused("login", Type::Flag).unlisted(),
            Parameter::unused("justification", Type::Text).unlisted(),
            Parameter::unused("prefix_rule", Type::List(&[])).unlisted(),
        ],
    )
    .about("Run a command in a fresh bash. If it still runs after <wait_ms>, the reply gives an id for write_stdin.")
    .run(Run::Bash(exec_command));

const WRITE_STDIN: Tool = JOB
    .shaped(
        "write_stdin",
        &[
            Job::id.named("session_id").required(),
            Job::input.named("chars"),
            Job::wait_ms.named("yield_time_ms"),
            Job::max_tokens.named("max_output_tokens"),
        ],
    )
    .about(
        "Type into a command that was started with a tty, and get its new output. Without <input>, only wait and look.",
    )
    .run(Run::Job(write_stdin));

fn exec_command(call: &mut Call, args: Args) -> Result<BashOptions, Refusal> {
    let mut options = own::bash(call, &args.request())?;
    if call.names.tools.iter().any(|tool| tool.name == WRITE_STDIN.name) {
        options.follow_with = "write_stdin with session_id".to_owned();
    }
    Ok(options)
}

fn write_stdin(_: &mut Call, args: Args) -> Result<JobOptions, Refusal> {
    let options = shell::job_options(args.request())?;
    Ok(JobOptions { wait_ms: options.wait_ms.or(options.input.is_none().then_some(5000)), ..options })
}
