//! What can be known of other processes: whether one still runs, and whether one is writing a file.

use std::fs::{self, File};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

/// Absent if it cannot be found out.
static SPACE: LazyLock<Option<String>> = LazyLock::new(|| {
    if cfg!(target_os = "linux") {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        let namespace = fs::read_link("/proc/self/ns/pid").ok()?;
        Some(format!("{}-{}", boot.get(..8)?, namespace.to_str()?.trim_matches(|c: char| !c.is_ascii_digit())))
    } else {
        let mut name = [0u8; 256];
        // SAFETY: it writes within the length given.
        let is_known = unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) } == 0;
        let letters = name.into_iter().take_while(|&byte| byte != 0).filter(u8::is_ascii_alphanumeric);
        is_known.then(|| letters.map(char::from).collect())
    }
});

pub fn caller() -> String {
    static THREADS: AtomicU64 = AtomicU64::new(0);
    thread_local! {
        static CALLER: String = {
            // Two processes that know no space may have one id, and must not be taken for each other.
            let made_up = || format!("{:x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
            let thread = THREADS.fetch_add(1, Ordering::Relaxed);
            format!("{}-{}-{thread}", SPACE.clone().unwrap_or_else(made_up), std::process::id())
        };
    }
    CALLER.with(String::clone)
}

pub fn is_running(caller: &str) -> Option<bool> {
    let (pid, _thread) = caller.strip_prefix(SPACE.as_ref()?)?.strip_prefix('-')?.split_once('-')?;
    let exists = test_kill_process(Pid::from_raw(pid.parse().ok()?)?) != Err(Errno::SRCH);
    let awaits_its_parent = || {
        let status = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        status.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z'))
    };
    Some(exists && !awaits_its_parent())
}

/// Linux refuses a read lease on a file that is open for writing.
#[cfg(target_os = "linux")]
pub fn has_writer(file: File) -> bool {
    use std::os::fd::AsRawFd;
    const F_SETSIG: libc::c_int = 10;
    /// NFS, CIFS and SMB2, which also refuse it whenever their server has granted none.
    const REMOTE: [u32; 3] = [0x6969, 0xff53_4d42, 0xfe53_4d42];

    // SAFETY: these commands take a number and touch no memory.
    let control = |command, value: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, value) } == 0;
    // A writer that comes while we hold the lease sends us a signal, and the usual one would end us.
    if !control(F_SETSIG, libc::SIGURG) {
        return false;
    }
    if control(libc::F_SETLEASE, libc::F_RDLCK) {
        // A child that is being started may share the descriptor for a while.
        control(libc::F_SETLEASE, libc::F_UNLCK);
        return false;
    }
    std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)
        && rustix::fs::fstatfs(&file).is_ok_and(|system| !REMOTE.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub fn has_writer(_: File) -> bool {
    false
}
