//! A small MCP client over the stdio of a real `drawknife mcp`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use drawknife::{Image, Reply};
use serde_json::{Value, json};

use crate::{PATIENCE, binary, wait_until};

/// A server and the connection to it. Dropping it ends the server.
pub struct Mcp {
    pub process: Child,
    lines: Receiver<String>,
    /// Messages that came while another was awaited.
    early: Vec<Value>,
    sent: u64,
}

impl Mcp {
    /// Starts a server on `workspace` and shakes hands.
    pub fn open(workspace: &Path, flags: &[&str]) -> Mcp {
        Mcp::connect(Mcp::command(&[], workspace).args(flags))
    }

    /// The command of a server, run through `wrapper` (such as `prlimit ...`) unless that is empty.
    pub fn command(wrapper: &[&str], workspace: &Path) -> Command {
        let mut command = Command::new("env");
        command.args(wrapper).arg(binary()).args(["mcp", "--workspace"]).arg(workspace);
        command.current_dir(workspace).env("TMPDIR", "/tmp").env("XDG_STATE_HOME", crate::state::of(workspace));
        command
    }

    /// Starts `command` and shakes hands.
    pub fn connect(command: &mut Command) -> Mcp {
        let mut mcp = Mcp::spawn(command);
        let client = json!({"name": "tests", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let answer = mcp.request("initialize", hello);
        assert!(answer["result"].is_object(), "the handshake failed: {answer}");
        mcp.notify("notifications/initialized", json!({}));
        mcp
    }

    /// Starts `command` and sends nothing.
    pub fn spawn(command: &mut Command) -> Mcp {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Mcp { process, lines, early: Vec::new(), sent: 0 }
    }

    /// Calls a tool and waits for its reply.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.start(tool, arguments);
        self.finish(id)
    }

    /// Calls a tool without waiting, and gives the request's id.
    pub fn start(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Waits for the reply to a call. A JSON-RPC error counts as a refusal.
    pub fn finish(&mut self, id: u64) -> Reply {
        let message = self.receive(id);
        if let Some(text) = message["error"]["message"].as_str() {
            return Reply { text: text.into(), is_error: true, image: None };
        }
        let parts = message["result"]["content"].as_array().unwrap();
        let image = parts.iter().find(|part| part["type"] == "image").map(|part| Image {
            mime_type: part["mimeType"].as_str().unwrap().into(),
            data: part["data"].as_str().unwrap().into(),
        });
        let text = parts.iter().filter_map(|part| part["text"].as_str()).collect();
        Reply { text, is_error: message["result"]["isError"] == true, image }
    }

    /// Sends a request and waits for the whole message that answers it.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(id)
    }

    /// Sends a request and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.put(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}).to_string());
        self.sent
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.put(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Sends any bytes as a line.
    pub fn put(&mut self, line: impl AsRef<[u8]>) {
        let input = self.process.stdin.as_mut().expect("the server's input is closed");
        input.write_all(&[line.as_ref(), b"\n"].concat()).expect("the server stopped reading");
    }

    /// Waits for the answer with this id, which is `Value::Null` for a line that the server could not parse.
    pub fn receive(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        loop {
            if let Some(at) = self.early.iter().position(|message| message["id"] == id && message["method"].is_null()) {
                return self.early.remove(at);
            }
            let line = self.lines.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("no answer to {id}: {why}"));
            self.early.push(serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}")));
        }
    }

    /// The notifications that have come before the answers so far.
    pub fn notifications(&self) -> impl Iterator<Item = &Value> {
        self.early.iter().filter(|message| message["method"].is_string())
    }

    /// Closes the server's input and waits for it to exit.
    pub fn close(&mut self) -> ExitStatus {
        self.process.stdin.take();
        wait_until("the server exits", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap()
    }

    /// A memory figure of the server from `/proc`, such as `VmHWM` (the peak) or `VmRSS`.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        // At the end of its input the server ends its commands, which a kill would leave running.
        self.process.stdin.take();
        let began = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && began.elapsed() < Duration::from_secs(5) {
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
