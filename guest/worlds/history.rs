//! The `store` import and the `history` export.

use drawknife_guest::{Facts, Staging, Store};

use crate::Component;
use crate::drawknife::tools::store::{self, capacity, open, repositories, revive};
use crate::exports::drawknife::tools::history::Guest;
use crate::typed::with_session;

/// Absent if the host keeps no history.
pub fn store(staging: Staging) -> Option<Store> {
    let inspect = |folder: &_, name: &_| Ok(store::inspect(folder, name)?.map(facts));
    let store = Store { capacity: capacity(), open, inspect, repositories, revive, staging };
    (store.capacity > 0).then_some(store)
}

fn facts(store::Facts { mode, size, identity, modified, changed, target }: store::Facts) -> Facts {
    Facts { mode, size, identity, modified, changed, target }
}

impl Guest for Component {
    fn begin_command(number: u32, tool: String, command: String) {
        with_session(|session| session.begin_command(number, &tool, &command));
    }

    fn end_command(number: u32) -> Vec<String> {
        with_session(|session| session.end_command(number))
    }

    fn show(id: Option<u32>) -> Result<String, String> {
        with_session(|session| session.show_history(id))
    }
}
