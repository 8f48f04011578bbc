//! The `ignore-files` import: the few files outside the workspaces that the guest may read.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::bindings::drawknife::tools::ignore_files::Host;
use super::{State, error_code};

const NAMES: [&str; 5] = [".gitignore", ".ignore", "exclude", ".git", "commondir"];
const MOST_CONFIG_BYTES: u32 = 1 << 20;
const MOST_INCLUDES: usize = 3;

type Answer = wasmtime::Result<Result<Vec<u8>, ErrorCode>>;

impl Host for State {
    fn read(&mut self, path: String, most: u32) -> Answer {
        if !path.rsplit_once('/').is_some_and(|(_, name)| NAMES.contains(&name)) {
            return Ok(Err(ErrorCode::NotPermitted));
        }
        Ok(read(path.as_ref(), libc::O_NOFOLLOW, most).map_err(error_code))
    }

    fn global(&mut self, git_folder: String, most: u32) -> Answer {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = std::env::home_dir().unwrap_or_else(|| "/".into());
        let folder = variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git");
        let users = variable("GIT_CONFIG_GLOBAL")
            .map_or([home.join(".gitconfig"), folder.join("config")].into(), |own| vec![own]);
        let configs = [Path::new(&git_folder).join("config")].into_iter().chain(users).chain(["/etc/gitconfig".into()]);
        let named = configs.into_iter().find_map(|config| excludes_file(&config, &home, MOST_INCLUDES));
        let path = match named {
            Some(path) => Path::new(&git_folder).with_file_name(path),
            None => folder.join("ignore"),
        };
        Ok(read(&path, 0, most).map_err(error_code))
    }
}

/// The last `core.excludesFile` in one of git's configuration files, or in those that it always includes.
fn excludes_file(config: &Path, home: &Path, includes: usize) -> Option<PathBuf> {
    let text = read(config, 0, MOST_CONFIG_BYTES).ok()?;
    let (mut section, mut found) = (String::new(), None);
    for mut line in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some((name, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (section, line) = (name.to_lowercase(), rest);
        }
        let Some((key, value)) = line.split_once('=') else { continue };
        let value =
            value.trim().strip_prefix('"').map_or(value.split(['#', ';']).next(), |value| value.split('"').next());
        let value = value.unwrap_or_default().trim();
        let path = value.strip_prefix("~/").map_or(value.into(), |path| home.join(path));
        match (&section[..], &key.trim().to_lowercase()[..]) {
            ("core", "excludesfile") => found = Some(path),
            ("include", "path") if includes > 0 => {
                found = excludes_file(&config.with_file_name(path), home, includes - 1).or(found);
            }
            _ => {}
        }
    }
    found
}

fn read(path: &Path, flags: i32, most: u32) -> io::Result<Vec<u8>> {
    // Opening a device can do things. One reads as empty, as `/dev/null` is meant to.
    let status = if flags & libc::O_NOFOLLOW == 0 { fs::metadata(path) } else { fs::symlink_metadata(path) }?;
    let mut bytes = Vec::with_capacity(status.len().min(most.into()) as usize);
    if status.is_dir() {
        return Err(rustix::io::Errno::ISDIR.into());
    } else if status.is_file() || status.is_symlink() {
        let file = OpenOptions::new().read(true).custom_flags(flags | libc::O_NONBLOCK).open(path)?;
        file.take(most.into()).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
