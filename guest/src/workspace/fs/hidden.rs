//! The paths in a preopen that no tool may touch, such as credentials. The host names them.

/// Each path from the root, and whether it is hidden or an exception.
#[derive(Default)]
pub struct Hidden(Vec<(String, bool)>);

impl Hidden {
    /// Takes absolute paths.
    pub fn under(root: &str, hidden: &[String], unhidden: &[String]) -> Hidden {
        let all = hidden.iter().map(|path| (path, true)).chain(unhidden.iter().map(|path| (path, false)));
        let inside = all.filter_map(|(path, hides)| Some((path.strip_prefix(root)?.strip_prefix('/')?.into(), hides)));
        let around = hidden.iter().filter(|path| holds(path, root)).map(String::len).max();
        let is_let_in = unhidden.iter().any(|path| holds(path, root) && Some(path.len()) > around);
        Hidden(inside.chain((around.is_some() && !is_let_in).then(|| (String::new(), true))).collect())
    }

    /// The deepest entry above a path decides. The way to an exception stays open.
    pub fn hides(&self, path: &str) -> bool {
        let deepest = self.0.iter().filter(|(folder, _)| holds(folder, path)).max_by_key(|(folder, _)| folder.len());
        deepest.is_some_and(|(_, hides)| *hides) && !self.0.iter().any(|(shown, hides)| !hides && holds(path, shown))
    }
}

/// In any case, since some filesystems ignore it.
fn holds(folder: &str, path: &str) -> bool {
    let Some((start, rest)) = path.split_at_checked(folder.len()) else { return false };
    start.eq_ignore_ascii_case(folder) && (folder.is_empty() || rest.is_empty() || rest.starts_with('/'))
}
