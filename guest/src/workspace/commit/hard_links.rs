//! Which hard-linked files have a name that a write in place must not change, as in a package store.

use std::collections::{BTreeMap, BTreeSet};

use super::{Lease, Original};
use crate::refusal::Refusal;
use crate::workspace::{Kind, Next, Workspace, all};

impl Workspace {
    /// The identities of those of `files` that have a name which is not among the unignored files.
    pub(super) fn linked_elsewhere<'a>(
        &self,
        lease: &mut Lease,
        files: impl Iterator<Item = &'a Original>,
    ) -> Result<BTreeSet<u128>, Refusal> {
        let mut unfound: BTreeMap<_, _> =
            files.filter(|file| file.status.links > 1).map(|file| (file.identity, file.status.links)).collect();
        if unfound.is_empty() {
            return Ok(BTreeSet::new());
        }
        // One workspace may lie in another.
        let mut seen = BTreeSet::new();
        for top in self.tops() {
            all(self, &top, &mut |entry| {
                let place = top.at(entry.path);
                if entry.kind == Kind::File
                    && let Ok(identity) = place.identity()
                    && let Some(names) = unfound.get_mut(&identity)
                    && seen.insert(place.absolute())
                {
                    *names -= 1;
                    if *names == 0 {
                        unfound.remove(&identity);
                    }
                }
                if unfound.is_empty() || lease.keep_alive().is_err() { Next::Stop } else { Next::Continue }
            });
        }
        lease.keep_alive()?;
        Ok(unfound.into_keys().collect())
    }
}
