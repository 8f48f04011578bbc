//! `drawknife mcp`: the protocol, its transport and its end.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::thread;

use drawknife_tests::{Mcp, Scratch, binary, ok, refused, wait_until};
use rustix::fs::{OFlags, fcntl_getfl};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

/// The parameters of a call under a revision with no handshake.
fn stateless(revision: &str, tool: &str, arguments: Value) -> Value {
    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}});
    json!({"name": tool, "arguments": arguments, "_meta": meta})
}

fn call_line(id: usize, tool: &str, arguments: Value) -> String {
    let params = stateless("2026-07-28", tool, arguments);
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
}

/// Starts a command that outlasts any test's patience, and gives the request's id and the process.
fn start_sleeper(mcp: &mut Mcp, scratch: &Scratch, tool: &str, mut arguments: Value) -> (u64, Pid) {
    scratch.lay(&json!({"pid": ""}));
    arguments["command"] = "echo begun; echo $$ > pid; exec sleep 300".into();
    let id = mcp.start(tool, arguments);
    wait_until("the command starts", || scratch.read("pid").ends_with('\n'));
    (id, Pid::from_raw(scratch.read("pid").trim().parse().unwrap()).unwrap())
}

#[track_caller]
fn assert_ends(process: Pid) {
    wait_until("the command ends", || test_kill_process(process).is_err());
}

#[test]
fn each_older_revision_is_agreed_by_handshake() {
    let scratch = Scratch::new(json!({"f": "text\n"}));
    let known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"].map(|revision| (revision, revision));
    for (asked, agreed) in known.into_iter().chain([("1999-01-01", "2025-11-25")]) {
        let mut mcp = Mcp::spawn(&mut Mcp::command(&[], &scratch.ws));
        let hello = json!({"protocolVersion": asked, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        let result = mcp.request("initialize", hello)["result"].take();
        assert!(result["protocolVersion"] == agreed && result["serverInfo"]["name"] == "drawknife", "{result}");
        assert_eq!(result["capabilities"], json!({"tools": {}}));
        let read = mcp.request("tools/call", json!({"name": "read", "arguments": {"path": "f"}}))["result"].take();
        assert_eq!(read.as_object().unwrap().keys().collect::<Vec<_>>(), ["content", "isError"]);
        assert_eq!(read["content"][0]["text"].as_str().unwrap().trim_end(), "1|text");
    }
}

#[test]
fn a_call_runs_only_once_the_protocol_accepts_it() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::spawn(&mut Mcp::command(&[], &scratch.ws));
    let write = |path: &str| json!({"path": path, "content": ""});
    refused(mcp.call("write", write("no handshake")));
    let discovered = mcp.request("server/discover", stateless("2026-07-28", "", json!({})));
    assert!(discovered["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    let accepted = mcp.request("tools/call", stateless("2026-07-28", "write", write("accepted")));
    assert_eq!(accepted["result"]["resultType"], "complete");
    assert!(mcp.request("tools/call", stateless("2099-01-01", "write", write("unknown")))["error"].is_object());
    assert!(mcp.close().success());
    assert_eq!(scratch.names(), ["accepted"]);
}

#[test]
fn tools_are_annotated_and_roots_grant_nothing() {
    let scratch = Scratch::new(json!({"f": "", "../secret": "kept"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    for tool in mcp.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        let (name, hints) = (tool["name"].as_str().unwrap(), &tool["annotations"]);
        assert_eq!(hints["readOnlyHint"], ["read", "grep", "find", "ls"].contains(&name), "{name}");
        assert!(hints["destructiveHint"] == true || !["write", "edit", "multi_edit", "bash"].contains(&name), "{name}");
    }
    mcp.notify("notifications/roots/list_changed", json!({}));
    let roots = json!([{"uri": format!("file://{}", scratch.root.display())}]);
    mcp.put(json!({"jsonrpc": "2.0", "id": 0, "result": {"roots": roots}}).to_string());
    assert!(refused(mcp.call("read", json!({"path": scratch.path("../secret")}))).contains("outside"));
    assert!(refused(mcp.call("raed", json!({}))).contains("read"));
    let without_arguments = mcp.send("tools/call", json!({"name": "ls"}));
    assert_eq!(ok(mcp.finish(without_arguments)).trim_end(), "f");
}

#[test]
fn a_client_learns_the_workspaces_and_loads_every_tool() {
    let scratch = Scratch::new(json!({"../more/f": "", "../link": {"symlink": "ws"}}));
    let instructions = |flags: &[&str]| {
        let mut mcp = Mcp::spawn(Mcp::command(&[], &scratch.path("../link")).args(flags));
        let discovered = mcp.request("server/discover", stateless("2026-07-28", "", json!({})));
        discovered["result"]["instructions"].as_str().unwrap().to_owned()
    };
    let (plain, more) = (instructions(&[]), instructions(&["--read-only", "--workspace=../more"]));
    assert!(plain.contains(&format!("start at {},", scratch.ws.display())) && plain.contains("commands"), "{plain}");
    assert!(more.contains(&format!("{}/more", scratch.root.display())) && !more.contains("commands"), "{more}");

    let listed = Mcp::open(&scratch.ws, &[]).request("tools/list", json!({}));
    assert!(
        listed["result"]["tools"].as_array().unwrap().iter().all(|tool| tool["_meta"]["anthropic/alwaysLoad"] == true)
    );
}

#[test]
fn a_server_that_cannot_serve_says_why() {
    let scratch = Scratch::new(json!({}));
    for (flags, why) in [
        (&[][..], "--workspace"),
        (&["--workspace", "absent"], "absent"),
        (&["--workspace", ".", "--dialect", "klingon"], "klingon"),
        (&["--wrong"], "--wrong"),
    ] {
        let mut command = Command::new(binary());
        command.arg("mcp").args(flags).current_dir(&scratch.ws).env("HOME", &scratch.ws).stderr(Stdio::null());
        let mut mcp = Mcp::spawn(&mut command);
        let client = json!({"name": "t", "version": "1"});
        let hello = mcp
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        let listed = mcp.request("tools/list", json!({}));
        let reply = refused(mcp.call("write", json!({"path": "f", "content": ""})));
        for text in [&hello["result"]["instructions"], &listed["result"]["tools"][0]["description"], &reply.into()] {
            assert!(text.as_str().unwrap().contains(why), "{text}");
        }
        assert_eq!(mcp.close().code(), Some(2));
    }
    assert!(scratch.names().is_empty());
}

#[test]
fn a_long_call_sends_progress_if_asked() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let arguments = json!({"command": "until [ -e done ]; do sleep 0.1; done", "timeout": 300});
    let silent = mcp.start("bash", arguments.clone());
    let asked = mcp.send("tools/call", json!({"name": "bash", "arguments": arguments, "_meta": {"progressToken": 7}}));
    wait_until("two notifications have come", || {
        thread::sleep(std::time::Duration::from_millis(200));
        mcp.request("ping", json!({}));
        mcp.notifications().count() >= 2
    });
    scratch.lay(&json!({"done": ""}));
    ok(mcp.finish(silent));
    ok(mcp.finish(asked));
    let sent: Vec<_> = mcp.notifications().map(|notification| &notification["params"]).collect();
    assert!(sent.iter().all(|params| params["progressToken"] == 7), "{sent:?}");
    assert!(sent[0]["progress"].as_f64() < sent[1]["progress"].as_f64(), "{sent:?}");
}

#[test]
fn calls_keep_their_order_beside_slow_commands() {
    let scratch = Scratch::new(json!({"f": "<0>\n"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    start_sleeper(&mut mcp, &scratch, "bash", json!({"timeout": 300}));
    let mut reads = Vec::new();
    for n in 1..=300 {
        mcp.start("edit", json!({"path": "f", "old_text": format!("<{}>", n - 1), "new_text": format!("<{n}>")}));
        reads.push((n, mcp.start("read", json!({"path": "f"}))));
    }
    for (n, id) in reads {
        assert_eq!(ok(mcp.finish(id)).trim_end(), format!("1|<{n}>"));
    }
}

#[test]
fn bad_lines_are_answered_and_survived() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let request = |rest: &str| format!(r#"{{"jsonrpc": "2.0", "id": "a", {rest}}}"#).into_bytes();
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let (none, a) = (&Value::Null, &json!("a"));
    for (line, id, code) in [
        (b"{not json".to_vec(), none, -32700),
        (b"\xff\xfe".to_vec(), none, -32700),
        ("[".repeat(100_000).into_bytes(), none, -32700),
        (br#"{"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {"#.to_vec(), a, -32700),
        (b"{\"params\": {\"id\": 9, \"x\": \"\xff\\\"}\\\\\"}, \"id\" : \"a\" }".to_vec(), a, -32700),
        (request(&format!(r#""method": "ping", "params": {{"x": {deep}}}"#)), a, -32700),
        (br#"[{"jsonrpc": "2.0", "id": "a", "method": "ping"}]"#.to_vec(), none, -32600),
        (b"7".to_vec(), none, -32600),
        (br#"{"jsonrpc": "2.0", "id": null, "method": "ping"}"#.to_vec(), none, -32600),
        (br#"{"jsonrpc": "1.0", "id": "a", "method": "ping"}"#.to_vec(), a, -32600),
        (request(r#""params": {}"#), a, -32600),
        (request(&format!(r#""method": "ping", "params": {{"x": "{}"}}"#, "x".repeat(1_000_000))), a, -32600),
        (request(r#""method": "no/such""#), a, -32601),
        (request(r#""method": "tools/call""#), a, -32602),
        (request(r#""method": "tools/call", "params": {"name": "ls", "_meta": 7}"#), a, -32602),
    ] {
        mcp.put(&line);
        assert_eq!(mcp.receive(id.clone())["error"]["code"], code, "{}", line[..line.len().min(99)].escape_ascii());
    }
    for arguments in [
        r#"{"path": "f", "content": "half \ud83e"}"#,
        &deep,
        "7",
        &format!(r#"{{"path": "f", "content": "{}\q"}}"#, "x".repeat(20_000)),
    ] {
        mcp.put(request(&format!(
            r#""params": {{"arguments": {arguments}, "name": "write"}}, "method": "tools/call""#
        )));
        assert_eq!(mcp.receive("a")["result"]["isError"], true);
    }
    mcp.put([&b"\r\n\n\xef\xbb\xbf"[..], &request(r#""method": "ping""#), b"\r"].concat());
    assert_eq!(mcp.receive("a")["result"], json!({}));
    assert!(scratch.names().is_empty());
}

#[test]
fn a_request_over_64_mb_is_answered_in_bounded_memory() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let padded = |length: usize| {
        let (head, tail) = (
            r#"{"method": "tools/call", "params": {"name": "ls", "arguments": {"#,
            r#"}}, "jsonrpc": "2.0", "id": 0}"#,
        );
        [head, &" ".repeat(length - head.len() - tail.len()), tail].concat()
    };
    let before = mcp.megabytes("VmHWM");
    for length in [64_000_001, 200_000_000] {
        mcp.put(padded(length));
        assert!(mcp.receive(0)["error"]["message"].as_str().unwrap().contains("64 MB"));
    }
    ok(mcp.call("ls", json!({})));
    assert!(mcp.megabytes("VmHWM") < before + 100.0 && mcp.megabytes("VmRSS") < before + 30.0);
    mcp.put(padded(64_000_000));
    assert_eq!(mcp.receive(0)["result"]["isError"], false);
}

#[test]
fn a_flood_waits_for_its_reader() {
    const CALLS: usize = 6000;
    let scratch = Scratch::new(json!({"f": format!("{}\n", "x".repeat(999)).repeat(25)}));
    let mut server = Mcp::command(&[], &scratch.ws).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let lines: String = (0..CALLS).map(|id| call_line(id, "read", json!({"path": "f"})) + "\n").collect();
    let writer = thread::spawn(move || input.write_all(lines.as_bytes()).map(|()| input));

    // The server's count of bytes read stands still once it has paused, or has taken everything.
    let figures = |file: &str| std::fs::read_to_string(format!("/proc/{}/{file}", server.id())).unwrap();
    let mut earlier = String::new();
    wait_until("the server rests", || {
        thread::sleep(std::time::Duration::from_millis(300));
        std::mem::replace(&mut earlier, figures("io")) == earlier
    });
    assert!(!writer.is_finished(), "the server took every request while no reply was read");
    assert_eq!(
        BufReader::new(output).lines().take(CALLS).filter(|line| line.as_ref().unwrap().len() > 25_000).count(),
        CALLS
    );
    drop(writer.join().unwrap().unwrap());
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_cancel_ends_the_command_and_frees_its_id() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let (id, sleeper) = start_sleeper(&mut mcp, &scratch, "bash", json!({"timeout": 300}));
    let ping = json!({"jsonrpc": "2.0", "id": id, "method": "ping"}).to_string();
    mcp.put(&ping);
    assert!(refused(mcp.finish(id)).contains("in use"));
    mcp.notify("notifications/cancelled", json!({"requestId": id}));
    assert_ends(sleeper);
    ok(mcp.call("bash", json!({"command": "sleep 0.2"})));
    // A reply to the cancelled call would be found in place of this one.
    mcp.put(&ping);
    assert_eq!(mcp.receive(id)["result"], json!({}));
}

#[test]
fn the_end_of_input_answers_all_and_ends_commands() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    let (_, job) = start_sleeper(&mut mcp, &scratch, "bash", json!({"background": true}));
    let (slow, sleeper) = start_sleeper(&mut mcp, &scratch, "bash", json!({"timeout": 300}));
    let waiting = mcp.start("job", json!({"id": 1, "wait": 300}));
    let write = mcp.start("write", json!({"path": "f", "content": "needle\n"}));
    let search = mcp.start("grep", json!({"pattern": "needle"}));
    let quick = mcp.start("bash", json!({"command": "cat f"}));
    assert!(mcp.close().success());
    assert!(refused(mcp.finish(slow)).contains("begun"));
    mcp.finish(waiting);
    ok(mcp.finish(write));
    assert!([search, quick].iter().all(|id| ok(mcp.finish(*id)).contains("needle")));
    [job, sleeper].into_iter().for_each(assert_ends);

    let mut mcp = Mcp::open(&scratch.ws, &["--dialect", "claude-code"]);
    let (_, sleeper) = start_sleeper(&mut mcp, &scratch, "Bash", json!({"timeout": 300_000}));
    assert!(mcp.close().success());
    assert_ends(sleeper);
}

#[test]
fn a_signal_ends_the_commands() {
    let scratch = Scratch::new(json!({}));
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut mcp = Mcp::open(&scratch.ws, &[]);
        let (_, sleeper) = start_sleeper(&mut mcp, &scratch, "bash", json!({"background": true}));
        kill_process(Pid::from_child(&mcp.process), signal).unwrap();
        assert_ends(sleeper);
        assert_eq!(mcp.close().code(), Some(128 + signal.as_raw()));
    }
}

#[test]
fn an_idle_server_never_wakes() {
    let scratch = Scratch::new(json!({"f": "text\n"}));
    let mut mcp = Mcp::open(&scratch.ws, &[]);
    ok(mcp.call("read", json!({"path": "f"})));
    let wakings = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", mcp.process.id())).unwrap();
        let status: String =
            threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("status")).ok()).collect();
        status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
    };
    wait_until("a second passes in which no thread runs", || {
        let before = wakings();
        thread::sleep(std::time::Duration::from_secs(1));
        wakings() == before
    });
}

#[test]
fn a_limit_on_address_space_is_named_with_one_that_is_enough() {
    let scratch = Scratch::new(json!({"a/f.py": "needle = 1\n", "b/f": "needle\n"}));
    let limited = |kilobytes: &str| Mcp::command(&["prlimit", &format!("--as={kilobytes}000")], &scratch.ws);
    let complaint = String::from_utf8(limited("4096000").output().unwrap().stderr).unwrap();
    assert!(complaint.contains("`ulimit -v` is 4000000"), "{complaint}");
    let needed = complaint.split_once("needs ").unwrap().1.split(' ').next().unwrap();
    let mut mcp = Mcp::connect(&mut limited(needed));
    assert!(ok(mcp.call("grep", json!({"pattern": "needle"}))).contains("b/f"));
    ok(mcp.call("edit", json!({"path": "a/f.py", "old_text": "1", "new_text": "2"})));
}

#[test]
fn files_and_sockets_serve_as_stdio() {
    // The last line has no LF.
    let write = call_line(1, "write", json!({"path": "f", "content": "kept\n"}));
    let requests = write + "\n" + &call_line(2, "read", json!({"path": "f"}));
    let scratch = Scratch::new(json!({"../requests": requests}));
    let mut server = Mcp::command(&[], &scratch.ws);
    server.stdin(File::open(scratch.path("../requests")).unwrap());
    let echo = server.arg("--echo").stdout(File::create(scratch.path("../replies")).unwrap()).output().unwrap().stderr;
    assert!(echo.starts_with(b"[write] f") && scratch.read("../replies").contains("1|kept"));

    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let end = || OwnedFd::from(theirs.try_clone().unwrap());
    ours.write_all(requests.as_bytes()).unwrap();
    ours.shutdown(Shutdown::Write).unwrap();
    assert!(Mcp::command(&[], &scratch.ws).stdin(end()).stdout(end()).status().unwrap().success());
    assert!(!fcntl_getfl(&theirs).unwrap().contains(OFlags::NONBLOCK));
    theirs.shutdown(Shutdown::Write).unwrap();
    let mut replies = String::new();
    ours.read_to_string(&mut replies).unwrap();
    assert!(replies.lines().count() == 2 && replies.contains("1|kept"), "{replies}");
}
