//! Builds the components, and precompiles the two that the host runs, so that the binary starts at once.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

use wasm_encoder::{ComponentSection, CustomSection};
use wasmtime::{Engine, OptLevel, RegallocAlgorithm};
use wit_component::{ComponentEncoder, DecodedWasm};
use wit_parser::{PackageMetadata, Resolve, WorldItem};

#[path = "src/sandbox/config.rs"]
mod config;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WASM: &str = "wasm32-unknown-unknown";
const WORLDS: [(&str, &str); 3] =
    [("command", "drawknife.wasm"), ("plugin", "drawknife-plugin.wasm"), ("hosted", "drawknife-hosted.wasm")];
const AIDS: &str = "drawknife-aids.wasm";
const INPUTS: [&str; 8] =
    ["guest/src", "guest/text", "guest/worlds", "guest/aids", "guest/Cargo.toml", "wit", "Cargo.toml", "Cargo.lock"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::metadata=components={}", out.display());
    let target = out.ancestors().nth(4).ok_or("OUT_DIR is not in a target folder")?;
    // The published crate carries the components, and so needs no wasm target.
    if Path::new("components").is_dir() {
        println!("cargo::rerun-if-changed=components");
        for file in WORLDS.map(|(_, file)| file).into_iter().chain([AIDS]) {
            fs::copy(Path::new("components").join(file), out.join(file))?;
        }
    } else {
        build_components(target, &out)?;
    }

    let engine = compiler()?;
    fs::write(out.join("hosted.cwasm"), engine.precompile_component(&fs::read(out.join("drawknife-hosted.wasm"))?)?)?;
    fs::copy(precompile_once(&engine, &fs::read(out.join(AIDS))?, &target.join("aids"))?, out.join("aids.cwasm"))?;
    Ok(())
}

fn build_components(target: &Path, out: &Path) -> Result<()> {
    for input in INPUTS {
        println!("cargo::rerun-if-changed=../{input}");
    }
    let library = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM]).output()?;
    if !Path::new(String::from_utf8(library.stdout)?.trim()).is_dir() {
        println!("cargo::error=drawknife needs Rust's {WASM} target. Run: rustup target add {WASM}");
        println!("cargo::error=(in a checkout, scripts/run does this for you, with or without rustup)");
        exit(0);
    }

    let modules = compile(target, "guest", &["--package", "drawknife-guest", "--examples"])?.join("examples");
    for (world, file) in WORLDS {
        let mut component = wrap(&modules.join(world).with_extension("wasm"))?;
        if world == "plugin" {
            describe(&mut component)?;
        }
        fs::write(out.join(file), component)?;
    }
    let modules = compile(target, "aids", &["--manifest-path", "../guest/aids/Cargo.toml"])?;
    Ok(fs::write(out.join(AIDS), wrap(&modules.join("drawknife_aids.wasm"))?)?)
}

/// Runs cargo on what `selection` names, and gives the folder that holds the core modules.
fn compile(target: &Path, profile: &str, selection: &[&str]) -> Result<PathBuf> {
    // The outer cargo holds the lock on its own folder. Every outer profile shares this one.
    let target = target.join(profile);
    // Panic locations would otherwise carry the builder's home folder into every package.
    let usual = || env::home_dir().unwrap_or_default().join(".cargo").display().to_string();
    let crates = env::var("CARGO_HOME").unwrap_or_else(|_| usual());
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--profile", profile])
        .args(selection)
        .args(["--target", WASM, "--target-dir"])
        .arg(&target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .env("CARGO_ENCODED_RUSTFLAGS", format!("-Ctarget-feature=+simd128\x1f--remap-path-prefix={crates}="))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err(format!("the {profile} did not compile").into());
    }
    Ok(target.join(WASM).join(profile))
}

fn wrap(module: &Path) -> Result<Vec<u8>> {
    Ok(ComponentEncoder::default().validate(true).module(&fs::read(module)?)?.encode()?)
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

fn compiler() -> Result<Engine> {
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
    Ok(Engine::new(&config)?)
}

/// Gives the file in `cache` that holds the precompiled component, so that a change to the guest need not wait for it.
fn precompile_once(engine: &Engine, component: &[u8], cache: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    // An empty component, precompiled, records the version and every setting of the compiler.
    (component, engine.precompile_component(&wasm_encoder::Component::new().finish())?).hash(&mut hasher);
    let file = cache.join(format!("{:016x}.cwasm", hasher.finish()));
    if !file.is_file() {
        let unfinished = file.with_extension(std::process::id().to_string());
        fs::create_dir_all(cache)?;
        fs::write(&unfinished, engine.precompile_component(component)?)?;
        fs::rename(unfinished, &file)?;
    }
    Ok(file)
}
