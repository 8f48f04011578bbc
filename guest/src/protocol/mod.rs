//! What a tool is to a model: a name, parameters, a description and a reply.

mod arguments;
mod definitions;
mod names;
mod preview;
mod tool;

pub use arguments::{Args, decode};
pub use definitions::definitions;
pub use names::Names;
pub use preview::preview;
pub use tool::{Call, Run, Tool};

pub use crate::{Format, Image, Kind, Reply};
