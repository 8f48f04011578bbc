//! The record of a commit that takes more than one step. While it is there, the commit has not happened.
//!
//! A power cut keeps only what was synced, in any order. So all that taking back needs is synced
//! before the record appears, the record before the first step, every step before the record goes,
//! and its going before the old files go.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Lease;
use super::lease::name_from;
use super::step::{Action, Fingerprint, Step};
use super::system::{create, exists, open, sync_folder};
use super::work_folder::{FOLDERS, GITIGNORE, NEEDED, RECORD, WorkFolder};
use crate::refusal::Refusal;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::Place;
use crate::workspace::fs::place::{sync, write_all};

/// A step as it is written down. The record is a JSON array of these.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub action: Action,
    pub path: String,
    /// Whose work folder holds its files.
    pub folder: String,
    pub stem: String,
    pub leaves: Option<Fingerprint>,
    pub moves: Option<usize>,
}

pub fn write(lease: &mut Lease, steps: &[Step]) -> Result<(), Refusal> {
    let anchor = lease.held[0].clone();
    let failed = |error| steps[0].place.failed(error);
    let entry = |&Step { action, ref place, ref stem, leaves, moves }: &Step| {
        let (path, folder) = (name_from(&anchor, place), name_from(&anchor, &stem.parent().parent()));
        Entry { action, path, folder, stem: stem.name().into(), leaves, moves }
    };
    let text = serde_json::to_vec(&steps.iter().map(entry).collect::<Vec<_>>()).expect("plain data");
    lease.hide_from_git(&anchor).map_err(failed)?;
    let draft = anchor.file(&lease.holder, "record");
    create(&draft).and_then(|file| write_all(&file, &text, 0).and_then(|()| sync(&file))).map_err(failed)?;

    let folders = distinct(steps.iter().map(|step| step.stem.parent()).chain([anchor.0.clone()]));
    for folder in folders.map(WorkFolder) {
        lease.keep_alive()?;
        make_lasting(&folder, &lease.holder, folder.0.absolute() == anchor.0.absolute()).map_err(failed)?;
    }
    lease.check()?;
    lease.is_unsettled = true;
    draft.rename(&anchor.0.join(RECORD)).and_then(|()| sync_folder(&anchor.0)).map_err(failed)
}

fn make_lasting(folder: &WorkFolder, holder: &str, is_anchor: bool) -> Result<(), ErrorCode> {
    if !is_anchor && !exists(&folder.file(holder, NEEDED))? {
        create(&folder.file(holder, NEEDED))?;
    }
    for file in [folder.0.join(GITIGNORE), folder.file(holder, FOLDERS)] {
        if exists(&file)? {
            sync(&open(&file)?)?;
        }
    }
    sync_folder(&folder.0).and_then(|()| sync_folder(&folder.0.parent()))
}

/// Removes the record, once the steps have all been taken or all been taken back.
pub fn settle(lease: &mut Lease, anchor: &WorkFolder, steps: &[Step]) -> Result<(), Refusal> {
    for folder in distinct(steps.iter().map(|step| step.place.parent())) {
        lease.renew()?;
        sync_folder(&folder).map_err(|error| folder.failed(error))?;
    }
    lease.check_in(anchor)?;
    anchor.0.join(RECORD).remove().map_err(|error| anchor.0.failed(error))?;
    // It is too late to refuse.
    let _ = sync_folder(&anchor.0);
    Ok(())
}

fn distinct(places: impl Iterator<Item = Place>) -> impl Iterator<Item = Place> {
    places.map(|place| (place.absolute(), place)).collect::<BTreeMap<_, _>>().into_values()
}
