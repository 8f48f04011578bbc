//! The environment that commands receive: the host's, less its secrets and anything interactive.

use std::collections::BTreeMap;
use std::ffi::OsString;

use super::secret::is_secret;

const PAGERS: [&str; 7] = ["PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER", "SYSTEMD_PAGER", "AWS_PAGER", "PSQL_PAGER"];
const EDITORS: [&str; 4] = ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"];

pub type Variables = BTreeMap<OsString, OsString>;

/// Each variable but `PWD`, and the names of those that were withheld.
pub fn for_commands(keep: &[String]) -> (Variables, Vec<String>) {
    let (mut variables, mut withheld) = (Variables::new(), Vec::new());
    for (name, value) in std::env::vars_os().filter(|(name, _)| name != "PWD" && name != "OLDPWD") {
        let text = name.to_string_lossy();
        if is_secret(&text, &value.to_string_lossy()) && !keep.iter().any(|kept| *kept == text) {
            withheld.push(text.into_owned());
        } else {
            variables.insert(name, value);
        }
    }
    let mut set = |name: &str, value: &str| variables.insert(name.into(), value.into());
    // git refuses to run if one of its numbered settings is missing, so an inert one takes the place.
    for number in withheld.iter().filter_map(|name| git_setting(name)) {
        set(&format!("GIT_CONFIG_KEY_{number}"), "drawknife.withheld");
        set(&format!("GIT_CONFIG_VALUE_{number}"), "true");
    }
    let fixed = PAGERS.map(|name| (name, "cat")).into_iter().chain(EDITORS.map(|name| (name, "true")));
    for (name, value) in fixed.chain([("GIT_TERMINAL_PROMPT", "0"), ("TERM", "dumb")]) {
        set(name, value);
    }
    (variables, withheld)
}

/// The `n` of `GIT_CONFIG_KEY_n` or `GIT_CONFIG_VALUE_n`.
fn git_setting(name: &str) -> Option<&str> {
    let number = name.strip_prefix("GIT_CONFIG_KEY_").or(name.strip_prefix("GIT_CONFIG_VALUE_"));
    number.filter(|number| number.parse::<u32>().is_ok())
}
