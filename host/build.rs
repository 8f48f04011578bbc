//! Builds the three components, and precompiles the hosted one so that the binary starts at once.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

use wasm_encoder::{ComponentSection, CustomSection};
use wasmtime::{OptLevel, RegallocAlgorithm};
use wit_component::{ComponentEncoder, DecodedWasm};
use wit_parser::{PackageMetadata, Resolve, WorldItem};

#[path = "src/sandbox/config.rs"]
mod config;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WASM: &str = "wasm32-unknown-unknown";
const WORLDS: [(&str, &str); 3] =
    [("command", "drawknife.wasm"), ("plugin", "drawknife-plugin.wasm"), ("hosted", "drawknife-hosted.wasm")];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::metadata=components={}", out.display());
    // The published crate carries the components, and so needs no wasm target.
    if Path::new("components").is_dir() {
        println!("cargo::rerun-if-changed=components");
        for (_, file) in WORLDS {
            fs::copy(Path::new("components").join(file), out.join(file))?;
        }
    } else {
        let modules = build_guest(&out)?;
        for (world, file) in WORLDS {
            let module = fs::read(modules.join(world).with_extension("wasm"))?;
            let mut component = ComponentEncoder::default().validate(true).module(&module)?.encode()?;
            if world == "plugin" {
                describe(&mut component)?;
            }
            fs::write(out.join(file), component)?;
        }
    }
    fs::write(out.join("hosted.cwasm"), precompile(&fs::read(out.join("drawknife-hosted.wasm"))?)?)?;
    Ok(())
}

/// Compiles the guest, and gives the folder that holds a core module for each world.
fn build_guest(out: &Path) -> Result<PathBuf> {
    for input in [
        "../guest/src",
        "../guest/text",
        "../guest/worlds",
        "../guest/Cargo.toml",
        "../wit",
        "../Cargo.toml",
        "../Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={input}");
    }
    let library = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM]).output()?;
    if !Path::new(String::from_utf8(library.stdout)?.trim()).is_dir() {
        println!("cargo::error=drawknife needs Rust's {WASM} target. Run: rustup target add {WASM}");
        println!("cargo::error=(in a checkout, scripts/run does this for you, with or without rustup)");
        exit(0);
    }

    // The outer cargo holds the lock on its own folder. Every profile shares this one.
    let target = out.ancestors().nth(4).ok_or("OUT_DIR is not in a target folder")?.join("guest");
    // Panic locations would otherwise carry the builder's home folder into every package.
    let crates = env::var("CARGO_HOME").unwrap_or_else(|_| "/.cargo".into());
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--package", "drawknife-guest", "--examples", "--profile", "guest"])
        .args(["--target", WASM, "--target-dir"])
        .arg(&target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .env("CARGO_ENCODED_RUSTFLAGS", format!("-Ctarget-feature=+simd128\x1f--remap-path-prefix={crates}="))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the guest did not compile".into());
    }
    Ok(target.join(WASM).join("guest/examples"))
}

/// Adds the WIT's comments on the functions, which plugin runtimes show as tool descriptions.
fn describe(component: &mut Vec<u8>) -> Result<()> {
    let mut wit = Resolve::default();
    let (package, _) = wit.push_dir("wit")?;
    let documented = &wit.worlds[wit.packages[package].worlds["tools"]].exports;
    // Tools that decode a component reject a section which names anything but the world they see.
    let DecodedWasm::Component(mut seen, world) = wit_component::decode(component)? else {
        return Err("the plugin is not a component".into());
    };
    for (name, export) in &mut seen.worlds[world].exports {
        if let (WorldItem::Function(function), Some(WorldItem::Function(source))) = (export, documented.get(name)) {
            function.docs = source.docs.clone();
        }
    }
    let docs =
        PackageMetadata::extract(&seen, seen.worlds[world].package.ok_or("the world has no package")?).encode()?;
    CustomSection { name: PackageMetadata::SECTION_NAME.into(), data: docs.into() }.append_to_component(component);
    Ok(())
}

fn precompile(component: &[u8]) -> Result<Vec<u8>> {
    let mut config = config::shared();
    // Naming the target keeps this machine's own processor features out of the binary.
    let target = env::var("TARGET")?;
    config.target(&target)?;
    if target.starts_with("x86_64") {
        // SAFETY: wasmtime checks the processor for these before it loads the code.
        unsafe { config.cranelift_flag_enable("x86-64-v2") };
    }
    if env::var("OPT_LEVEL")? == "0" {
        config.cranelift_opt_level(OptLevel::None).cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
    }
    Ok(wasmtime::Engine::new(&config)?.precompile_component(component)?)
}
