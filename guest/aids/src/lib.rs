//! The parsers and image codecs of drawknife. They are a component of their own, with no imports, so
//! that a host can start them late, limit them apart, and lose nothing when one traps.

#![cfg(target_family = "wasm")]

mod data;
mod javascript;
mod picture;
mod python;
mod ration;
mod rust;
mod yaml;

use exports::drawknife::tools::aids::{Failure, Fault, Guest};

wit_bindgen::generate!({ path: "../../wit/aids.wit", world: "aids-provider" });

struct Component;
export!(Component);

impl Guest for Component {
    fn parse(path: String, text: String) -> Result<Option<Fault>, Failure> {
        let parse = || match path.rsplit('.').next().unwrap_or_default() {
            "py" | "pyi" | "pyw" => python::parse(&text),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => javascript::parse(&path, &text),
            "rs" => rust::parse(&text),
            "json" | "jsonc" => data::parse_json(&path, &text),
            "toml" => data::parse_toml(&text),
            "yaml" | "yml" => yaml::parse(&text),
            _ => Ok(()),
        };
        Ok(ration::for_text(text.len(), parse).err())
    }

    fn shrink(image: Vec<u8>, most_side: u32, most_bytes: u32) -> Result<Vec<u8>, Failure> {
        picture::shrink(&image, most_side, most_bytes as usize).map_err(|_| Failure::Failed)
    }
}

impl Fault {
    fn at(text: &str, offset: usize, message: impl ToString) -> Fault {
        let breaks = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Fault::on(breaks + 1, message)
    }

    fn on(line: usize, message: impl ToString) -> Fault {
        Fault { line: line as u32, message: message.to_string() }
    }
}
