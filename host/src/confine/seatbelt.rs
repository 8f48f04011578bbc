//! Enforces a policy on macOS, as a Seatbelt profile. Other systems lack the program, and so cannot confine.

use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{fs, io};

use super::places::is_under;
use super::policy::Policy;

const PROGRAM: &str = "/usr/bin/sandbox-exec";
const START: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd") (literal "/dev/dtracehelper"))
"#;
const LOOPBACK_ONLY: &str = r#"(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-inbound (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
"#;
/// Prints only if what is allowed works, and a read and a write that are not allowed fail.
const TRIAL: &str = r#"cd "$1" && cat open > /dev/null && ! cat hidden && ! (: > new) && echo confined"#;

pub struct Restrictions(Vec<CString>);

impl Restrictions {
    /// The error says why this system cannot confine.
    pub fn new(policy: &Policy) -> Result<Restrictions, String> {
        static PROVED: AtomicBool = AtomicBool::new(false);
        if !PROVED.load(Ordering::Relaxed) {
            prove(PROGRAM.as_ref(), policy).map_err(|error| format!("a trial of {PROGRAM} failed: {error}"))?;
            PROVED.store(true, Ordering::Relaxed);
        }
        let words = [PROGRAM.into()].into_iter().chain(arguments(policy));
        let wrapper = words.map(|word| CString::new(word.into_vec())).collect::<Result<_, _>>();
        wrapper.map(Restrictions).map_err(|error| error.to_string())
    }

    pub fn wrapper(&self) -> &[CString] {
        &self.0
    }

    /// Seatbelt can leave a path out of a writable folder at no price.
    pub fn obstacles(&self) -> &[PathBuf] {
        &[]
    }

    /// The wrapper does it all.
    pub fn enter(&self) -> io::Result<()> {
        Ok(())
    }
}

/// Paths go in as parameters, so that no name can be taken for a part of the profile.
fn arguments(policy: &Policy) -> Vec<OsString> {
    let mut rules = Vec::new();
    for (paths, rule) in [
        (&policy.writable, "allow file-write*"),
        (&policy.hidden.except, "allow file-read-data"),
        (&policy.read_only, "deny file-write*"),
        (&policy.hidden.paths, "deny file-read-data file-write*"),
    ] {
        rules.extend(paths.iter().map(|path| (path, rule)));
    }
    // The last rule that matches decides, and that must be the deepest.
    rules.sort_by_key(|(path, _)| path.components().count());
    let (mut profile, mut arguments) = (START.to_owned(), Vec::new());
    for (number, (path, rule)) in rules.into_iter().enumerate() {
        profile += &format!("({rule} (subpath (param \"P{number}\")))\n");
        arguments.push([OsStr::new(&format!("-DP{number}=")), path.as_os_str()].into_iter().collect());
    }
    if !policy.network {
        profile += LOOPBACK_ONLY;
    }
    arguments.extend(["-p", &profile, "--"].map(OsString::from));
    arguments
}

/// Runs a script under the policy, with one more hidden file.
fn prove(program: &Path, policy: &Policy) -> io::Result<()> {
    static TRIALS: AtomicUsize = AtomicUsize::new(0);
    let name = format!("drawknife-trial-{}-{}", std::process::id(), TRIALS.fetch_add(1, Ordering::Relaxed));
    let folder = Path::new("/var/tmp").canonicalize()?.join(name);
    let mut policy = policy.clone();
    policy.hidden.paths.push(folder.join("hidden"));
    if is_under(&folder, &policy.writable) {
        policy.read_only.push(folder.clone());
    }
    fs::create_dir(&folder)?;
    let output = ["open", "hidden"].iter().try_for_each(|name| fs::write(folder.join(name), "")).and_then(|()| {
        let mut trial = Command::new(program);
        trial.args(arguments(&policy)).args(["/bin/sh", "-c", TRIAL, "sh"]).arg(&folder);
        trial.env_clear().env("PATH", "/bin:/usr/bin").stdin(Stdio::null()).output()
    });
    fs::remove_dir_all(folder)?;
    match output? {
        output if output.stdout == b"confined\n" => Ok(()),
        output if output.stderr.is_empty() => Err(io::Error::other("it allowed what the profile denies")),
        output => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn deeper_paths_come_later_and_no_name_enters_the_profile() {
        let mut policy = Policy { writable: vec!["/u/p\"q".into(), "/t".into()], ..Policy::default() };
        policy.hidden.paths = vec!["/u".into(), "/t/history".into()];
        policy.hidden.except = vec!["/u/p\"q".into()];
        let arguments = arguments(&policy);
        assert_eq!(arguments[..5], ["-DP0=/t", "-DP1=/u", "-DP2=/u/p\"q", "-DP3=/u/p\"q", "-DP4=/t/history"]);
        let rules = r#"(allow file-write* (subpath (param "P0")))
(deny file-read-data file-write* (subpath (param "P1")))
(allow file-write* (subpath (param "P2")))
(allow file-read-data (subpath (param "P3")))
(deny file-read-data file-write* (subpath (param "P4")))
"#;
        assert_eq!(arguments[5..], ["-p", &[START, rules, LOOPBACK_ONLY].concat(), "--"]);
    }

    #[test]
    fn a_program_that_is_missing_or_denies_nothing_fails_the_trial() {
        let lax = std::env::temp_dir().join(format!("drawknife-lax-{}", std::process::id()));
        assert_eq!(prove(&lax, &Policy::default()).unwrap_err().kind(), io::ErrorKind::NotFound);
        fs::write(&lax, "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift; exec \"$@\"\n").unwrap();
        fs::set_permissions(&lax, fs::Permissions::from_mode(0o700)).unwrap();
        let error = prove(&lax, &Policy::default()).unwrap_err();
        fs::remove_file(lax).unwrap();
        assert_eq!(error.to_string(), "it allowed what the profile denies");
    }
}
