//! `drawknife.wasm`: the tools as a command, for the wasmtime CLI.

#![cfg(target_family = "wasm")]

mod agent;
mod typed;

use drawknife_guest::{Format, Imports, Session, Settings};
use serde_json::json;
use wasi::cli::{environment, stderr, stdin, stdout};
use wasi::io::streams::{OutputStream, StreamError};

agent::bindings!("drawknife:tools/command");

const HELP: &str = r#"The file tools of a coding agent.

Usage: wasmtime run --dir . drawknife.wasm TOOL [JSON] [OPTIONS]
       wasmtime run drawknife.wasm tools [--format mcp|anthropic|openai|openai-responses] [OPTIONS]

The tools are read, write, edit, multi_edit, grep, find and ls. Without JSON, it is
read from stdin. The first --dir is the workspace. A refusal exits with 1.

Options:
  --dialect NAME        Another agent's tool names and shapes
  --tools A,B           Offer only these; +NAME adds one
  --read-only           Offer no tool that changes files
  --show-secrets        Show the secret values of .env files
  --atomic              Replace files by rename, which resets their mode
  --max-output-bytes N  The longest reply (30000)
  --max-file-bytes N    The largest file to change (10000000)
  --json                Print {"text", "is_error", ...}

Example:
  wasmtime run --dir . drawknife.wasm edit '{"path": "a.txt", "old_text": "x", "new_text": "y"}'"#;

const MOST_STDIN_BYTES: usize = 64_000_000;

struct Component;
export!(Component);

fn defaults() -> Settings {
    let home = environment::get_environment().into_iter().find(|(name, _)| name == "HOME").map(|(_, home)| home);
    Settings { home, ..Settings::default() }
}

fn imports() -> Imports {
    Imports::default()
}

impl exports::wasi::cli::run::Guest for Component {
    fn run() -> Result<(), ()> {
        match run() {
            Ok((text, is_error)) => print(&stdout::get_stdout(), &text).and(if is_error { Err(()) } else { Ok(()) }),
            Err(misuse) => print(&stderr::get_stderr(), &format!("drawknife: {misuse}; see --help")).and(Err(())),
        }
    }
}

/// What to print, and whether it is a refusal.
fn run() -> Result<(String, bool), String> {
    let (mut settings, mut format, mut as_json, mut words) = (defaults(), Format::Mcp, false, Vec::new());
    let mut arguments = environment::get_arguments().into_iter().skip(1);
    while let Some(argument) = arguments.next() {
        let joined = argument.split_once('=').filter(|_| argument.starts_with("--"));
        let option = joined.map_or(&argument[..], |(option, _)| option);
        let mut value = || {
            joined
                .map(|(_, value)| value.to_owned())
                .or_else(|| arguments.next())
                .ok_or(format!("{option} needs a value"))
        };
        let number = |value: String| value.parse().map(Some).map_err(|_| format!("{option} needs a number of bytes"));
        match option {
            "--help" | "-h" => return Ok((HELP.into(), false)),
            "--version" => return Ok((concat!("drawknife ", env!("CARGO_PKG_VERSION")).into(), false)),
            "--dialect" => settings.dialect = Some(value()?),
            "--tools" => settings.tools.extend(value()?.split(',').map(String::from)),
            "--read-only" => settings.read_only = true,
            "--show-secrets" => settings.show_secrets = true,
            "--atomic" => settings.atomic = true,
            "--max-output-bytes" => settings.max_output_bytes = number(value()?)?,
            "--max-file-bytes" => settings.max_file_bytes = number(value()?)?,
            "--json" => as_json = true,
            "--format" => {
                format = match &value()?[..] {
                    "mcp" => Format::Mcp,
                    "anthropic" => Format::Anthropic,
                    "openai" => Format::Openai,
                    "openai-responses" => Format::OpenaiResponses,
                    other => {
                        return Err(format!(
                            "there is no format {other:?}; use mcp, anthropic, openai or openai-responses"
                        ));
                    }
                }
            }
            _ if option.starts_with("--") => return Err(format!("there is no option {option:?}")),
            _ => words.push(argument),
        }
    }

    let mut session = Session::new(&settings, imports())?;
    let reply = match &words[..] {
        [word] if word == "tools" => return Ok((session.definitions(format), false)),
        [tool] if session.tools().any(|(name, _)| name == tool) => session.call(tool, &read_stdin()?),
        [unknown] => session.call(unknown, ""),
        [tool, arguments] => session.call(tool, arguments),
        _ => return Err("give a tool's name and its JSON".into()),
    };
    if !as_json {
        return Ok((reply.text, reply.is_error));
    }
    let mut json = json!({ "text": reply.text, "is_error": reply.is_error });
    if let Some(image) = reply.image {
        json["image"] = json!({ "mime_type": image.mime_type, "data": image.data });
    }
    Ok((json.to_string(), reply.is_error))
}

fn read_stdin() -> Result<String, String> {
    let (stream, mut bytes) = (stdin::get_stdin(), Vec::new());
    while bytes.len() <= MOST_STDIN_BYTES {
        match stream.blocking_read(1 << 16) {
            Ok(chunk) => bytes.extend(chunk),
            Err(StreamError::Closed) => return String::from_utf8(bytes).map_err(|_| "stdin is not valid UTF-8".into()),
            Err(StreamError::LastOperationFailed(_)) => return Err("stdin could not be read".into()),
        }
    }
    Err(format!("stdin holds more than {MOST_STDIN_BYTES} bytes"))
}

fn print(stream: &OutputStream, text: &str) -> Result<(), ()> {
    // A file's control characters must not drive a terminal.
    let text = match wasi::cli::terminal_stdout::get_terminal_stdout() {
        Some(_) => drawknife_guest::text::printable_lines(text),
        None => text.into(),
    };
    // WASI takes at most this much in one blocking write.
    (text + "\n").as_bytes().chunks(4096).try_for_each(|chunk| stream.blocking_write_and_flush(chunk).map_err(drop))
}
