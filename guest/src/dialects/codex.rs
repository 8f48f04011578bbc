//! Codex.

use super::Dialect;
use super::own::{APPLY_PATCH, BASH, FIND, GREP, JOB, LS, READ};
use crate::text::lines::Numbering;

pub const DIALECT: Dialect =
    Dialect::new("codex", Numbering::Plain("|"), &[APPLY_PATCH, READ, GREP, FIND, LS, BASH, JOB]);
