//! Searches leave out what git leaves out, on generated repositories with worktrees and submodules in them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use drawknife_tests::{Mcp, Scratch, ok};
use fastrand::Rng;
use serde_json::json;

const FOLDERS: [&str; 5] = ["src", "lib", "out", "a b", "é"];
const FILES: [&str; 7] = ["a.rs", "b.log", "keep.log", "#x", "x[1].txt", "gen", ".env"];
const RULES: [&str; 20] = [
    "*.log",
    "!keep.log",
    "out/",
    "/lib",
    "src/*.rs",
    "**/lib/*.log",
    "!a.rs",
    "gen/",
    ".e*",
    "!out",
    "#x",
    r"\#x",
    "src/**",
    "!src/lib/",
    "a b",
    "gen  ",
    r"x\[1\].txt",
    "[a-b].*",
    "*/*/gen",
    "lib/**/a.rs",
];

fn lines(scratch: &Scratch, folder: &Path, program: &str, arguments: &[&str]) -> Vec<String> {
    let mut command = Command::new(program);
    let output = command
        .current_dir(folder)
        .args(arguments)
        .env("HOME", &scratch.root)
        .env_remove("XDG_CONFIG_HOME")
        .output()
        .unwrap();
    assert!(output.status.success() || program == "rg", "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().split_terminator('\0').map(String::from).collect()
}

/// ripgrep does not read a submodule's exclusions, and anchors global rules elsewhere than git does. A layout that
/// `suits_ripgrep` has neither.
fn generate(rng: &mut Rng, suits_ripgrep: bool) -> Scratch {
    let scratch = Scratch::new(json!({"../main/.keep": ""}));
    let git = |folder: &Path, arguments: &[&str]| lines(&scratch, folder, "git", arguments);
    let rules = |rng: &mut Rng| {
        let ending = rng.choice(["\n", "\r\n"]).unwrap();
        (0..rng.usize(..4)).flat_map(|_| [rng.choice(RULES).unwrap(), ending]).collect::<String>()
    };
    let folder =
        |rng: &mut Rng| (0..rng.usize(..4)).fold(scratch.ws.clone(), |path, _| path.join(rng.choice(FOLDERS).unwrap()));

    let (config, global) =
        rng.choice([("", "../.config/git/ignore"), ("[core]\n\texcludesFile = ~/mine\n", "../mine")]).unwrap();
    scratch.lay(&json!({"../.gitconfig": format!("{config}[user]\nname = test\nemail = test@example.com\n"), global: if suits_ripgrep { "*.log\n".into() } else { rules(rng) }}));
    let main = scratch.path("../main");
    git(&main, &["init"]);
    git(&main, &["commit", "--allow-empty", "--message=first"]);
    fs::write(main.join(".git/info/exclude"), rules(rng)).unwrap();
    for (number, top) in [scratch.ws.clone(), folder(rng).join("lib"), folder(rng).join("src")].into_iter().enumerate()
    {
        fs::create_dir_all(&top).unwrap();
        let apart = scratch.root.join(format!("module-{number}"));
        match rng.u8(..3) {
            0 if top.read_dir().unwrap().next().is_none() => {
                drop(git(&main, &["worktree", "add", "--detach", top.to_str().unwrap()]))
            }
            1 => {
                git(&top, &["init", "--separate-git-dir", apart.to_str().unwrap()]);
                fs::write(apart.join("info/exclude"), if suits_ripgrep { String::new() } else { rules(rng) }).unwrap();
            }
            _ => {
                git(&top, &["init"]);
                fs::write(top.join(".git/info/exclude"), rules(rng)).unwrap();
            }
        }
    }
    for number in 0..150 {
        let folder = folder(rng);
        fs::create_dir_all(&folder).unwrap();
        let (name, text) =
            if number % 8 == 0 { (".gitignore", rules(rng)) } else { (rng.choice(FILES).unwrap(), String::new()) };
        fs::write(folder.join(name), text).unwrap();
    }
    scratch
}

/// The files that git would add, in this repository and in those inside it.
fn unignored(scratch: &Scratch, top: &Path) -> Vec<PathBuf> {
    let paths = lines(scratch, top, "git", &["ls-files", "-z", "--others", "--exclude-standard"]);
    paths
        .iter()
        .flat_map(|path| if path.ends_with('/') { unignored(scratch, &top.join(path)) } else { vec![top.join(path)] })
        .collect()
}

#[test]
fn searches_see_what_git_and_ripgrep_see() {
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let suits_ripgrep = seed % 2 == 0;
        let scratch = generate(rng, suits_ripgrep);
        let files = unignored(&scratch, &scratch.ws);
        let inner: Vec<&Path> = rng.choose_multiple(&files, 3).into_iter().map(|file| file.parent().unwrap()).collect();
        for workspace in inner.into_iter().chain([&*scratch.ws]) {
            let from_workspace = |path: &PathBuf| Some(path.strip_prefix(workspace).ok()?.to_str()?.to_owned());
            let expected: BTreeSet<String> = files.iter().filter_map(from_workspace).collect();
            let mut server =
                Mcp::connect(Mcp::command(&[], workspace).env("HOME", &scratch.root).env_remove("XDG_CONFIG_HOME"));
            let reply = ok(server.call("find", json!({"pattern": "*"})));
            let found = reply.lines().filter(|line| !line.ends_with('/') && !line.starts_with('[')).map(String::from);
            assert_eq!(found.collect::<BTreeSet<_>>(), expected, "seed {seed}, in {}", workspace.display());
        }
        if suits_ripgrep {
            let theirs =
                lines(&scratch, &scratch.ws, "rg", &["--no-config", "--files", "--null", "--hidden", "--glob=!.git"]);
            let theirs: BTreeSet<PathBuf> = theirs.iter().map(|path| scratch.ws.join(path)).collect();
            assert_eq!(theirs, files.into_iter().collect(), "seed {seed}");
        }
    }
}
