//! Keeps commands from other machines, and leaves them this one's loopback.
//!
//! Landlock knows ports but not addresses, and a network namespace would cut off local servers. So a
//! seccomp filter hands each `socket` call to a thread of the host, which answers with a socket that
//! is tied to the loopback device. Only a privileged process could untie it.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::{self, MaybeUninit};
use std::net::IpAddr;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use libc::{AF_INET, AF_INET6, BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, seccomp_notif, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};

use super::checked;

/// The kernel's `AUDIT_ARCH` for this program.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

pub struct Loopback {
    filter: [sock_filter; 13],
    /// Each child sends its filter's listener through this.
    to_thread: UnixStream,
}

impl Loopback {
    pub fn new() -> io::Result<Loopback> {
        let architecture = ARCHITECTURE.ok_or_else(|| io::Error::other("--bash strict needs x86-64 or AArch64"))?;
        let (to_thread, from_children) = UnixStream::pair()?;
        std::thread::Builder::new().name("loopback".into()).spawn(|| serve(from_children))?;
        Ok(Loopback { filter: filter(architecture), to_thread })
    }

    pub fn enter(&self) -> io::Result<()> {
        let program = libc::sock_fprog { len: self.filter.len() as u16, filter: self.filter.as_ptr().cast_mut() };
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the call reads `program` and its steps, and gives a new descriptor.
        let listener = unsafe {
            OwnedFd::from_raw_fd(checked(libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &program,
            ))?)
        };
        let (listener, mut space) = ([listener.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut message = SendAncillaryBuffer::new(&mut space);
        message.push(SendAncillaryMessage::ScmRights(&listener));
        sendmsg(&self.to_thread, &[IoSlice::new(&[0])], &mut message, SendFlags::NOSIGNAL)?;
        Ok(())
    }
}

fn filter(architecture: u32) -> [sock_filter; 13] {
    let step = |code: u32, k: u32, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let equals = |k, skip_if, skip_unless| step(BPF_JMP | BPF_JEQ, k, skip_if, skip_unless);
    [
        // Other instruction sets, and io_uring, have ways of their own to make a socket.
        load(4),
        equals(architecture, 0, 10),
        load(0),
        step(BPF_JMP | BPF_JGE, 0x4000_0000, 8, 0),
        equals(libc::SYS_io_uring_setup as u32, 7, 0),
        equals(libc::SYS_connect as u32, 4, 0),
        equals(libc::SYS_socket as u32, 0, 4),
        load(16),
        equals(libc::AF_UNIX as u32, 2, 0),
        equals(libc::AF_NETLINK as u32, 1, 0),
        step(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0, 0),
    ]
}

/// Runs until no process has the filter, and none can come. Without it, their calls fail.
fn serve(from_children: UnixStream) {
    let channel = from_children.as_raw_fd();
    let mut watched = vec![OwnedFd::from(from_children)];
    let mut is_open = true;
    while !watched.is_empty() {
        let mut polled: Vec<_> = watched.iter().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
        let _ = poll(&mut polled, None);
        let mut events = polled.iter().map(PollFd::revents).collect::<Vec<_>>().into_iter();
        let mut new = Vec::new();
        watched.retain(|fd| match events.next().unwrap_or(PollFlags::empty()) {
            events if !events.contains(PollFlags::IN) => events.is_empty(),
            _ if is_open && fd.as_raw_fd() == channel => {
                is_open = receive(fd, &mut new);
                is_open
            }
            _ => {
                answer(fd);
                true
            }
        });
        watched.extend(new);
    }
}

/// False at the channel's end.
fn receive(channel: &OwnedFd, listeners: &mut Vec<OwnedFd>) -> bool {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut messages = RecvAncillaryBuffer::new(&mut space);
    let received = recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut messages, RecvFlags::CMSG_CLOEXEC);
    if let Some(RecvAncillaryMessage::ScmRights(fds)) = messages.drain().next() {
        listeners.extend(fds);
    }
    !received.is_ok_and(|received| received.bytes == 0)
}

fn answer(listener: &OwnedFd) {
    // SAFETY: the record is plain numbers, and the call fills it.
    let mut call: seccomp_notif = unsafe { mem::zeroed() };
    if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) } != 0 {
        return;
    }
    let (error, flags) = if call.data.nr == libc::SYS_socket as i32 {
        let Err(error) = give_socket(listener, &call) else { return };
        (error.raw_os_error().unwrap_or(libc::EACCES), 0)
    } else if destination(&call).is_some_and(|address| !address.is_loopback() && !address.is_unspecified()) {
        // The tied socket could not get there either, but it would wait for minutes.
        (libc::ENETUNREACH, 0)
    } else {
        (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)
    };
    let response = libc::seccomp_notif_resp { id: call.id, val: 0, error: -error, flags };
    // SAFETY: the call reads the record.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
}

fn give_socket(listener: &OwnedFd, call: &seccomp_notif) -> io::Result<()> {
    let [family, kind, protocol, ..] = call.data.args.map(|argument| argument as i32);
    let is_plain = matches!(kind & 0xF, libc::SOCK_STREAM | libc::SOCK_DGRAM)
        && matches!(protocol, 0 | libc::IPPROTO_TCP | libc::IPPROTO_UDP);
    if !matches!(family, AF_INET | AF_INET6) || !is_plain {
        return Err(io::Error::from_raw_os_error(libc::EPROTONOSUPPORT));
    }
    // SAFETY: the first call gives a new descriptor, and the others read a name and a record.
    unsafe {
        let socket = OwnedFd::from_raw_fd(checked(libc::socket(family, kind | libc::SOCK_CLOEXEC, protocol))?);
        checked(libc::setsockopt(
            socket.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_BINDTODEVICE,
            c"lo".as_ptr().cast(),
            3,
        ))?;
        let gift = libc::seccomp_notif_addfd {
            id: call.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
            srcfd: socket.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: (kind & libc::SOCK_CLOEXEC) as u32,
        };
        checked(libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift)).map(drop)
    }
}

/// The IP address that a `connect` call names, if it names one and the caller's memory can be read.
fn destination(call: &seccomp_notif) -> Option<IpAddr> {
    let mut bytes = [0u8; 24];
    let length = bytes.len().min(call.data.args[2] as usize);
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
    let theirs = libc::iovec { iov_base: call.data.args[1] as *mut _, iov_len: length };
    // SAFETY: the call writes no more than `bytes` holds. If it fails, they stay zero.
    unsafe { libc::process_vm_readv(call.pid as i32, &ours, 1, &theirs, 1, 0) };
    match u16::from_ne_bytes([bytes[0], bytes[1]]).into() {
        AF_INET => Some(IpAddr::from(*bytes[4..].first_chunk::<4>()?)),
        AF_INET6 => Some(IpAddr::from(*bytes[8..].first_chunk::<16>()?).to_canonical()),
        _ => None,
    }
}
