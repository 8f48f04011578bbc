//! The defaults and limits of the operator's choices, which `wit/agent.wit` declares.

use crate::{Settings, Shell};

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            dialect: None,
            tools: Vec::new(),
            read_only: false,
            shell: Shell::None,
            atomic: false,
            max_output_bytes: None,
            max_file_bytes: None,
            home: None,
            aliases: Vec::new(),
            allow_read: None,
            hidden: Vec::new(),
            unhidden: Vec::new(),
            conversation: false,
            show_secrets: false,
        }
    }
}

impl Settings {
    pub(crate) fn budget(&self) -> Result<usize, String> {
        match self.max_output_bytes.unwrap_or(30_000) {
            budget @ 1000..=50_000_000 => Ok(budget as usize),
            budget => Err(format!("the output limit is {budget} bytes; it must be from 1000 to 50000000")),
        }
    }

    pub(crate) fn file_limit(&self) -> Result<usize, String> {
        match self.max_file_bytes.unwrap_or(10_000_000) {
            cap @ ..=500_000_000 => Ok(cap as usize),
            cap => Err(format!("the file limit is {cap} bytes; it must be at most 500000000")),
        }
    }
}
