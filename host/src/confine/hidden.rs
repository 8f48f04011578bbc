//! What neither commands nor the file tools may read: credentials, undo's history and `deny_read`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::places::{Resolver, entries, expand, history_folder, is_under, real};
use crate::Options;

/// Each store, with its private parts. One that lists none is private as a whole.
const CREDENTIALS: &str = include_str!("credentials.json");
/// The starts of the names in `~/.ssh` that are no private keys, beside `*.pub`.
const SSH_PUBLIC: [&str; 5] = ["known_hosts", "config", "conf.d", "authorized_keys", "allowed_signers"];

/// Canonical paths. Of those that lie above a file, the deepest decides.
#[derive(Clone, Default)]
pub struct Hidden {
    pub paths: Vec<PathBuf>,
    /// The exceptions, each inside one of `paths`.
    pub except: Vec<PathBuf>,
}

impl Hidden {
    /// The paths in `options` are canonical.
    pub fn find(options: &Options) -> Hidden {
        let named = [&options.workspaces[..], &options.allow_write, &options.allow_read].concat();
        let home = expand("$HOME").next().map(|home| real(&home)).unwrap_or_default();
        let (mut paths, mut except, mut resolver) = (Vec::new(), named.clone(), Resolver::default());
        let stores: BTreeMap<&str, Vec<&str>> = serde_json::from_str(CREDENTIALS).expect("the list is valid");
        for (pattern, parts) in stores {
            for store in expand(pattern) {
                let store = resolver.real(&store);
                if named.contains(&store) {
                    continue;
                }
                if !parts.is_empty() {
                    paths.extend(parts.iter().map(|part| resolver.real(&store.join(part))));
                    continue;
                }
                for entry in entries(&store) {
                    if pattern == "$HOME/.ssh" && is_public(&entry.file_name().to_string_lossy()) {
                        except.push(entry.path());
                    } else if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                        // Managers of dotfiles keep the file itself elsewhere in the home folder.
                        paths.extend(
                            entry.path().canonicalize().ok().filter(|it| it.is_file() && it.starts_with(&home)),
                        );
                    }
                }
                paths.push(store);
            }
        }
        let projects: Vec<_> = options.workspaces.iter().filter(|it| !home.starts_with(it)).cloned().collect();
        // A variable may name `/dev/null`, and all of Nix's store is public.
        let is_ordinary = |path: &Path| home.starts_with(path) || path.starts_with("/dev") || path.starts_with("/nix");
        paths.retain(|path| !named.contains(path) && !is_under(path, &projects) && !is_ordinary(path));

        let history = Vec::from_iter(history_folder().map(|folder| real(&folder)));
        paths.extend([&history[..], &options.deny_read].concat());
        except.retain(|path| is_under(path, &paths) && !is_under(path, &history) && !paths.contains(path));
        paths.sort();
        paths.dedup();
        Hidden { paths, except }
    }

    /// The same for the file tools, which reach only the workspaces and `allow_read`.
    pub fn from_file_tools(options: &Options) -> Hidden {
        let reaches_home = expand("$HOME").any(|home| is_under(&real(&home), &options.workspaces));
        if options.allow_read.is_empty() && !reaches_home {
            // No store is in reach, and finding them would slow each start.
            return Hidden { paths: Vec::from_iter(history_folder().map(|folder| real(&folder))), except: Vec::new() };
        }
        // They run in the host, whose variables this would show.
        let (mut options, processes) = (options.clone(), PathBuf::from("/proc"));
        if !options.allow_read.contains(&processes) {
            options.deny_read.push(processes);
        }
        Hidden::find(&options)
    }

    /// The entry of `paths` that hides `path`, if one does.
    pub fn hiding(&self, path: &Path) -> Option<&PathBuf> {
        let deepest = self.paths.iter().filter(|hidden| path.starts_with(hidden)).max()?;
        (!self.except.iter().any(|shown| path.starts_with(shown) && shown.starts_with(deepest))).then_some(deepest)
    }
}

fn is_public(name: &str) -> bool {
    name.ends_with(".pub") || SSH_PUBLIC.iter().any(|start| name.starts_with(start))
}
