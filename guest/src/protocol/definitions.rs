//! The tools' definitions, in each API's format. Schemas stay flat and plain, which every provider takes.

use serde_json::{Map, Value, json};

use super::{Names, Run};
use crate::Format;
use crate::request::{Parameter, Presence, Type};

pub fn definitions(tools: impl Iterator<Item = Names>, format: Format) -> String {
    Value::from_iter(tools.map(|names| definition(&names, format))).to_string()
}

fn definition(names: &Names, format: Format) -> Value {
    let tool = &names.tool;
    let mut definition = json!({ "name": tool.name, "description": names.describe(tool.about) });
    let schema = object(&tool.parameters(), names);
    match format {
        Format::Anthropic => definition["input_schema"] = schema,
        Format::Openai => {
            definition["parameters"] = schema;
            definition = json!({ "type": "function", "function": definition });
        }
        Format::OpenaiResponses => {
            definition["type"] = "function".into();
            definition["parameters"] = schema;
            // By default that API would make the model send every optional parameter.
            definition["strict"] = false.into();
        }
        Format::Mcp => {
            // A hint holds for every call of a tool, and `job` can also end a command or type into it.
            let only_looks = matches!(tool.run, Run::Look(_) | Run::Search(_));
            definition["inputSchema"] = schema;
            definition["annotations"] = json!({
                "readOnlyHint": only_looks,
                "destructiveHint": !only_looks,
                "openWorldHint": matches!(tool.run, Run::Bash(_) | Run::Job(_)),
            });
        }
    }
    definition
}

fn object(parameters: &[Parameter], names: &Names) -> Value {
    let offered = parameters.iter().filter(|parameter| names.lists(parameter));
    let properties: Map<_, _> =
        offered.clone().map(|parameter| (parameter.name.into(), property(parameter, names))).collect();
    let required: Vec<_> =
        offered.filter(|parameter| parameter.presence == Presence::Required).map(|p| p.name).collect();
    let mut schema = json!({ "type": "object" });
    schema["properties"] = properties.into();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn property(parameter: &Parameter, names: &Names) -> Value {
    let mut schema = match parameter.kind {
        Type::Text | Type::Filter => json!({ "type": "string" }),
        Type::Integer | Type::Count | Type::Limit => json!({ "type": "integer" }),
        Type::Number => json!({ "type": "number" }),
        Type::Flag => json!({ "type": "boolean" }),
        Type::Choice(choices) => json!({ "type": "string", "enum": choices }),
        Type::Range => json!({ "type": "array", "items": { "type": "integer" } }),
        Type::List(fields) => json!({ "type": "array", "items": object(fields, names) }),
    };
    if let Presence::Default(json) = parameter.presence {
        schema["default"] = serde_json::from_str(json).unwrap_or_default();
    }
    if let about = names.describe(parameter.about)
        && !about.is_empty()
    {
        schema["description"] = about.into();
    }
    schema
}
