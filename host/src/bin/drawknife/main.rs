//! The `drawknife` command. It uses only the library's public API.

mod call;
mod cli;
mod echo;
mod history;
mod mcp;
mod output;
mod signals;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use clap::{CommandFactory, Parser};
use drawknife::Tools;

use cli::{Cli, Command};

/// An error here is the command's own, never a tool's: it goes to stderr, and the exit code is 2.
type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match Cli::try_parse() {
        Ok(cli) => run(cli.command).unwrap_or_else(|error| {
            output::complain(&error);
            output::MISUSE.into()
        }),
        Err(misuse) if misuse.use_stderr() && env::args_os().nth(1).is_some_and(|word| word == "mcp") => {
            let _ = misuse.print();
            let text = misuse.to_string();
            mcp::explain(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
        }
        Err(help_or_misuse) => help_or_misuse.exit(),
    }
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Mcp { grants } => return mcp::serve(&grants),
        Command::Call { tool, arguments, json, grants } => return call::run(&grants, &tool, arguments, json),
        Command::Undo { id, grants } => return history::undo(&grants, id),
        Command::History { id, grants } => return history::show(&grants, id),
        Command::Tools { format, grants } => {
            // Listing touches no file, so any folder will do as the default workspace.
            let definitions = Tools::open(grants.options())?.definitions(format);
            output::print(&format!("{definitions:#}"))?;
        }
        Command::Export { dir, hosted } => {
            export(&dir, hosted).map_err(|error| format!("cannot write to {}: {error}", dir.display()))?;
        }
        Command::Completions { shell } => {
            // Through a buffer, because the generator panics when a write fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "drawknife", &mut script);
            output::print(&String::from_utf8(script)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn export(dir: &Path, hosted: bool) -> io::Result<()> {
    drawknife::export(dir)?;
    if hosted {
        fs::write(dir.join("drawknife-hosted.wasm"), drawknife::HOSTED_COMPONENT)?;
        fs::write(dir.join("drawknife-aids.wasm"), drawknife::AIDS_COMPONENT)?;
    }
    Ok(())
}
