//! The folders that package managers download into.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::places::{entries, expand, read};

/// The words that give a manager away, in a command or in the names of a project's files, and its stores.
/// Of the places between `|`, the first that has a meaning counts. `$CACHE` is the system's folder for caches.
const MANAGERS: [(&str, &[&str]); 10] = [
    ("cargo", &["$CARGO_HOME/registry", "$CARGO_HOME/git"]),
    (
        "go mod,go get,go build,go run,go test,go vet,go install,go work,go pkg",
        &["$GOMODCACHE|$GOPATH/pkg/mod", "$GOPATH/pkg/sumdb", "$GOCACHE|$CACHE/go-build"],
    ),
    ("mvn,mvnw,pom xml,m2 repository", &["$HOME/.m2/repository", "$HOME/.m2/wrapper"]),
    (
        "gradle,gradlew",
        &[
            "$GRADLE_USER_HOME/caches",
            "$GRADLE_USER_HOME/wrapper",
            "$GRADLE_USER_HOME/jdks",
            "$GRADLE_USER_HOME/native",
            "$GRADLE_USER_HOME/daemon",
            "$GRADLE_USER_HOME/workers",
            "$GRADLE_USER_HOME/notifications",
            "$GRADLE_USER_HOME/.tmp",
        ],
    ),
    ("npm,npx,package json", &["$npm_config_cache|$NPM_CONFIG_CACHE|$HOME/.npm"]),
    (PNPM, &[PNPM_STORE, "$PNPM_HOME/.tools", "$CACHE/pnpm", COREPACK]),
    ("yarn", &["$YARN_CACHE_FOLDER|$CACHE/yarn", "$YARN_GLOBAL_FOLDER|$HOME/.yarn/berry", COREPACK]),
    ("pip,pip3,requirements txt", &["$PIP_CACHE_DIR|$CACHE/pip"]),
    ("uv,uvx", &["$UV_CACHE_DIR|$XDG_CACHE_HOME/uv", "$UV_PYTHON_INSTALL_DIR|$XDG_DATA_HOME/uv/python"]),
    ("poetry,pypoetry", &["$POETRY_CACHE_DIR|$CACHE/pypoetry"]),
];
const PNPM: &str = "pnpm,pnpx";
const PNPM_STORE: &str = "$pnpm_config_store_dir|$npm_config_store_dir|$PNPM_HOME/store";
const COREPACK: &str = "$COREPACK_HOME|$XDG_CACHE_HOME/node/corepack";

/// Text as small words, each with a space on either side.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Words {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Words(words.fold(" ".to_owned(), |all, word| all + word + " ").to_ascii_lowercase())
    }

    /// The names at the top of the workspaces.
    pub fn of_projects(workspaces: &[PathBuf]) -> Words {
        let names = workspaces.iter().flat_map(|workspace| entries(workspace).take(1000));
        Words::of(&names.map(|entry| entry.file_name().to_string_lossy().into_owned() + " ").collect::<String>())
    }

    /// Whether one of the `signs`, which commas part, is among them.
    pub fn have(&self, signs: &str) -> bool {
        signs.split(',').any(|sign| self.0.contains(&format!(" {sign} ")))
    }
}

/// Every store, whether it exists or not.
pub fn all() -> impl Iterator<Item = PathBuf> {
    MANAGERS.iter().flat_map(|(_, stores)| stores.iter().filter_map(|store| locate(store)))
}

/// Makes the stores of the managers that `words` give away. A command could not, and others would be litter.
pub fn make(words: &Words) {
    let managers = MANAGERS.iter().filter(|(signs, _)| words.have(signs));
    for store in managers.flat_map(|(_, stores)| stores.iter().filter_map(|store| locate(store))) {
        let _ = fs::create_dir_all(store);
    }
}

fn locate(store: &str) -> Option<PathBuf> {
    let cache = if cfg!(target_os = "macos") { "$HOME/Library/Caches" } else { "$XDG_CACHE_HOME" };
    store.replace("$CACHE", cache).split('|').find_map(|place| expand(place).next())
}

/// The store to name to pnpm, if `words` give it away and it would choose that store in a terminal.
///
/// Left alone, it tries a hard link in its home, which is on `PATH`, and then makes a store in the project.
pub fn for_pnpm(words: &Words, workspace: &Path) -> Option<PathBuf> {
    let store = words.have(PNPM).then(|| locate(PNPM_STORE))??;
    let own = ["$HOME/.npmrc", "$XDG_CONFIG_HOME/pnpm/rc", "$XDG_CONFIG_HOME/pnpm/config.yaml"];
    let files = own.into_iter().flat_map(expand).chain([".npmrc", "pnpm-workspace.yaml"].map(|it| workspace.join(it)));
    let mut settings = files.filter_map(|file| read(&file, 1 << 20));
    let chosen = settings.any(|text| Words::of(&String::from_utf8_lossy(&text)).have("store dir,storedir"));
    let device = |path: &Path| fs::metadata(path).ok().map(|found| found.dev());
    (!chosen && device(&store) == device(workspace)).then_some(store)
}
