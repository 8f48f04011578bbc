//! What the operator chooses. Each field is also the command's option, and its comment that option's help.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Command, FromArgMatches, ValueEnum, ValueHint};

/// How to open the tools. Start from [`Options::new`] and set what differs, or flatten it into a clap parser.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// The folders that the tools may touch. Relative paths in calls start at the first.
    #[arg(long = "workspace", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub workspaces: Vec<PathBuf>,
    /// Offer no changing tools and no shell, and grant the workspaces for reading only.
    #[arg(long)]
    pub read_only: bool,
    /// Another agent's tool names and shapes, such as `claude-code` or `codex`.
    #[arg(long, value_name = "NAME")]
    pub dialect: Option<String>,
    /// Offer only these tools, if any are named; a name after `+` is offered beside the dialect's.
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = trimmed)]
    pub tools: Vec<String>,
    /// Whether and how commands run.
    #[arg(long, value_name = "MODE", default_value = "confined")]
    pub bash: Bash,
    /// Offer background commands and the `job` tool. On by default; turn it off for a single call.
    #[arg(skip = true)]
    pub jobs: bool,
    /// The calls are one conversation, so `write` replaces only a file that it has read or changed.
    /// On by default; turn it off for a single call.
    #[arg(skip = true)]
    pub conversation: bool,
    /// Show the secret values of `.env` files, which otherwise read as `[hidden]`.
    #[arg(long)]
    pub show_secrets: bool,
    /// More folders that a confined command may write in.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub allow_write: Vec<PathBuf>,
    /// More folders for the tools to read. A credential store stays hidden unless it is itself named.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::AnyPath)]
    pub allow_read: Vec<PathBuf>,
    /// More paths to hide as the credential stores are. They lie outside the workspaces.
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub deny_read: Vec<PathBuf>,
    /// Variables that commands receive although they look like secrets.
    #[arg(long, value_name = "NAME")]
    pub keep_env: Vec<String>,
    /// Whether to keep what each call replaces, in `$XDG_STATE_HOME/drawknife`, and offer `undo`.
    #[arg(long, value_name = "on|off", default_value = "on", action = ArgAction::Set, value_parser = on_or_off())]
    pub history: bool,
    /// The longest reply: 30,000 bytes by default, and from 1,000 to 50,000,000.
    #[arg(long, value_name = "N")]
    pub max_output_bytes: Option<u32>,
    /// The largest file to edit or write: 10,000,000 bytes by default, and at most 500,000,000.
    #[arg(long, value_name = "N")]
    pub max_file_bytes: Option<u32>,
    /// Whether a conversation keeps an index in memory, which makes searches faster and changes no reply.
    #[arg(long, value_name = "on|off", default_value = "on", action = ArgAction::Set, value_parser = on_or_off())]
    pub index: bool,
    /// The most memory that one instance of the component may take, and all searches together.
    /// By default 1 GiB, or eight times `max_file_bytes` if that is more.
    #[arg(skip)]
    pub max_memory_bytes: Option<usize>,
    /// How long a file tool or a search may run: two minutes by default. A save is never interrupted.
    #[arg(skip = Duration::from_secs(120))]
    pub time_limit: Duration,
}

impl Options {
    /// The defaults, with one workspace.
    pub fn new(workspace: impl Into<PathBuf>) -> Options {
        let none_given = Options::augment_args(Command::new("drawknife")).get_matches_from(["drawknife"]);
        let defaults = Options::from_arg_matches(&none_given).expect("no option is required");
        Options { workspaces: vec![workspace.into()], ..defaults }
    }
}

fn on_or_off() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn trimmed(name: &str) -> Result<String, Infallible> {
    Ok(name.trim().to_owned())
}

/// Whether and how commands run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Bash {
    /// Commands may read all but credentials, and write only in the workspaces, scratch folders and
    /// package managers' stores. Where the system cannot enforce that, they are refused.
    Confined,
    /// The same, but the stores are read-only and no other machine can be reached.
    Strict,
    /// Commands may do whatever the user may.
    Unconfined,
    /// No shell tools are offered.
    Off,
}
