# Sourced by the other scripts. It defines where things are and how to get them, and prints only to stderr.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/drawknife
wasm_target=wasm32-unknown-unknown
conda_rust=1.96.0

target=${CARGO_TARGET_DIR:-target}
[[ $target == /* ]] || target=$root/$target
binary=$target/release/drawknife

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

# conda_install FOLDER PACKAGE...
conda_install() {
    echo "Installing ${*:2} from conda-forge in $1" >&2
    local verb=create
    [[ ! -d $1/conda-meta ]] || verb=install
    have micromamba || die "That needs micromamba on PATH."
    micromamba $verb --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# has_target RUSTC TARGET
has_target() {
    [[ -d $("$1" --print target-libdir --target "$2" 2>/dev/null) ]]
}

has_wasm_target() {
    has_target "$1" $wasm_target
}

# Puts on PATH a Rust that can build for WebAssembly. DRAWKNIFE_TOOLCHAIN=conda leaves rustup alone.
use_rust() {
    local prefix=$cache/rust-$conda_rust choice=${DRAWKNIFE_TOOLCHAIN:-any}
    [[ $choice == any || $choice == conda ]] || die "DRAWKNIFE_TOOLCHAIN is '$choice'; set it to 'conda' or unset it."
    if [[ $choice == any ]] && has_wasm_target rustc; then return; fi
    if ! has_wasm_target "$prefix/bin/rustc"; then
        if [[ $choice == any ]] && have rustup && rustup target add $wasm_target >&2 && has_wasm_target rustc; then
            return
        fi
        have micromamba || die "drawknife needs Rust with the $wasm_target target, and could not install it." \
            "Install rustup and run: rustup target add $wasm_target" \
            "Or put micromamba on PATH, and this script will install a toolchain in $prefix."
        conda_install "$prefix" rust=$conda_rust rust-std-$wasm_target=$conda_rust
    fi
    export PATH=$prefix/bin:$PATH
}

# After use_rust, adds the standard library for another target.
use_target() {
    local prefix=$cache/rust-$conda_rust
    if has_target rustc "$1"; then return; fi
    if [[ $(command -v rustc) == "$prefix"/* ]]; then
        conda_install "$prefix" --freeze-installed "rust-std-$1=$conda_rust"
    else
        rustup target add "$1" >&2
    fi
}

# Builds $binary, with any further cargo options.
build_binary() {
    cargo build --release --package drawknife --target-dir "$target" "$@" >&2
}

# Starts another target folder with a copy of the built dependencies, without the host and the guest.
copy_dependencies() {
    local built
    mkdir -p "$1"
    for built in release guest; do
        [[ -d $target/$built ]] || continue
        # Status 1 means that a build changed something meanwhile, which cargo will notice and build again.
        { tar -cf - --format pax --exclude '*drawknife*' --exclude incremental --exclude examples -C "$target" $built || (($? == 1)); } |
            tar -xf - -C "$1"
    done
    [[ ! -d $target/aids ]] || cp -a "$target/aids" "$1"
}

# Installs the npm dependencies, unless they are newer than the lock file.
use_node() {
    have npm || die "This needs Node.js 20 or later, with npm."
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund >&2
}

# Puts the stock wasmtime CLI on PATH. An unoptimised build of only what the tests use installs soonest.
use_wasmtime() {
    local version=48.0.8 features=run,compile,component-model,cranelift,parallel-compilation,clap/default,clap/wrap_help
    local prefix=$cache/wasmtime-$version
    export PATH=$prefix/bin:$PATH
    # cargo does nothing if this version is there with these features.
    env -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false \
        cargo install wasmtime-cli@$version --root "$prefix" --locked --debug \
        --no-default-features --features $features >&2
}
