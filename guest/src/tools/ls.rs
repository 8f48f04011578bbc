//! `ls`: one folder.

use crate::refusal::Refusal;
use crate::request::request;
use crate::search::{Listed, Listing, Row};
use crate::text::printable;
use crate::view::View;
use crate::workspace::{self, Kind, Skipped, Workspace};

request! {
    pub struct Ls {
        path: Option<String>,
        limit: u64 = 500,
        /// The first entry, from 1
        offset: Option<u64>,
    }
}

/// Gives the folder's path, and its entries. A file lists as itself.
pub fn run(workspace: &Workspace, request: &Ls, view: View) -> Result<(String, Listed), Refusal> {
    let (found, kind) = workspace.existing(request.path.as_deref().unwrap_or("."))?;
    let place = &found.place;
    let mut listing = Listing::new(request.offset.map_or(0, |offset| offset - 1), request.limit, view.budget);
    if kind == Kind::Folder {
        let (entries, unreadable) = workspace::list(place).map_err(|error| place.failed(error))?;
        let row = |(name, kind): &(String, Kind)| match kind {
            Kind::Folder => Row::from(printable(name) + "/"),
            Kind::Link => Row::from(printable(name) + "@"),
            Kind::File | Kind::Special => Row::from(printable(name)),
        };
        listing.add(entries.iter().map(row), Skipped { unreadable, ..Skipped::default() });
    } else {
        listing.add([place.shown().into()], Skipped::default());
    }
    let listed = listing.finish();
    Ok((place.shown(), Listed { next_offset: listed.seen + 1, ..listed }))
}

/// Whether a path names a folder, for the dialects whose read also lists.
pub fn is_folder(workspace: &Workspace, path: &str) -> bool {
    workspace.resolve(path).is_ok_and(|found| found.status.is_some_and(|status| status.kind == Kind::Folder))
}
