//! The command line, and the library options that it comes to.

use std::env;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueHint};
use drawknife::{Format, Options, Tools};

use crate::Result;

const EXAMPLES: &str = r#"Examples:
  drawknife mcp --workspace ~/project
  drawknife call read '{"path": "app.py"}'
  drawknife call edit '{"path": "app.py", "old_text": "retries = 1", "new_text": "retries = 3"}'
  drawknife undo
  drawknife tools --format anthropic

Options follow the subcommand: see `drawknife mcp --help`."#;

const MCP_EXAMPLES: &str = "Examples:
  drawknife mcp --workspace ~/project
  drawknife mcp --workspace ~/project --workspace ~/notes --read-only
  drawknife mcp --dialect claude-code --allow-write ~/.cargo --keep-env GH_TOKEN

The default workspace is the current folder. Repeat an option to give it several values.";

const CALL_EXAMPLES: &str = r#"Examples:
  drawknife call grep '{"pattern": "TODO", "glob": "*.py"}'
  echo '{"path": "notes.txt", "content": "hello"}' | drawknife call write --json
  drawknife call apply_patch --dialect codex < change.patch

Exit code: 0 for success, 1 for a refusal or a failed command, 2 for misuse."#;

/// The file and shell tools of a coding agent: exact edits and safe saves, in a WebAssembly sandbox.
#[derive(Parser)]
#[command(name = "drawknife", version, propagate_version = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the tools over MCP on stdin and stdout
    #[command(after_help = MCP_EXAMPLES)]
    Mcp {
        #[command(flatten)]
        grants: Grants,
    },
    /// Run one tool and print its reply
    #[command(after_help = CALL_EXAMPLES)]
    Call {
        /// A name that `drawknife tools` lists
        tool: String,
        /// The arguments, as a JSON object; read from stdin if absent
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
        /// Print the reply as {"text", "is_error", "image"?}
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        grants: Grants,
    },
    /// Take back the workspace's latest change that is not yet undone
    Undo {
        /// Take back this change instead; `drawknife history` lists them
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        id: Option<u32>,
        #[command(flatten)]
        grants: Grants,
    },
    /// List the workspace's changes, newest first
    History {
        /// Show this change's diff instead
        id: Option<u32>,
        #[command(flatten)]
        grants: Grants,
    },
    /// Print the tools' definitions as JSON
    Tools {
        /// Whose API to write them for
        #[arg(long, default_value = "mcp")]
        format: Format,
        #[command(flatten)]
        grants: Grants,
    },
    /// Write drawknife.wasm, drawknife-plugin.wasm and the WIT into a folder
    Export {
        /// The folder, which is made if need be
        #[arg(value_hint = ValueHint::DirPath)]
        dir: PathBuf,
        /// Also write drawknife-hosted.wasm and drawknife-aids.wasm, for hosts that implement `staging`
        #[arg(long)]
        hosted: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

/// What the tools may do, and whether their calls are shown.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Grants {
    #[command(flatten)]
    options: Options,
    /// Show each call on stderr, with a short diff; on for `call` at a terminal
    #[arg(long)]
    pub echo: bool,
}

impl Grants {
    /// Opens the tools, unless that would grant far more than anyone asked for.
    pub fn open(&self, conversation: bool) -> Result<Tools> {
        if self.options.workspaces.is_empty() {
            // MCP clients often start their servers in one of these two.
            let current = env::current_dir().map_err(|error| format!("cannot use the current folder: {error}"))?;
            let home = env::home_dir().and_then(|home| home.canonicalize().ok());
            if current == Path::new("/") || Some(&current) == home.as_ref() {
                let advice = "start in a project's folder, or name one with --workspace DIR";
                return Err(format!("{} is too broad for a default workspace; {advice}", current.display()).into());
            }
        }
        let mut options = self.options();
        (options.conversation, options.jobs) = (conversation, conversation);
        Ok(Tools::open(options)?)
    }

    /// The options as given, with the current folder as the default workspace.
    pub fn options(&self) -> Options {
        let mut options = self.options.clone();
        if options.workspaces.is_empty() {
            options.workspaces.push(".".into());
        }
        options
    }
}
