//! What a path that does not exist may have meant.

use crate::text::fold_name;
use crate::workspace::walk::{self, Next};
use crate::workspace::{Kind, Place, Workspace};

const MOST_SUGGESTED: usize = 3;
/// A refusal must not wait for a walk of a huge tree.
const MOST_VISITED: usize = 100_000;

pub fn suggestions(workspace: &Workspace, place: &Place) -> Vec<String> {
    let near = respelled(place);
    let near = if near.is_empty() && !place.root.read_only { elsewhere(workspace, place) } else { near };
    near.iter().take(MOST_SUGGESTED).map(Place::shown).collect()
}

/// Names that differ from the first missing one only in case, Unicode form or kind of space.
fn respelled(place: &Place) -> Vec<Place> {
    let fold = |name: &str| fold_name(name).replace(char::is_whitespace, "");
    let mut missing = place.clone();
    while !missing.path.is_empty() && missing.parent().status() == Ok(None) {
        missing = missing.parent();
    }
    let (folder, wanted) = (missing.parent(), fold(missing.name()));
    let names = walk::list(&folder).map(|(entries, _)| entries).unwrap_or_default().into_iter().map(|(name, _)| name);
    names.filter(|name| name != missing.name() && fold(name) == wanted).map(|name| folder.join(&name)).collect()
}

/// The files whose paths end most like this one.
fn elsewhere(workspace: &Workspace, place: &Place) -> Vec<Place> {
    let (mut best, mut most_shared, mut visited) = (Vec::new(), 1, 0);
    walk::all(workspace, &place.at(""), &mut |entry| {
        let shared = entry.path.rsplit('/').zip(place.path.rsplit('/')).take_while(|(a, b)| a == b).count();
        if entry.kind != Kind::Folder && shared >= most_shared && entry.path != place.path {
            if shared > std::mem::replace(&mut most_shared, shared) {
                best.clear();
            }
            best.push(place.at(entry.path));
        }
        visited += 1;
        if visited < MOST_VISITED { Next::Continue } else { Next::Stop }
    });
    best
}
