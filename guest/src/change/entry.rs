//! What history knows of one change. Its JSON is a format that users keep: see `docs/undo.md`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cause {
    /// In milliseconds since 1970.
    pub time: u64,
    pub tool: String,
    /// The start of a command's text.
    pub command: Option<String>,
    pub undoes: Option<u32>,
    pub doubt: Option<Doubt>,
}

/// Why some of what is put down to a command may be another's work.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// Another command ran at the same time.
    Overlapped,
    /// It ran for long enough that a person may have saved meanwhile.
    Long,
    /// Its end was not seen, so it has all that changed until the next start.
    Interrupted,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub cause: Cause,
    /// The git folders outside the workspaces that some steps lie in.
    pub repositories: Vec<String>,
    /// Sorted by path, so that a folder comes before what it holds.
    pub steps: Vec<Step>,
}

/// What became of one path. `B` stands for a file's bytes.
#[derive(Serialize, Deserialize)]
pub struct Step<B = Part> {
    /// From the first workspace if it lies there, and otherwise absolute.
    pub path: String,
    pub before: State<B>,
    pub after: State<B>,
    /// If present, the parts are only what lies between the two ends.
    pub ends: Option<Ends>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State<B = Part> {
    #[default]
    Absent,
    Folder {
        mode: Option<u32>,
    },
    Link {
        target: String,
    },
    File {
        mode: Option<u32>,
        bytes: B,
    },
    /// Something is there, which history does not hold. `stamp` shows whether it is still the same.
    Unkept {
        why: Why,
        stamp: u64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    Ignored,
    TooLarge,
    /// A FIFO, a device, a socket, or a link to a name that is not UTF-8.
    Special,
    /// It stands for a folder's names that are not UTF-8.
    Unnamed,
    Unreadable,
    NoRoom,
    /// Its copy could not be written or read back.
    Lost,
    /// It is something unkept under a new name.
    Moved,
    /// The branches of a repository that is still whole.
    Git,
}

/// Bytes, of which history may have a copy.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Part {
    pub size: u64,
    pub hash: u64,
    pub at: At,
}

/// Where a copy lies does not matter.
impl PartialEq for Part {
    fn eq(&self, other: &Part) -> bool {
        (self.size, self.hash) == (other.size, other.hash)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum At {
    /// In the file that has the index.
    Offset(u64),
    /// In a file of its own beside that, with this number in its name.
    Link(u64),
    Nowhere,
}

/// The start and the end of a file, which a change left as they were. An undo takes them from the file itself.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ends {
    pub head: u64,
    pub tail: u64,
    /// Of the head followed by the tail.
    pub hash: u64,
    /// How many lines the head has.
    pub lines: u64,
}

impl<B> State<B> {
    pub fn is_absent(&self) -> bool {
        matches!(self, State::Absent)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, State::Folder { .. })
    }

    pub fn mode(&self) -> Option<u32> {
        match self {
            State::Folder { mode } | State::File { mode, .. } => *mode,
            _ => None,
        }
    }

    pub fn unkept(&self) -> Option<Why> {
        match self {
            State::Unkept { why, .. } => Some(*why),
            _ => None,
        }
    }

    /// The same with its bytes in another form, or unkept if they cannot be put in it.
    pub fn convert<C>(self, convert: impl FnOnce(B) -> Result<C, Why>) -> State<C> {
        match self {
            State::Absent => State::Absent,
            State::Folder { mode } => State::Folder { mode },
            State::Link { target } => State::Link { target },
            State::Unkept { why, stamp } => State::Unkept { why, stamp },
            State::File { mode, bytes } => match convert(bytes) {
                Ok(bytes) => State::File { mode, bytes },
                Err(why) => State::Unkept { why, stamp: 0 },
            },
        }
    }
}

impl<B> Step<B> {
    pub fn new(path: String, before: State<B>, after: State<B>) -> Step<B> {
        Step { path, before, after, ends: None }
    }

    pub fn is_of_folder(&self) -> bool {
        [&self.before, &self.after].iter().all(|state| state.is_folder() || state.is_absent())
    }

    /// Why an undo leaves this path as it is. It removes nothing new that history has not looked into.
    pub fn uncovered(&self) -> Option<Why> {
        self.before.unkept().or(self.after.unkept().filter(|_| self.before.is_absent()))
    }
}
