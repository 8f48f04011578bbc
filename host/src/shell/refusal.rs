//! Why a call to a shell tool did nothing.

use std::io;

use super::end::End;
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
    BadPattern(String),
    /// Input, to a job that cannot take it.
    Ended(u64, End),
    NoTerminal(u64),
    /// With the most bytes that a line may have.
    LongLine(usize),
}

impl From<Unconfinable> for Refusal {
    fn from(cause: Unconfinable) -> Refusal {
        Refusal::CannotConfine(cause)
    }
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
                "{} jobs are running, which is the limit; wait for one or end it with job and kill=true: {}",
                ids.len(),
                short(&ids.iter().map(u64::to_string).collect::<Vec<_>>().join(", "))
            ),
            Refusal::NoSuchJob { id, last: 0 } => format!("there is no job {id}; start a command in the background"),
            Refusal::NoSuchJob { id, last } => format!("there is no job {id}; use an id from 1 to {last}"),
            Refusal::Forgotten(id) => {
                format!("job {id} has finished and is no longer kept; to see its output, run the command again")
            }
            Refusal::BadPattern(why) => format!(
                "until is not a valid regular expression: {}; put \\ before a character to match it as it is",
                short(&why)
            ),
            Refusal::Ended(id, end) => {
                format!("nothing was typed, as job {id} has finished ({end}); call again with no input for its output")
            }
            Refusal::NoTerminal(id) => {
                format!("nothing was typed, as job {id} has no terminal; run the command again on a terminal")
            }
            Refusal::LongLine(most) => format!(
                "nothing was typed, as this program's terminal takes lines of {most} bytes at most; \
                put long input in a file"
            ),
        };
        Reply::error(format!("[{text}]"))
    }
}

/// Keeps a refusal within the smallest budget.
fn short(text: &str) -> String {
    let end = text.floor_char_boundary(500);
    format!("{}{}", &text[..end], if end < text.len() { "... (cut)" } else { "" })
}
