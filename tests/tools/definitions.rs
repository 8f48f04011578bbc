//! The tool definitions that a model is given.

use std::path::{Path, PathBuf};

use drawknife::{Bash, Format, Options};
use drawknife_tests::Scratch;
use regex::Regex;
use serde_json::{Value, json};

use crate::Api;
use crate::dialects::DIALECTS;

fn definitions(format: Format, configure: impl FnOnce(&mut Options)) -> Vec<Value> {
    let scratch = Scratch::new(json!({}));
    Api::open(&scratch, configure).0.definitions(format).as_array().unwrap().clone()
}

/// Sorted, with a space between.
fn names(configure: impl FnOnce(&mut Options)) -> String {
    let tools = definitions(Format::Mcp, configure);
    let mut names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    names.sort();
    names.join(" ")
}

fn assert_plain(schema: &Value) {
    for keyword in ["$ref", "$defs", "oneOf", "anyOf", "allOf"] {
        assert!(schema.get(keyword).is_none(), "{keyword} in {schema}");
    }
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().unwrap();
            properties.values().for_each(assert_plain);
            for name in schema["required"].as_array().into_iter().flatten() {
                assert!(properties.contains_key(name.as_str().unwrap()), "{name} is not in {schema}");
            }
        }
        Some("array") => assert_plain(&schema["items"]),
        Some("string" | "integer" | "number" | "boolean") => {}
        _ => panic!("no plain type in {schema}"),
    }
}

#[test]
fn the_ten_defaults_fit_in_6000_bytes() {
    let tools = definitions(Format::Anthropic, |_| {});
    assert_eq!(tools.len(), 10);
    let bytes = Value::from(tools).to_string().len();
    assert!(bytes <= 6000, "{bytes} bytes");
}

#[test]
fn the_defaults_take_the_documented_arguments() {
    let signature = |tool: &Value| {
        let schema = &tool["inputSchema"];
        let required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let names = schema["properties"].as_object().unwrap().keys();
        let names: Vec<_> = names.map(|name| if required(name) { name.clone() } else { format!("{name}?") }).collect();
        format!("{}({})", tool["name"].as_str().unwrap(), names.join(" "))
    };
    let mut signatures: Vec<_> = definitions(Format::Mcp, |_| {}).iter().map(signature).collect();
    signatures.sort();
    let expected = [
        "bash(command timeout? cwd? background? terminal?)",
        "edit(path old_text new_text replace_all? whole_word? insert_line? encoding?)",
        "find(pattern path? limit? include_ignored?)",
        "grep(pattern path? glob? literal? ignore_case? context? mode? limit? include_ignored? before? after? encoding?)",
        "job(id? wait? kill? offset? until? input?)",
        "ls(path? limit?)",
        "multi_edit(edits)",
        "read(path offset? limit? column? outline? encoding?)",
        "undo(id? list?)",
        "write(path content encoding?)",
    ];
    assert_eq!(signatures, expected);
}

#[test]
fn every_dialect_has_plain_schemas_in_every_format() {
    for dialect in DIALECTS {
        let [mcp, anthropic, openai, responses] =
            [Format::Mcp, Format::Anthropic, Format::OpenAi, Format::OpenAiResponses]
                .map(|format| definitions(format, dialect.chosen()));
        assert_eq!([anthropic.len(), openai.len(), responses.len()], [mcp.len(); 3]);
        for (((mcp, anthropic), openai), responses) in mcp.iter().zip(anthropic).zip(openai).zip(responses) {
            let (name, description, schema) = (&mcp["name"], &mcp["description"], &mcp["inputSchema"]);
            assert!(description.as_str().unwrap().len() > 20, "{mcp}");
            assert_eq!(schema["type"], "object");
            assert_plain(schema);
            assert_eq!(anthropic, json!({"name": name, "description": description, "input_schema": schema}));
            let function = json!({"name": name, "description": description, "parameters": schema});
            assert_eq!(openai, json!({"type": "function", "function": function}));
            let flat = json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": false});
            assert_eq!(responses, flat);
        }
    }
}

#[test]
fn every_dialect_offers_its_agents_tools() {
    for dialect in DIALECTS {
        assert_eq!(names(dialect.chosen()).replace(" job", "").replace(" undo", ""), dialect.tools);
        assert!(names(dialect.chosen()).contains(" undo"), "{:?}", dialect.name);
    }
}

#[test]
fn job_is_offered_wherever_a_command_can_go_to_the_background() {
    for dialect in DIALECTS {
        let tools = definitions(Format::Mcp, dialect.chosen());
        let mut parameters =
            tools.iter().flat_map(|tool| tool["inputSchema"]["properties"].as_object().unwrap().keys());
        let background = parameters.any(|name| name.contains("background"));
        assert_eq!(background, tools.iter().any(|tool| tool["name"] == "job"), "{:?}", dialect.name);
    }
}

#[test]
fn options_narrow_and_widen_the_offer() {
    assert_eq!(names(|options| options.read_only = true), "find grep ls read");
    assert_eq!(names(|options| options.bash = Bash::Off), "edit find grep ls multi_edit read undo write");
    assert_eq!(names(|options| options.tools = vec!["read".into(), "apply_patch".into()]), "apply_patch read");
    let widened = names(|options| options.tools = vec!["+apply_patch".into()]);
    assert_eq!(widened, "apply_patch bash edit find grep job ls multi_edit read undo write");
}

#[test]
fn annotations_say_which_tools_change_things() {
    for tool in definitions(Format::Mcp, |_| {}) {
        let (name, hints) = (tool["name"].as_str().unwrap(), &tool["annotations"]);
        let only_reads = ["read", "grep", "find", "ls"].contains(&name);
        assert_eq!(hints["readOnlyHint"] == true, only_reads, "{name}");
        if ["write", "edit", "multi_edit", "bash"].contains(&name) {
            assert_eq!(hints["destructiveHint"], true, "{name}");
        }
    }
}

#[test]
fn descriptions_state_what_a_model_cannot_guess() {
    let description = |dialect: Option<&str>, name: &str| {
        let tools = definitions(Format::Mcp, |options| options.dialect = dialect.map(String::from));
        tools.iter().find(|tool| tool["name"] == name).unwrap().to_string()
    };
    let edit = description(None, "edit");
    assert!(edit.contains("CRLF") && edit.contains("BOM"), "{edit}");
    let lace = description(Some("lace"), "file_edit");
    assert!(lace.contains("raw") && lace.contains("escap"), "{lace}");
}

/// A sentence that names an unknown key would be left out without a word.
#[test]
fn every_key_in_a_description_or_a_refusal_is_declared() {
    fn source(folder: &Path) -> String {
        let read = |path: PathBuf| if path.is_dir() { source(&path) } else { std::fs::read_to_string(path).unwrap() };
        folder.read_dir().unwrap().map(|entry| read(entry.unwrap().path())).collect()
    }
    let all = |pattern: &str, text: &str| -> Vec<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let source = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../guest/src"));
    let code = Regex::new(r"(?m)^\s*//.*").unwrap().replace_all(&source, "");
    let mut keys = all(r"(?m)^ +(\w+): ", &all(r"(?s)\nrequest! \{(.*?)\n\}", &code).concat());
    keys.extend(all(r#"Tool::new\(\s*"(\w+)""#, &code));
    // Rust's own angle brackets follow a name or `::`.
    let used = all(r"[^\w:]<([a-z_]+)>", &code);
    assert!(used.len() > 100, "only {used:?} were found");
    let unknown: Vec<_> = used.iter().filter(|key| !keys.contains(key)).collect();
    assert!(unknown.is_empty(), "no request or tool has these: {unknown:?}");
}
