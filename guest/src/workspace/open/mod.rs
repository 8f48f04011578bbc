//! What may be read or changed, and how it is shown.

pub(super) mod stamps;
