//! `--bash strict` reaches this machine and no other.

use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use super::{at_home, run};
use crate::has;

/// Runs its arguments in a network of their own. It has one other machine, and both answer on port 7000.
const NETWORK: &str = r#"set -e
    setpriv --pdeathsig KILL unshare --net python3 echo.py far >&2 & far=$!
    ip link set lo up
    setpriv --pdeathsig KILL python3 echo.py near >&2 &
    until [ -e far -a -e near ]; do sleep 0.05; done
    ip link add here type veth peer name there netns $far
    ip address add 10.77.0.1/24 dev here; ip link set here up
    nsenter --target $far --net sh -c 'ip address add 10.77.0.2/24 dev there; ip link set there up'
    exec "$@""#;
const ECHO: &str = "
import socket, sys
tcp, udp = socket.create_server(('', 7000)), socket.socket(type=socket.SOCK_DGRAM)
udp.bind(('', 7000))
open(sys.argv[1], 'w')
while True: udp.sendto(*udp.recvfrom(9))";
const ASK: &str = "
import socket, sys
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.settimeout(3)
udp.sendto(b'a', (sys.argv[1], 7000))
udp.recv(9)";

fn on_a_network(mode: &str) -> (Mcp, Scratch) {
    let scratch = Scratch::new(json!({"echo.py": ECHO, "ask.py": ASK}));
    let wrapper = ["unshare", "--map-root-user", "--net", "sh", "-c", NETWORK, "sh"];
    (Mcp::connect(at_home(&scratch, &wrapper).args(["--bash", mode])), scratch)
}

#[test]
fn confined_reaches_another_machine() {
    let (mut mcp, _scratch) = on_a_network("confined");
    ok(run(&mut mcp, ": < /dev/tcp/10.77.0.2/7000 && python3 ask.py 10.77.0.2"));
}

#[test]
fn strict_reaches_only_this_one() {
    let (mut mcp, _scratch) = on_a_network("strict");
    ok(run(&mut mcp, ": < /dev/tcp/127.0.0.1/7000 && python3 ask.py 127.0.0.1"));
    has(refused(run(&mut mcp, ": < /dev/tcp/10.77.0.2/7000")), "without --bash strict");
    has(refused(run(&mut mcp, "python3 ask.py 10.77.0.2")), "timed out");
    for socket in ["socket().setsockopt(SOL_SOCKET, SO_BINDTODEVICE, b'here')", "socket(AF_PACKET, SOCK_RAW)"] {
        refused(run(&mut mcp, &format!("python3 -c \"from socket import *; {socket}\"")));
    }
}

#[test]
fn strict_lets_one_command_serve_another_and_writes_in_no_store() {
    let scratch = Scratch::new(json!({"../home/.cargo/registry/f": ""}));
    let mut mcp = Mcp::connect(at_home(&scratch, &[]).args(["--bash", "strict", "--history", "off"]));
    let serve = "s = create_server(('127.0.0.1', 0)); print(s.getsockname()[1], flush=True); s.accept()[0].send(b'up')";
    ok(mcp.call(
        "bash",
        json!({"command": format!("python3 -c \"from socket import *; {serve}\" > port"), "background": true}),
    ));
    assert_eq!(ok(run(&mut mcp, "until [ -s port ]; do sleep 0.05; done; cat < /dev/tcp/127.0.0.1/$(<port)")), "up");
    has(refused(run(&mut mcp, "touch ~/.cargo/registry/new")), "--allow-write");
}
