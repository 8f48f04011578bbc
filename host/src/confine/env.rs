//! The environment that commands receive: the host's, less its secrets and anything interactive.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

const PAGERS: [&str; 7] = ["PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER", "SYSTEMD_PAGER", "AWS_PAGER", "PSQL_PAGER"];
const EDITORS: [&str; 4] = ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"];

/// A name that holds one of these anywhere is a secret's (`PGPASSWORD`, `apikey`)...
const SECRET: [&str; 6] = ["KEY", "SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE"];
/// ...unless it only does so within one of these whole words.
const HARMLESS: &str = "KEYBOARD KEYMAP KEYTIMEOUT KEYWORD KEYWORDS KEYRING KEYCLOAK KEYSPACE HOTKEY HOTKEYS \
    MONKEY TURKEY TOKENIZER TOKENIZERS TIKTOKEN SECRETARY";

/// Each variable but `PWD`. With a `cache`, tools are told to keep theirs in it.
pub fn for_commands(keep: &[String], cache: Option<&Path>) -> BTreeMap<OsString, OsString> {
    let mut variables = BTreeMap::<OsString, OsString>::new();
    let mut withheld_settings = Vec::new();
    for (name, value) in std::env::vars_os() {
        let text = name.to_string_lossy();
        let setting = git_setting(&text);
        let secret = (setting.is_none() && names_a_secret(&text)) || has_password_url(&value.to_string_lossy());
        if !secret || keep.iter().any(|kept| *kept == text) {
            variables.insert(name, value);
        } else {
            withheld_settings.extend(setting.map(str::to_owned));
        }
    }
    variables.retain(|name, _| name != "PWD" && name != "OLDPWD");
    if let Some(cache) = cache {
        // npm reads its variables in any case.
        variables.retain(|name, _| !name.eq_ignore_ascii_case("npm_config_cache"));
        variables.insert("npm_config_cache".into(), cache.join("npm").into());
        variables.insert("XDG_CACHE_HOME".into(), cache.into());
    }
    let mut set = |name: &str, value: &str| variables.insert(name.into(), value.into());
    // git refuses to run if one of its numbered settings is missing, so an inert one takes the place.
    for number in withheld_settings {
        set(&format!("GIT_CONFIG_KEY_{number}"), "drawknife.withheld");
        set(&format!("GIT_CONFIG_VALUE_{number}"), "true");
    }
    let fixed = PAGERS.map(|name| (name, "cat")).into_iter().chain(EDITORS.map(|name| (name, "true")));
    for (name, value) in fixed.chain([("GIT_TERMINAL_PROMPT", "0"), ("TERM", "dumb")]) {
        set(name, value);
    }
    variables
}

/// The `n` of `GIT_CONFIG_KEY_n` or `GIT_CONFIG_VALUE_n`.
fn git_setting(name: &str) -> Option<&str> {
    let number = name.strip_prefix("GIT_CONFIG_KEY_").or(name.strip_prefix("GIT_CONFIG_VALUE_"));
    number.filter(|number| number.parse::<u32>().is_ok())
}

fn names_a_secret(name: &str) -> bool {
    name.to_ascii_uppercase()
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !HARMLESS.split(' ').any(|harmless| harmless == *word))
        .any(|word| SECRET.iter().any(|secret| word.contains(secret)))
}

/// Whether `value` holds `scheme://user:password@host`, or a URL with a `password` parameter.
fn has_password_url(value: &str) -> bool {
    value.split("://").skip(1).filter_map(|rest| rest.split(char::is_whitespace).next()).any(|url| {
        let login = url.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
        let has_password = login.is_some_and(|(user, password)| {
            // A password may hold an unescaped `/`, but `host:8080/@scope` is a port and a path.
            let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
            !user.contains(['/', '[']) && !password.is_empty() && !is_port
        });
        has_password || url.to_ascii_lowercase().contains("password=")
    })
}
