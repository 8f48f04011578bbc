//! Why a call to a shell tool did nothing.

use std::io;

use super::jobs::MAX_RUNNING;
use crate::Reply;
use crate::confine::Unconfinable;

pub enum Refusal {
    Cancelled,
    Closed,
    Nul,
    Outside(String),
    BadFolder(String, io::Error),
    NoBash,
    CannotConfine(Unconfinable),
    System(io::Error),
    /// With the ids of those that are running.
    TooManyJobs(Vec<u64>),
    NoSuchJob {
        id: u64,
        last: u64,
    },
    Forgotten(u64),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Refusal {
        Refusal::System(error)
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Reply {
        let text = match refusal {
            Refusal::Cancelled => "cancelled".to_owned(),
            Refusal::Closed => "the tools are closed, so nothing was run".to_owned(),
            Refusal::Nul => r"the command holds a NUL character, which bash cannot take; use printf '\0'".to_owned(),
            Refusal::Outside(cwd) => format!("{} is outside the workspace; start in a folder inside it", short(&cwd)),
            Refusal::BadFolder(cwd, error) => {
                format!("cannot start in {}: {}; name a folder that exists", short(&cwd), error.kind())
            }
            Refusal::NoBash => "bash was not found on PATH or in /bin; ask the user to install it".to_owned(),
            Refusal::CannotConfine(cause) => cause.to_string(),
            Refusal::System(error) => {
                format!("the system refused the call: {error}; if many commands are running, try again after them")
            }
            Refusal::TooManyJobs(ids) => format!(
                "{MAX_RUNNING} jobs are running, which is the limit; wait for one or end it with job and kill=true: {}",
                ids.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")
            ),
            Refusal::NoSuchJob { id, last: 0 } => format!("there is no job {id}; start a command in the background"),
            Refusal::NoSuchJob { id, last } => format!("there is no job {id}; use an id from 1 to {last}"),
            Refusal::Forgotten(id) => {
                format!("job {id} has finished and is no longer kept; to see its output, run the command again")
            }
        };
        Reply::error(format!("[{text}]"))
    }
}

/// Keeps a refusal within the smallest budget.
fn short(text: &str) -> String {
    let end = text.floor_char_boundary(500);
    format!("{}{}", &text[..end], if end < text.len() { "... (cut)" } else { "" })
}
