//! The index changes no reply. A server with one is compared with a server that scans, while the files change.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::Command;

use drawknife_tests::{Mcp, Scratch, ok, wait_until};
use fastrand::Rng;
use serde_json::{Value, json};

const FOLDERS: [&str; 5] = ["src", "lib", "out", "[id]", "é"];
const FILES: [&str; 7] = ["a.rs", "b.rs", "c.log", "keep.log", "d.txt", ".env", "big.txt"];
const RULES: [&str; 7] = ["*.log", "!keep.log", "out/", "/lib", "src/*.rs", "d.*", ""];
const WORDS: [&str; 12] = [
    "heron",
    "Heron",
    "HERON_9",
    "egret",
    "stork",
    "\u{212A}ite",
    "kite",
    "ſtork",
    "цапля",
    "ЦАПЛЯ",
    "ibis(",
    "TOKEN=heron",
];
const PATTERNS: [&str; 14] = [
    "heron",
    "(?i)heron",
    r"\bHeron\b",
    "egret|stork|ibis",
    "(?i)kite|stork",
    "(?i)цапля",
    "цапля",
    r"ibis\s*[(=]",
    "egret.*kite",
    r"^stork$",
    r"egret\nstork",
    r"[A-Z]{5}_\d",
    "absent",
    "edge-of-a-block",
];
/// A file that never changes, so large that it shows whether a search read it.
const BALLAST_BYTES: u64 = 1 << 20;

struct Trial {
    scratch: Scratch,
    rng: Rng,
    indexed: Mcp,
    scanning: Mcp,
}

fn serve(scratch: &Scratch, flags: &[&str]) -> Mcp {
    Mcp::connect(Mcp::command(&[], &scratch.ws).args(flags).env("HOME", &scratch.root).env_remove("XDG_CONFIG_HOME"))
}

/// Whether a search for an absent word leaves the ballast unread.
fn is_indexed(server: &mut Mcp) -> bool {
    let path = format!("/proc/{}/io", server.process.id());
    let bytes_read = || fs::read_to_string(&path).unwrap().split_whitespace().nth(1).unwrap().parse::<u64>().unwrap();
    let before = bytes_read();
    ok(server.call("grep", json!({"pattern": "absent", "glob": "ballast"})));
    bytes_read() - before < BALLAST_BYTES / 2
}

fn with_ballast() -> Scratch {
    Scratch::new(json!({"ballast": {"repeat": [["ballast\n", BALLAST_BYTES / 8]]}}))
}

impl Trial {
    fn new(seed: u64) -> Trial {
        let scratch = with_ballast();
        let (indexed, scanning) = (serve(&scratch, &[]), serve(&scratch, &["--index", "off"]));
        let mut trial = Trial { scratch, rng: Rng::with_seed(seed), indexed, scanning };
        trial.git(&["init", "--quiet"]);
        (0..40).for_each(|_| trial.write());
        trial
    }

    fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.current_dir(&self.scratch.ws).env("HOME", &self.scratch.root);
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments).output().unwrap();
    }

    fn folder(&mut self) -> PathBuf {
        (0..self.rng.usize(..3)).fold(self.scratch.ws.clone(), |path, _| path.join(self.rng.choice(FOLDERS).unwrap()))
    }

    fn file(&mut self) -> PathBuf {
        self.folder().join(self.rng.choice(FILES).unwrap())
    }

    /// Lines of every length and ending, in every form that a search tells apart.
    fn content(&mut self) -> Vec<u8> {
        let rng = &mut self.rng;
        let mut text = String::from(if rng.u8(..8) == 0 { "\u{feff}" } else { "" });
        for _ in 0..rng.usize(..12) {
            match rng.u8(..30) {
                0 => text += &"filler line\n".repeat(rng.usize(..6000)),
                1 => {
                    text += &format!("\n{}edge-of-a-block{}", "é".repeat(16_384 - rng.usize(..10)), "x".repeat(40_000))
                }
                _ => text += rng.choice(WORDS).unwrap(),
            }
            text += rng.choice([" ", "\n", "\n", "\r\n"]).unwrap();
        }
        match rng.u8(..15) {
            0 => [b"\0", text.as_bytes()].concat(),
            1 => [text.as_bytes(), b"caf\xE9"].concat(),
            2 => [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
            _ => text.into(),
        }
    }

    fn write(&mut self) {
        let path = self.file();
        let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, self.content()));
    }

    /// Many changes fail, for want of the file that was drawn.
    fn change(&mut self) -> std::io::Result<()> {
        let (file, folder, rule) = (self.file(), self.folder(), self.rng.choice(RULES).unwrap());
        let (outside, inner) = (self.scratch.path("../outside"), folder.join(self.rng.choice(FOLDERS).unwrap()));
        match self.rng.u8(..22) {
            0..=2 => self.write(),
            3 => OpenOptions::new().append(true).open(file)?.write_all(b"egret\nstork\n")?,
            4 => {
                let mut file = OpenOptions::new().write(true).open(file)?;
                let time = file.metadata()?.modified()?;
                file.write_all(b"heron")?;
                file.set_modified(time)?;
            }
            5 => write_through_a_map(&OpenOptions::new().read(true).write(true).open(file)?, b"stork")?,
            6 => fs::remove_file(file)?,
            7 => fs::rename(file, self.file())?,
            8 | 9 => fs::rename(inner, self.folder().join(self.rng.choice(FOLDERS).unwrap()))?,
            10 => fs::rename(&outside, &inner).or_else(|_| fs::rename(&inner, &outside))?,
            11 => fs::remove_dir_all(inner)?,
            12 => std::os::unix::fs::symlink(
                self.rng.choice(["../src", "a.rs", "missing"]).unwrap(),
                folder.join("link"),
            )?,
            13 | 14 => fs::write(folder.join(self.rng.choice([".gitignore", ".ignore"]).unwrap()), rule)?,
            15 => fs::remove_file(folder.join(".gitignore"))
                .or_else(|_| std::os::unix::fs::symlink("x", inner.join(".gitignore")))?,
            16 => self
                .scratch
                .lay(&json!({self.rng.choice([".git/info/exclude", "../.config/git/ignore"]).unwrap(): rule})),
            17 => fs::remove_dir(inner.join(".git")).or_else(|_| fs::create_dir(inner.join(".git")))?,
            18 => [&["add", "--all"][..], &["commit", "--message=more"]].into_iter().for_each(|step| self.git(step)),
            19 => self.git(&["checkout", self.rng.clone().choice(["HEAD", "HEAD~"]).unwrap(), "--", "."]),
            20 => drop(
                self.indexed.call("edit", json!({"path": file, "old_text": "", "new_text": "kite", "insert_line": 0})),
            ),
            _ => self.overflow()?,
        }
        Ok(())
    }

    /// Fills the kernel's queue, and then makes a change that it has no room for.
    fn overflow(&mut self) -> std::io::Result<()> {
        let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")?.trim().parse().unwrap();
        let mut files = [File::create(self.scratch.path("flood-1"))?, File::create(self.scratch.path("flood-2"))?];
        (0..=room).try_for_each(|n| files[n % 2].write_all(b"."))?;
        self.write();
        Ok(())
    }

    /// Gives a file a second name, and writes through that.
    fn link(&mut self) -> std::io::Result<()> {
        let twin = self.scratch.path("twin");
        if self.rng.bool() {
            let _ = fs::remove_file(&twin);
            fs::hard_link(self.file(), &twin)?;
        }
        fs::write(twin, self.content())
    }

    fn search(&mut self) -> (&'static str, Value) {
        let (path, rng) = (self.folder(), &mut self.rng);
        let (tool, mut arguments) = match rng.u8(..4) {
            0 => {
                ("find", json!({"pattern": rng.choice(["*", "*.rs", "*.log,lib", "!src", "[id]/*", "*ee*", "absent"])}))
            }
            _ => ("grep", json!({"pattern": rng.choice(PATTERNS)})),
        };
        let options = [
            ("path", json!(path)),
            ("limit", json!(rng.u8(1..20))),
            ("include_ignored", json!(true)),
            ("glob", json!(rng.choice(["*.rs", "!lib", "src/**", "link/*"]))),
            ("mode", json!(rng.choice(["files", "count"]))),
            ("context", json!(1)),
            ("encoding", json!("windows-1252")),
        ];
        for (name, value) in options.into_iter().take(if tool == "find" { 3 } else { usize::MAX }) {
            if rng.u8(..8) == 0 {
                arguments[name] = value;
            }
        }
        (tool, arguments)
    }
}

fn write_through_a_map(file: &File, bytes: &[u8]) -> std::io::Result<()> {
    if file.metadata()?.len() >= bytes.len() as u64 {
        // SAFETY: the map lies within the file, and is used only here.
        unsafe {
            let map =
                libc::mmap(std::ptr::null_mut(), bytes.len(), libc::PROT_WRITE, libc::MAP_SHARED, file.as_raw_fd(), 0);
            assert_ne!(map, libc::MAP_FAILED);
            map.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
            libc::munmap(map, bytes.len());
        }
    }
    Ok(())
}

#[test]
fn every_reply_is_that_of_a_scan() {
    let seeds = std::env::var("SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut trial = Trial::new(seed);
        for round in 0..80 {
            // In the other rounds the index may be half built.
            if round % 4 != 3 {
                wait_until("the index is in use", || is_indexed(&mut trial.indexed));
            }
            (0..trial.rng.u8(1..4)).for_each(|_| drop(trial.change()));
            if trial.rng.u8(..8) == 0 {
                let _ = trial.link();
            }
            let everything =
                [("find", json!({"pattern": "*"})), ("grep", json!({"pattern": "heron|stork", "mode": "count"}))];
            for (tool, arguments) in [trial.search(), trial.search(), trial.search()].into_iter().chain(everything) {
                let [ours, scan] =
                    [&mut trial.indexed, &mut trial.scanning].map(|server| server.call(tool, arguments.clone()));
                assert_eq!(
                    (ours.text, ours.is_error),
                    (scan.text, scan.is_error),
                    "seed {seed}, round {round}: {tool} {arguments}"
                );
            }
        }
        assert!(!is_indexed(&mut trial.scanning));
    }
}

#[test]
fn the_index_does_not_tell_of_a_hidden_value() {
    let scratch = with_ballast();
    scratch.lay(&json!({".env": "PORT=3000\nPAY_SECRET=made-up-1234\n"}));
    let mut server = serve(&scratch, &[]);
    wait_until("the index is in use", || is_indexed(&mut server));
    let mut grep = |pattern| ok(server.call("grep", json!({"pattern": pattern})));
    assert_eq!(grep("made-up-1234"), grep("made-up-5678"));
    assert_eq!(grep(r"SECRET=\[hidden"), ".env:2:PAY_SECRET=[hidden]");
}

#[test]
fn searches_take_turns_with_a_long_line_and_give_its_memory_back() {
    const LINE_MEGABYTES: f64 = 40.0;
    let scratch =
        Scratch::new(json!({"bundle.map": {"repeat": [["abcdefghij", 100_000 * LINE_MEGABYTES as u64], ["\n", 1]]}}));
    let mut server = serve(&scratch, &["--index", "off"]);
    let before = server.megabytes("VmRSS");
    let calls: Vec<u64> = (0..6).map(|n| server.start("grep", json!({"pattern": format!("absent{n}")}))).collect();
    calls.into_iter().for_each(|call| assert_eq!(ok(server.finish(call)), "[no matches]"));
    let peak = server.megabytes("VmHWM") - before;
    assert!(peak < 6.0 * LINE_MEGABYTES, "a peak of {peak} MB");
    wait_until("the memory is given back", || server.megabytes("VmRSS") - before < LINE_MEGABYTES);
}
