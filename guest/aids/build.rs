//! Limits the component's memory on every host.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=--max-memory={}", 1 << 30);
}
