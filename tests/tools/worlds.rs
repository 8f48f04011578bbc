//! What the three built components can reach, and what they offer.

use std::collections::BTreeSet;

use drawknife::{AIDS_COMPONENT, COMMAND_COMPONENT, HOSTED_COMPONENT, PLUGIN_COMPONENT};
use serde_json::Value;
use wasmparser::{ComponentExternalKind, ComponentTypeRef, Parser, Payload};

const TOOLS: [&str; 7] = ["read", "write", "edit", "multi-edit", "grep", "find", "ls"];
const FILES_AND_CLOCKS: [&str; 7] = [
    "wasi:filesystem/types",
    "wasi:filesystem/preopens",
    "wasi:clocks/monotonic-clock",
    "wasi:clocks/wall-clock",
    "wasi:io/error",
    "wasi:io/poll",
    "wasi:io/streams",
];

/// The outermost component's imports and exports, less types and versions, and its `package-docs`.
#[derive(Default)]
struct Outside {
    imports: BTreeSet<&'static str>,
    exports: BTreeSet<&'static str>,
    docs: Value,
}

fn outside(component: &'static [u8]) -> Outside {
    let (mut found, mut depth) = (Outside::default(), 0);
    let unversioned = |name: &'static str| name.split('@').next().unwrap();
    for payload in Parser::new(0).parse_all(component) {
        match payload.unwrap() {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            _ if depth > 1 => {}
            Payload::ComponentImportSection(section) => {
                let imports = section.into_iter().map(Result::unwrap);
                let imports = imports.filter(|import| !matches!(import.ty, ComponentTypeRef::Type(_)));
                found.imports.extend(imports.map(|import| unversioned(import.name.name)));
            }
            Payload::ComponentExportSection(section) => {
                let exports = section.into_iter().map(Result::unwrap);
                let exports = exports.filter(|export| export.kind != ComponentExternalKind::Type);
                found.exports.extend(exports.map(|export| unversioned(export.name.name)));
            }
            // A version byte comes before the JSON.
            Payload::CustomSection(section) if section.name() == "package-docs" => {
                found.docs = serde_json::from_slice(&section.data()[1..]).unwrap();
            }
            _ => {}
        }
    }
    found
}

/// `imports` and `exports` are those beyond files, clocks and the tools.
#[track_caller]
fn assert_world(component: &'static [u8], imports: &[&str], exports: &[&str]) {
    let found = outside(component);
    assert!(found.imports.contains("wasi:filesystem/types"));
    let beyond: BTreeSet<_> = found.imports.into_iter().filter(|name| !FILES_AND_CLOCKS.contains(name)).collect();
    assert_eq!(beyond, imports.iter().copied().collect());
    assert_eq!(found.exports, TOOLS.iter().chain(exports).copied().collect());
}

#[test]
fn the_plugin_has_only_files_clocks_and_tools() {
    assert_world(PLUGIN_COMPONENT, &[], &[]);
}

#[test]
fn the_command_adds_arguments_and_standard_streams() {
    let imports = ["wasi:cli/environment", "wasi:cli/stdin", "wasi:cli/stdout", "wasi:cli/stderr"];
    let is_a_terminal = ["wasi:cli/terminal-stdout", "wasi:cli/terminal-output"];
    assert_world(
        COMMAND_COMPONENT,
        &[&imports[..], &is_a_terminal].concat(),
        &["drawknife:tools/agent", "wasi:cli/run"],
    );
}

#[test]
fn the_hosted_component_adds_only_its_own_interfaces() {
    let imports = [
        "drawknife:tools/aids",
        "drawknife:tools/staging",
        "drawknife:tools/changes",
        "drawknife:tools/ignore-files",
        "drawknife:tools/store",
    ];
    assert_world(
        HOSTED_COMPONENT,
        &imports,
        &["drawknife:tools/agent", "drawknife:tools/search", "drawknife:tools/index", "drawknife:tools/history"],
    );
}

#[test]
fn the_aids_import_nothing() {
    let found = outside(AIDS_COMPONENT);
    assert_eq!((found.imports, found.exports), (BTreeSet::new(), ["drawknife:tools/aids"].into()));
}

#[test]
fn the_plugin_describes_each_tool() {
    let docs = outside(PLUGIN_COMPONENT).docs;
    // A decoded component's world has this name, and any other makes wasm-tools and jco reject it.
    let world = &docs["worlds"]["root"];
    for tool in TOOLS {
        let function = &world["func_exports"][tool];
        assert!(function["docs"].as_str().is_some_and(|text| text.len() > 40), "no description of {tool}: {world}");
    }
}
