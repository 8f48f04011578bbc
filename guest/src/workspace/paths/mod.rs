//! From the path that a model gave to a [`Place`], following links by hand.
//!
//! The host's preopens are what keep the guest inside. Resolving here gives each file one name,
//! and each refusal its true cause.

pub(super) mod missing;

use std::rc::Rc;

use crate::refusal::{PathProblem, Refusal};
use crate::text::clip;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::{open_folder_in, status_in};
use crate::workspace::{Kind, Place, Status, Workspace};

const MOST_LINKS: usize = 40;
const MOST_PATH_BYTES: usize = 4096;
const FOLDER: Status = Status { kind: Kind::Folder, size: 0, links: 1, modified: None };

pub struct Resolved {
    pub place: Place,
    /// Absent if nothing is there.
    pub status: Option<Status>,
    /// It lies under `.git`, or was reached through a link of that name.
    pub in_git: bool,
    /// It was written like a folder's path, as `a/` is.
    pub ends_in_slash: bool,
}

impl Resolved {
    /// The status of a regular file, or the reason why it is not one.
    pub fn file(&self, workspace: &Workspace) -> Result<Status, Refusal> {
        match self.status {
            Some(status) if status.kind == Kind::File => Ok(status),
            Some(status) if status.kind == Kind::Folder => Err(self.refuse(PathProblem::IsFolder)),
            Some(_) => Err(self.refuse(PathProblem::Special)),
            None => Err(self.missing(workspace)),
        }
    }

    pub fn refuse(&self, problem: PathProblem) -> Refusal {
        self.place.refuse(problem)
    }

    fn missing(&self, workspace: &Workspace) -> Refusal {
        self.refuse(PathProblem::Missing { near: missing::suggestions(workspace, &self.place), is_to_change: false })
    }
}

impl Workspace {
    pub fn resolve(&self, given: &str) -> Result<Resolved, Refusal> {
        self.resolve_with(given, true, &|_| false)
    }

    /// Resolves a path at which something must be.
    pub fn existing(&self, given: &str) -> Result<(Resolved, Kind), Refusal> {
        let found = self.resolve(given)?;
        let kind = found.status.ok_or_else(|| found.missing(self))?.kind;
        Ok((found, kind))
    }

    /// `is_gone` names absolute paths to treat as missing, whatever is on the disk.
    pub(in crate::workspace) fn resolve_with(
        &self,
        given: &str,
        follow_last: bool,
        is_gone: &dyn Fn(&str) -> bool,
    ) -> Result<Resolved, Refusal> {
        let refuse = |problem| Refusal::Path { path: clip(given, 300), problem };
        let outside = || {
            let workspaces = self.roots.iter().filter(|root| !root.read_only).map(|root| root.path.clone()).collect();
            refuse(PathProblem::Outside { workspaces, can_allow_read: self.can_allow_read, shell: self.shell })
        };
        if given.is_empty() || given.contains('\0') || given.len() > MOST_PATH_BYTES {
            return Err(refuse(PathProblem::Malformed));
        }
        let path = match given.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => format!("{}{rest}", self.home.as_ref().ok_or_else(outside)?),
            None => given.to_owned(),
        };
        let first = self.roots.first().ok_or_else(outside)?;
        let mut current = if path.starts_with('/') { String::new() } else { first.path.clone() };
        let mut parts: Vec<String> = path.rsplit('/').map(String::from).collect();
        let (mut status, mut links, mut in_git, mut ends_in_slash) = (Some(FOLDER), 0, false, false);

        let mut trail = Trail::default();
        while let Some(part) = parts.pop() {
            if status.is_some_and(|status| status.kind != Kind::Folder) {
                let path = self.place(&current).map(|place| place.shown()).unwrap_or_default();
                return Err(Refusal::Path { path, problem: PathProblem::NotFolder });
            }
            ends_in_slash = matches!(part.as_str(), "" | "." | "..");
            match part.as_str() {
                "" | "." => continue,
                ".." => current.truncate(current.rfind('/').ok_or_else(outside)?),
                name => current.extend(["/", name]),
            }
            if let Some((_, name)) = self.aliases.iter().find(|(alias, _)| *alias == current) {
                current.clone_from(name);
            }
            let Some(place) = self.place(&current) else {
                // Nothing can be seen out here, so only the way to a workspace is open.
                let mut ways =
                    self.roots.iter().map(|root| &root.path).chain(self.aliases.iter().map(|alias| &alias.0));
                ways.find(|way| within(&current, way).is_some()).ok_or_else(outside)?;
                status = Some(FOLDER);
                continue;
            };
            status = if place.path.is_empty() {
                Some(FOLDER)
            } else if is_gone(&current) || (status.is_none() && part != "..") {
                None
            } else {
                trail.status(&place).map_err(|error| place.failed(error))?
            };

            if status.is_some_and(|status| status.kind == Kind::Link) && (follow_last || !parts.is_empty()) {
                links += 1;
                in_git |= is_git(&part);
                let target = match place.read_link() {
                    _ if links > MOST_LINKS => return Err(refuse(PathProblem::LinkLoop)),
                    Ok(target) => target,
                    // Standard WASI does not give an absolute target.
                    Err(ErrorCode::NotPermitted) => {
                        return Err(place.refuse(PathProblem::AbsoluteLink));
                    }
                    Err(error) => return Err(place.failed(error)),
                };
                parts.extend(target.rsplit('/').map(String::from));
                current.truncate(current.rfind('/').filter(|_| !target.starts_with('/')).unwrap_or(0));
                status = Some(FOLDER);
            }
        }
        let place = self.place(&current).ok_or_else(outside)?;
        if place.is_hidden() {
            return Err(refuse(PathProblem::Hidden));
        }
        in_git |= place.path.split('/').any(is_git);
        Ok(Resolved { place, status, in_git, ends_in_slash })
    }

    /// The innermost preopen wins, since it may grant more than one around it.
    fn place(&self, absolute: &str) -> Option<Place> {
        let holders = self.roots.iter().filter_map(|root| Some((root, within(&root.path, absolute)?)));
        let (root, path) = holders.min_by_key(|(_, path)| path.len())?;
        Some(Place { root: Rc::clone(root), path: path.to_owned() })
    }
}

/// A folder held open on the way down a deep path, so that each step does not walk all of it again.
#[derive(Default)]
struct Trail(Option<(String, Descriptor)>);

impl Trail {
    fn status(&mut self, place: &Place) -> Result<Option<Status>, ErrorCode> {
        let absolute = place.absolute();
        let below = self
            .0
            .as_ref()
            .and_then(|(path, folder)| Some((folder, within(path, &absolute).filter(|rest| !rest.is_empty())?)));
        let (folder, path) =
            below.filter(|(_, rest)| rest.len() < place.path.len()).unwrap_or((&place.root.folder, &place.path));
        let status = status_in(folder, path)?;
        if status.is_some_and(|status| status.kind == Kind::Folder) && path.matches('/').count() >= 16 {
            self.0 = open_folder_in(folder, path).ok().map(|folder| (absolute.clone(), folder));
        }
        Ok(status)
    }
}

/// The rest of `path`, if it is `folder` or lies under it.
pub(in crate::workspace) fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// In any case, since some filesystems ignore it.
fn is_git(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}
