//! What the operator's options come to for an instance: its folders, its settings and its limits.

use std::path::{Path, PathBuf};

use crate::confine::{self, Hidden};
use crate::sandbox::{Grant, Sandbox, agent};
use crate::{Bash, Options};

/// The error is for the operator.
pub fn sandbox(options: &Options) -> Result<Sandbox, String> {
    if options.workspaces.is_empty() {
        return Err("there is no workspace; name at least one folder".into());
    }
    let (mut workspaces, mut aliases) = (Vec::new(), Vec::new());
    for given in &options.workspaces {
        let unusable = |why: &dyn std::fmt::Display| format!("cannot use {} as a workspace: {why}", given.display());
        let real = given.canonicalize().map_err(|error| unusable(&error))?;
        let real = real.to_str().ok_or_else(|| unusable(&"its path is not UTF-8"))?.to_owned();
        aliases.extend(spellings(given, &real).map(|spelling| (spelling, real.clone())));
        workspaces.push(real);
    }
    let real = confine::resolved(options, &workspaces.iter().map(PathBuf::from).collect::<Vec<_>>())?;
    let mut allow_read = Vec::new();
    for (given, path) in options.allow_read.iter().zip(&real.allow_read) {
        // The innermost grant counts, so one inside a workspace would take the right to write away.
        if let Some(path) = path.to_str().filter(|_| path.is_dir() && !workspaces.iter().any(|it| path.starts_with(it)))
        {
            aliases.extend(spellings(given, path).map(|spelling| (spelling, path.to_owned())));
            allow_read.push(path.to_owned());
        }
    }
    let Hidden { paths: hidden, except: unhidden } = Hidden::from_file_tools(&real);
    let names = |paths: Vec<PathBuf>| paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let home = std::env::home_dir().and_then(|home| Some(home.canonicalize().ok()?.to_str()?.to_owned()));
    let shell = match options.jobs {
        _ if options.read_only || options.bash == Bash::Off => agent::Shell::None,
        true => agent::Shell::Jobs,
        false => agent::Shell::Foreground,
    };
    let settings = agent::Settings {
        dialect: options.dialect.clone(),
        tools: options.tools.clone(),
        read_only: options.read_only,
        shell,
        atomic: false,
        max_output_bytes: options.max_output_bytes,
        max_file_bytes: options.max_file_bytes,
        home,
        aliases,
        allow_read: Some(allow_read),
        hidden: names(hidden),
        unhidden: names(unhidden),
        conversation: options.conversation,
        show_secrets: options.show_secrets,
    };
    let roomy = (options.max_file_bytes.unwrap_or(0) as usize).saturating_mul(8).max(1 << 30);
    let max_memory_bytes = options.max_memory_bytes.unwrap_or(roomy);
    let has_index = cfg!(target_os = "linux") && options.index && options.conversation;
    let store = Grant {
        is_on: options.history && !options.read_only,
        folder: confine::history_folder(),
        workspaces: workspaces.iter().filter(|_| shell != agent::Shell::None).map(PathBuf::from).collect(),
    };
    Ok(Sandbox { store, workspaces, settings, max_memory_bytes, time_limit: options.time_limit, has_index })
}

/// Other absolute names of a workspace: as given, and from the shell's name for the current folder.
fn spellings(given: &Path, real: &str) -> impl Iterator<Item = String> {
    let from_shell = std::env::var_os("PWD").map(|current| Path::new(&current).join(given));
    [std::path::absolute(given).ok(), from_shell]
        .into_iter()
        .flatten()
        .map(|path| path.components().collect::<PathBuf>())
        .filter(move |path| path != Path::new(real) && path.canonicalize().is_ok_and(|path| path == Path::new(real)))
        .filter_map(|path| path.into_os_string().into_string().ok())
}
