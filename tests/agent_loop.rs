//! The example agent, against a scripted Messages API on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Output};
use std::sync::mpsc;
use std::thread;

use drawknife_tests::{Scratch, binary};
use serde_json::{Value, json};

const GIF: &str = "47494638396101000100800000000000ffffff21f90401000000002c00000000010001000002024401003b";

struct Request {
    line: String,
    headers: HashMap<String, String>,
    body: Value,
}

/// Runs the agent against a server that gives these statuses and bodies in turn.
fn run_agent(scratch: &Scratch, script: Vec<(u16, Value)>) -> (Output, Vec<Request>) {
    let agent = binary().with_file_name("examples/agent");
    assert!(agent.is_file(), "{} is missing; `cargo build --release --examples` builds it", agent.display());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("http://{}/", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for (status, body) in script {
            let mut stream = listener.accept().unwrap().0;
            sender.send(read_request(&stream)).unwrap();
            let body = body.to_string();
            let headers = format!("retry-after: 0\r\nconnection: close\r\ncontent-length: {}", body.len());
            write!(stream, "HTTP/1.1 {status} Scripted\r\n{headers}\r\n\r\n{body}").unwrap();
        }
    });
    let settings = [("ANTHROPIC_BASE_URL", &*base), ("ANTHROPIC_API_KEY", "test-key"), ("ANTHROPIC_MODEL", "scripted")];
    let output = Command::new(agent).arg(&scratch.ws).arg("fix the test").envs(settings).output().unwrap();
    (output, requests.try_iter().collect())
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut head = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let line = head.next().unwrap();
    let split = |header: String| header.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = head.filter_map(split).collect();
    let body = serde_json::from_reader(reader.take(headers["content-length"].parse().unwrap())).unwrap();
    Request { line, headers, body }
}

fn answer(stop_reason: &str, content: Value) -> (u16, Value) {
    (200, json!({"type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason}))
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

#[test]
fn a_whole_task_is_carried_out() {
    let scratch = Scratch::new(json!({"app.sh": "add() {\n\techo $(($1 - $2))\n}\n", "shot.gif": {"hex": GIF}}));
    let check = json!({"command": "source app.sh; add 2 3; test $(add 2 3) = 5 && test -z \"$ANTHROPIC_API_KEY\""});
    let edit = |old: &str, new: &str| json!({"path": "app.sh", "old_text": old, "new_text": new});
    let turns = [
        json!([
            {"type": "thinking", "thinking": "Look first.", "signature": "opaque"},
            call("read", "read", json!({"path": "app.sh"})),
            call("look", "read", json!({"path": "shot.gif"})),
        ]),
        json!([call("miss", "edit", edit("    echo $(($1 - $2))", "    echo $(($1 * $2))"))]),
        json!([call("retry", "edit", edit("$1 - $2", "$1 * $2")), call("fail", "bash", check.clone())]),
        json!([call("mend", "edit", edit("$1 * $2", "$1 + $2")), call("pass", "bash", check)]),
    ];
    let mut script: Vec<_> = turns.iter().map(|content| answer("tool_use", content.clone())).collect();
    script.push(answer("end_turn", json!([{"type": "text", "text": "Fixed.\u{1b}[2J"}])));
    let (output, requests) = run_agent(&scratch, script);

    let echo = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{echo}");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "Fixed.\\u001b[2J\n");
    assert_eq!(scratch.read("app.sh"), "add() {\n\techo $(($1 + $2))\n}\n");
    assert!(
        regex::Regex::new(r"\[edit\] app.sh\n- ?\$1 \* \$2\n\+ ?\$1 \+ \$2\n\[bash\]").unwrap().is_match(&echo),
        "{echo}"
    );

    let Request { line, headers, body } = &requests[4];
    assert_eq!(line, "POST /v1/messages HTTP/1.1");
    assert_eq!((&*headers["x-api-key"], &*headers["content-type"]), ("test-key", "application/json"));
    assert!(headers.contains_key("anthropic-version") && body["max_tokens"].is_u64());
    assert_eq!(body["model"], "scripted");
    assert!(["`edit`", "`write`"].iter().all(|tool| body["system"].as_str().unwrap().contains(tool)));
    let tools = body["tools"].as_array().unwrap();
    assert!(tools.len() == 10 && tools.iter().all(|tool| tool["input_schema"]["type"] == "object"));

    let messages = body["messages"].as_array().unwrap();
    assert_eq!((messages.len(), &messages[0]), (9, &json!({"role": "user", "content": "fix the test"})));
    let mut results = Vec::new();
    for (pair, turn) in messages[1..].chunks(2).zip(turns) {
        assert_eq!(pair[0], json!({"role": "assistant", "content": turn}));
        assert_eq!(pair[1]["role"], "user");
        results.extend(pair[1]["content"].as_array().unwrap());
    }
    let expected = [
        ("read", false, "2|\techo"),
        ("look", false, "shot.gif"),
        ("miss", true, "tab"),
        ("retry", false, "edited"),
        ("fail", true, "6\n"),
        ("mend", false, "edited"),
        ("pass", false, "5"),
    ];
    assert_eq!(results.len(), expected.len());
    for (result, (id, is_error, text)) in results.iter().zip(expected) {
        assert!(result["type"] == "tool_result" && result["tool_use_id"] == id, "{result}");
        assert!(result["is_error"] == is_error, "{result}");
        assert!(result["content"][0]["text"].as_str().unwrap().contains(text), "{result}");
    }
    let data = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==";
    let source = json!({"type": "base64", "media_type": "image/gif", "data": data});
    assert_eq!(results[1]["content"][1], json!({"type": "image", "source": source}));
}

#[test]
fn a_call_in_an_answer_that_was_cut_off_is_not_run() {
    let scratch = Scratch::new(json!({"f": "whole\n"}));
    let cut = answer("max_tokens", json!([call("cut", "write", json!({"path": "f", "content": "ha"}))]));
    let (output, _) = run_agent(&scratch, vec![cut]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("max_tokens"));
    assert_eq!(scratch.read("f"), "whole\n");
}

#[test]
fn a_busy_server_is_asked_again_and_a_rejection_is_reported() {
    let error = |status, message: &str| (status, json!({"type": "error", "error": {"message": message}}));
    let script = vec![error(529, "overloaded"), error(429, "slow down"), error(401, "wrong key")];
    let (output, requests) = run_agent(&Scratch::new(json!({})), script);
    assert_eq!((output.status.code(), requests.len()), (Some(1), 3));
    assert_eq!(requests[0].body, requests[2].body);
    assert!(String::from_utf8_lossy(&output.stderr).contains("wrong key"));
}

#[test]
fn an_interrupt_ends_the_command_and_asks_no_more() {
    let scratch = Scratch::new(json!({}));
    let command = "trap 'echo ended > f; exit' TERM; kill -INT $PPID; sleep 30 & wait";
    let interrupt = answer("tool_use", json!([call("stop", "bash", json!({"command": command}))]));
    let (output, requests) = run_agent(&scratch, vec![interrupt, answer("end_turn", json!([]))]);
    assert_eq!((output.status.code(), requests.len()), (Some(130), 1));
    assert_eq!(scratch.read("f"), "ended\n");
}
