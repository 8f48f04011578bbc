//! Tells a secret from a setting, for the variables of commands and of `.env` files.
//!
//! The host compiles this same file, through a link, so it must depend on nothing.

/// A word of a name that holds one of these (`PGPASSWORD`, `apikey`) marks a secret...
const PARTS: &str = "KEY SECRET TOKEN PASSWORD PASSWD PASSPHRASE";
/// ...unless it is one of these.
const HARMLESS: &str = "KEYBOARD KEYMAP KEYTIMEOUT KEYWORD KEYWORDS KEYRING KEYCLOAK KEYSPACE HOTKEY HOTKEYS \
    MONKEY TURKEY TOKENIZER TOKENIZERS TIKTOKEN SECRETARY";
/// These mark one only as whole words.
const WORDS: &str = "PASS DBPASS SSHPASS PWD PAT AUTH AUTHORIZATION JWT CREDENTIAL CREDENTIALS CREDS";
/// A name that ends in one of these says something about a secret, and does not hold it.
const ABOUT: &str = "PATH FILE KEYFILE DIR SOCK SOCKET HOST PORT DOMAIN ENDPOINT ISSUER AUDIENCE NAME TYPE METHOD MODE \
    PROVIDER BACKEND HELPER ALGORITHM ENABLED LENGTH SIZE LIMIT COUNT TTL TIMEOUT LIFETIME EXPIRY EXPIRATION EXPIRES";
/// Addresses whose path is the secret.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];
/// Anything shorter is more likely a user's name or a plain word.
const TOKEN_LENGTH: usize = 16;

/// Whether the variable `name`, set to `value`, is to be kept from a model.
pub fn is_secret(name: &str, value: &str) -> bool {
    names_one(name, value) || holds_one(value)
}

fn names_one(name: &str, value: &str) -> bool {
    let words = words(name);
    let words: Vec<&str> = words.split_whitespace().collect();
    let is_setting = match words[..] {
        ["PWD"] => value.starts_with('/'),
        ["GIT", "CONFIG", "KEY"] | [.., "PUBLIC" | "PUBLISHABLE", "KEY"] | [.., "EXPIRES", "IN"] => true,
        [.., before, "URL" | "URI"] => before != "SECRET",
        [.., "TOKENS"] | [.., "TOKENS", _] | [.., "TOKENS", "PER", _] if value.parse::<u32>().is_ok() => true,
        [.., last] => is_among(last, ABOUT),
        [] => true,
    };
    let marks = |word: &&str| {
        is_among(word, WORDS) || (!is_among(word, HARMLESS) && PARTS.split(' ').any(|part| word.contains(part)))
    };
    words.iter().any(marks) && !is_setting && !matches!(value, "" | "true" | "false") && !is_path(value)
}

/// The name's words in capitals, with spaces between them: `dbPass_2` gives `DB PASS`.
fn words(name: &str) -> String {
    let (mut words, mut after_small) = (String::new(), false);
    for c in name.chars() {
        // `passWord` stays one word.
        if after_small && c.is_ascii_uppercase() && c != 'W' {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphabetic() { c.to_ascii_uppercase() } else { ' ' });
        after_small = c.is_ascii_lowercase();
    }
    words
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Base64 may begin with a slash too, but it has capitals and no dot.
fn is_path(value: &str) -> bool {
    ["/", "~/", "./"].iter().any(|start| value.starts_with(start))
        && value.matches('/').count() > 1
        && value.chars().all(|c| c.is_alphanumeric() || "/._-~".contains(c))
        && (value.contains('.') || !value.contains(char::is_uppercase))
}

fn holds_one(value: &str) -> bool {
    let small = value.to_ascii_lowercase();
    let mut after_bearer = small.split("bearer ").skip(1).filter_map(|rest| rest.split(' ').next());
    after_bearer.any(|token| token.len() > 5)
        || ["authorization: ", "private key-----"].iter().chain(&WEBHOOKS).any(|sign| small.contains(sign))
        || value.split("://").skip(1).filter_map(|rest| rest.split(char::is_whitespace).next()).any(has_login)
        || has_secret_field(&value.replace("\":", "="))
}

/// Whether a URL, from after its scheme, begins `user:password@` or `token@`.
fn has_login(url: &str) -> bool {
    let Some((login, _)) = url.rsplit_once('@') else { return false };
    match login.split_once(':').filter(|(_, password)| !password.is_empty()) {
        Some((user, password)) => {
            // A password may hold an unescaped `/`, but `host:8080/@scope` is a port and a path.
            let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
            !user.contains(['/', '[']) && !is_port
        }
        None => login.len() >= TOKEN_LENGTH && !login.contains('/'),
    }
}

/// Finds `password=x` and its like in a connection string, a query or a list of options.
fn has_secret_field(value: &str) -> bool {
    value.split('=').zip(value.split('=').skip(1)).any(|(before, after)| {
        let before = before.trim_end();
        let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next().unwrap_or(before);
        let field = after.trim_start_matches([' ', '"', '\'']).split([';', '&', ',', ' ', '"', '\'']).next();
        let field = field.filter(|field| !field.starts_with('$')).unwrap_or_default();
        match name {
            // Key bindings and `LS_COLORS` have the first, and signed URLs the second.
            "key" | "sig" => field.len() >= TOKEN_LENGTH,
            _ => names_one(name, field),
        }
    })
}
