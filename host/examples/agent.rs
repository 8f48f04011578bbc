//! A whole coding agent: drawknife's tools, the Anthropic Messages API, and the loop between them.
//!
//! ```sh
//! export ANTHROPIC_API_KEY=...
//! cargo run --release --example agent -- ~/project "make the tests pass"
//! ```
//!
//! `ANTHROPIC_MODEL` chooses the model, and `ANTHROPIC_BASE_URL` the server.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, thread};

use drawknife::{Format, Options, Reply, Tools, printable, printable_lines};
use serde_json::{Value, json};
use ureq::OrAnyStatus;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SYSTEM: &str = "You are a coding agent, working in the user's project. Read a file before you change it. \
    Use `edit` to change part of a file, and `write` only for a new file or to replace a whole one. \
    When a tool refuses, do what its reply advises. Check your work with `bash`, then say briefly what you did.";
const MAX_TURNS: usize = 100;
const MAX_RETRIES: u32 = 4;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Err(error) = run().await else { return ExitCode::SUCCESS };
    eprintln!("agent: {}", printable_lines(&error.to_string()));
    ExitCode::FAILURE
}

async fn run() -> Result<()> {
    let Ok([workspace, task]) = <[String; 2]>::try_from(env::args().skip(1).collect::<Vec<_>>()) else {
        return Err("usage: agent WORKSPACE TASK".into());
    };
    let key = env::var("ANTHROPIC_API_KEY").map_err(|_| "set ANTHROPIC_API_KEY")?.trim().to_owned();
    let tools = Arc::new(Tools::open(Options::new(workspace))?);

    // Ctrl-C does not reach a running command, which has its own process group. Closing the tools ends it.
    let to_close = Arc::downgrade(&tools);
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            INTERRUPTED.store(true, Ordering::SeqCst);
            to_close.upgrade().inspect(|tools| tools.close());
            std::process::exit(130);
        }
    });
    tokio::task::spawn_blocking(move || converse(&tools, &key, &task)).await?
}

/// Runs the model's calls until it has no more.
fn converse(tools: &Tools, key: &str, task: &str) -> Result<()> {
    let model = env::var("ANTHROPIC_MODEL").unwrap_or_else(|_| "claude-sonnet-5-6".into());
    let definitions = tools.definitions(Format::Anthropic);
    let mut messages = vec![json!({"role": "user", "content": task})];
    for _ in 0..MAX_TURNS {
        let request =
            json!({"model": model, "max_tokens": 16_000, "system": SYSTEM, "tools": definitions, "messages": messages});
        let answer = post(key, &request)?;
        let blocks = answer["content"].as_array().ok_or("the answer has no content")?;
        for text in blocks.iter().filter_map(|block| block["text"].as_str()) {
            println!("{}", printable_lines(text));
        }
        match answer["stop_reason"].as_str() {
            Some("tool_use") => {}
            Some("end_turn") => return Ok(()),
            // A call in an answer that was cut off may be incomplete, so none is run.
            _ => return Err(format!("the model stopped early: {}", answer["stop_reason"]).into()),
        }
        // In order, each after the last has ended: a command may need the edit before it.
        let calls = blocks.iter().filter(|block| block["type"] == "tool_use");
        let results: Vec<Value> = calls.map(|call| run_tool(tools, call)).collect();
        if INTERRUPTED.load(Ordering::SeqCst) {
            return Err("interrupted".into());
        }
        // The answer goes back unchanged, thinking included, and all its results follow in one message.
        messages.push(json!({"role": "assistant", "content": blocks}));
        messages.push(json!({"role": "user", "content": results}));
    }
    Err(format!("the task was not done after {MAX_TURNS} turns").into())
}

/// Echoes and runs a `tool_use` block, and gives its `tool_result`.
fn run_tool(tools: &Tools, call: &Value) -> Value {
    let (name, arguments) = (call["name"].as_str().unwrap_or_default(), call["input"].to_string());
    eprintln!("{}", tools.preview(name, &arguments).trim_end());
    let Reply { text, is_error, image } = tools.call(name, arguments);
    if is_error {
        eprintln!("  failed: {}", printable(text.lines().last().unwrap_or_default()));
    }
    let mut content = vec![json!({"type": "text", "text": text})];
    content.extend(image.map(
        |image| json!({"type": "image", "source": {"type": "base64", "media_type": image.mime_type, "data": image.data}}),
    ));
    json!({"type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": is_error})
}

/// Sends one request, and again after a pause while the server is busy.
fn post(key: &str, request: &Value) -> Result<Value> {
    let base = env::var("ANTHROPIC_BASE_URL").unwrap_or_else(|_| "https://api.anthropic.com".into());
    // A redirect would carry the key to another host.
    let client = ureq::builder().redirects(0).timeout(Duration::from_secs(600)).build();
    let mut retries = 0;
    loop {
        let response = client
            .post(&format!("{}/v1/messages", base.trim_end_matches('/')))
            .set("x-api-key", key)
            .set("anthropic-version", "2026-10-21")
            .set("content-type", "application/json")
            .send_string(&request.to_string())
            .or_any_status()?;
        match response.status() {
            200 => return Ok(serde_json::from_str(&response.into_string()?)?),
            429 | 500.. if retries < MAX_RETRIES => {}
            status => return Err(format!("the server answered {status}: {}", response.into_string()?).into()),
        }
        let asked = response.header("retry-after").and_then(|seconds| seconds.parse().ok());
        thread::sleep(Duration::from_secs(asked.unwrap_or(1 << retries).min(60)));
        retries += 1;
    }
}
