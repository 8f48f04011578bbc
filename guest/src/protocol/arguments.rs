//! The one argument decoder. Values are coerced by their declared type alone.

use std::str::FromStr;

use serde_json::{Map, Value};

use super::Names;
use crate::refusal::BadArgument;
use crate::request::{Field, Parameter, Presence, Type};
use crate::text::{clip, flat_json};
use crate::tools::apply_patch::ApplyPatch;

/// Gemini CLI adds this to every tool's arguments, and passes it on.
const CLIENTS_OWN: &str = "wait_for_previous";

/// Other agents' names for a key, in lower case without `_` or `-`.
const FAMILIAR: &[(&str, &[&str])] = &[
    ("path", &["filepath", "file", "filename", "targetfile", "targetdirectory", "directory", "dir"]),
    ("old_text", &["oldstring", "oldstr"]),
    ("new_text", &["newstring", "newstr"]),
    ("content", &["contents", "filetext", "text"]),
    ("pattern", &["query"]),
    ("glob", &["include"]),
    ("ignore_case", &["i", "caseinsensitive"]),
    ("context", &["c"]),
    ("mode", &["outputmode"]),
    ("limit", &["headlimit"]),
    // The hosts know this one too, since they take the command from the caller.
    ("command", &["cmd"]),
    ("cwd", &["workdir"]),
    ("background", &["runinbackground"]),
    ("id", &["jobid"]),
    ("patch", &["patchtext", "input"]),
];

/// Arguments that have been checked against a tool's parameters, by key.
pub struct Args(pub(super) Value);

impl Args {
    pub fn request<R: Field>(self) -> R {
        R::take(self.0)
    }
}

/// Decodes the JSON that a caller sent. A tool that takes a patch also takes the bare patch.
pub fn decode(text: &str, names: &Names) -> Result<Args, BadArgument> {
    let (start, parameters) = (text.trim_start_matches('\u{FEFF}').trim_start(), names.tool.parameters());
    let given = match &parameters[..] {
        _ if start.is_empty() => Value::Null,
        [patch, ..] if patch.key == ApplyPatch::patch.key && !start.starts_with('{') => {
            Value::from_iter([(patch.name, text)])
        }
        _ => flat_json::parse(start).map_or_else(|| parse_json(start), Ok)?,
    };
    object(&parameters, given, names).map(Args)
}

fn parse_json(text: &str) -> Result<Value, BadArgument> {
    // Unlike the generic `from_str`, this is compiled in serde_json, which is built for speed.
    Value::from_str(text).map_err(|error| match error.to_string() {
        message if message.contains("surrogate") || message.contains("end of hex escape") => BadArgument::LoneSurrogate,
        message => BadArgument::NotJson(message),
    })
}

/// Checks and coerces the arguments, and renames them to their keys.
fn object(parameters: &[Parameter], arguments: Value, names: &Names) -> Result<Value, BadArgument> {
    let given = match arguments {
        Value::Object(given) => given,
        Value::Null => Map::new(),
        _ => return Err(BadArgument::NotAnObject),
    };
    let accepted = || parameters.iter().filter(|parameter| !parameter.is_fixed());
    let mut decoded = Map::new();
    for (name, value) in given {
        let folded = fold(&name);
        let parameter = accepted().find(|parameter| parameter.name == name).or_else(|| {
            accepted().find(|Parameter { name, key, .. }| {
                let mut familiar = FAMILIAR.iter().filter(|(other, _)| other == key).flat_map(|(_, names)| *names);
                folded == fold(name) || folded == fold(key) || familiar.any(|name| *name == folded)
            })
        });
        let Some(parameter) = parameter else {
            if name == CLIENTS_OWN {
                continue;
            }
            let name = clip(&name, 80);
            let offered = accepted().filter(|parameter| names.lists(parameter));
            return Err(BadArgument::Unknown { name, known: offered.map(|parameter| parameter.name).collect() });
        };
        if parameter.key.is_empty() {
            continue;
        }
        let Some(value) = coerce(parameter, value, names)? else { continue };
        // Where a tool has two parameters for one field, an empty one is filler.
        let has_twin = accepted().any(|other| other.key == parameter.key && other.name != parameter.name);
        match decoded.get(parameter.key).filter(|earlier| **earlier != value && !(has_twin && *earlier == "")) {
            Some(_) if has_twin && value == "" => {}
            Some(_) => return Err(BadArgument::Conflict(parameter.name)),
            None => drop(decoded.insert(parameter.key.into(), value)),
        }
    }
    for parameter in parameters {
        match parameter.presence {
            _ if decoded.contains_key(parameter.key) => {}
            Presence::Required => return Err(BadArgument::Missing(parameter.name)),
            Presence::Optional => {}
            Presence::Default(json) | Presence::Fixed(json) => {
                drop(decoded.insert(parameter.key.into(), parse_json(json)?))
            }
        }
    }
    Ok(decoded.into())
}

fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase()).collect()
}

/// Absent for a value that stands for "not given".
fn coerce(parameter: &Parameter, value: Value, names: &Names) -> Result<Option<Value>, BadArgument> {
    let wrong = |expected: &str| BadArgument::WrongType { name: parameter.name, expected: expected.into() };
    let value = match (parameter.kind, value) {
        (Type::Text, text @ Value::String(_)) => return Ok(Some(text)),
        (_, Value::String(text)) if text.is_empty() => Value::Null,
        (Type::List(_), Value::Array(items)) => items.into(),
        (_, Value::Array(items)) if items.is_empty() => Value::Null,
        (Type::Filter | Type::Choice(_), value) => value,
        (Type::Flag, Value::String(text)) => parse_json(&text.to_ascii_lowercase()).unwrap_or(text.into()),
        (_, Value::String(text)) => match parse_json(&text) {
            Err(BadArgument::LoneSurrogate) => return Err(BadArgument::LoneSurrogate),
            parsed => parsed.unwrap_or(text.into()),
        },
        (_, value) => value,
    };
    Ok(Some(match (parameter.kind, value) {
        (_, Value::Null) => return Ok(None),
        (Type::Range, Value::Array(ends)) if ends.is_empty() => return Ok(None),
        (Type::Filter, value @ Value::String(_))
        | (Type::Number, value @ Value::Number(_))
        | (Type::Flag, value @ Value::Bool(_)) => value,
        (Type::Text | Type::Filter, _) => return Err(wrong("a string")),
        (Type::Number, _) => return Err(wrong("a number")),
        (Type::Flag, _) => return Err(wrong("true or false")),
        (Type::Integer, value) => integer(&value).ok_or_else(|| wrong("a whole number"))?.into(),
        (Type::Count | Type::Limit, value) => match integer(&value) {
            Some(0) if matches!(parameter.kind, Type::Limit) => i64::MAX.into(),
            Some(0) => return Ok(None),
            Some(count @ 1..) => count.into(),
            _ => return Err(wrong("a whole number, at least 1")),
        },
        (Type::Choice(choices), value) => {
            // The two names of one choice of grep's.
            let is_files = |name: &str| matches!(name, "files" | "files_with_matches");
            let is_chosen =
                |choice: &&&str| value == **choice || (is_files(choice) && value.as_str().is_some_and(is_files));
            Value::from(
                *choices.iter().find(is_chosen).ok_or_else(|| wrong(&format!("one of {}", choices.join(", "))))?,
            )
        }
        (Type::Range, value) => {
            let ends: Option<Vec<i64>> = value.as_array().and_then(|ends| ends.iter().map(integer).collect());
            ends.filter(|ends| ends.len() == 2).ok_or_else(|| wrong("two whole numbers, as in [10, 20]"))?.into()
        }
        (Type::List(fields), value) => {
            let items = match value {
                Value::Array(items) => items,
                one @ Value::Object(_) => vec![one],
                _ => return Err(wrong("an array of objects")),
            };
            let (mut decoded, mut problems) = (Vec::new(), Vec::new());
            for (number, item) in (1..).zip(items) {
                match object(fields, item, names) {
                    Ok(item) => decoded.push(item),
                    Err(problem) => problems.push((number, problem)),
                }
            }
            if !problems.is_empty() {
                return Err(BadArgument::InList { list: parameter.name, problems });
            }
            decoded.into()
        }
    }))
}

/// A number too large for the type stands at its limit.
fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64))
}
