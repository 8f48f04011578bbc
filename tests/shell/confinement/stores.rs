//! Package managers work in the user's own stores, and nothing around those can be changed.

use std::path::Path;

use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use super::{GIT, at_home, run, without};
use crate::has;

#[test]
fn cargo_fetches_and_builds_a_dependency() {
    let scratch = Scratch::new(json!({
        "seven/Cargo.toml": "[package]\nname = 'seven'\nedition = '2024'\n",
        "seven/src/lib.rs": "pub const SEVEN: u8 = 7;",
        "app/Cargo.toml": "[package]\nname = 'app'\nedition = '2024'\n",
        "app/src/main.rs": "fn main() { println!(\"{}\", seven::SEVEN) }",
    }));
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let command = format!(
        "{GIT}; PATH='{toolchain}':$PATH; cd seven; git init -q; git add .; git commit -qm first; cd ../app
        cargo add -q seven --git file://$OLDPWD; cargo run -q"
    );
    assert_eq!(ok(run(&mut Mcp::connect(at_home(&scratch, &[]).args(["--history", "off"])), &command)), "7");
    assert!(scratch.path("../home/.cargo/git/db").is_dir());
}

#[test]
fn npm_installs_a_package() {
    let scratch = Scratch::new(json!({
        "package/package.json": r#"{"name": "seven", "version": "1.0.0"}"#,
        "package/index.js": "console.log(7)",
        "package.json": "{}",
    }));
    let install = "tar czf seven.tgz package; npm install --offline --no-audit --no-update-notifier ./seven.tgz";
    has(ok(run(&mut Mcp::connect(&mut at_home(&scratch, &[])), install)), "added 1 package");
    assert_eq!(scratch.read("node_modules/seven/index.js"), "console.log(7)");
    assert!(scratch.path("../home/.npm/_cacache").is_dir());
}

#[test]
fn pip_installs_into_a_venv() {
    let scratch = Scratch::new(json!({
        "wheel/seven.py": "print(7)",
        "wheel/seven-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: seven\nVersion: 1\n",
        "wheel/seven-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "wheel/seven-1.dist-info/RECORD": "",
    }));
    let install = "python3 -m zipfile -c seven-1-py3-none-any.whl wheel/*; python3 -m venv venv
        venv/bin/pip install -q --no-index --disable-pip-version-check *.whl; venv/bin/python -m seven";
    assert_eq!(ok(run(&mut Mcp::connect(&mut at_home(&scratch, &[])), install)), "7");
}

#[test]
fn a_store_is_made_only_for_a_manager_that_is_in_use() {
    let scratch = Scratch::new(json!({"pom.xml": ""}));
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    assert_eq!(ok(run(&mut mcp, ": let it go; ls -A ~ | grep -v local")), ".m2");
    ok(run(&mut mcp, ": go build; touch ~/go/pkg/mod/f ~/.cache/go-build/f"));
    for path in ["go/bin", ".m2/settings.xml", ".gradle/init.gradle", ".npmrc"] {
        has(refused(run(&mut mcp, &format!("touch ~/{path}"))), "--allow-write");
    }
}

#[test]
fn a_folder_on_path_stays_read_only_inside_a_store() {
    let scratch = Scratch::new(json!({"../home/.npm/_npx/a/bin/tool": "", "../home/.npm/_cacache/f": ""}));
    let path = format!("PATH={}:{}", scratch.path("../home/.npm/_npx/a/bin").display(), std::env::var("PATH").unwrap());
    let servers =
        [Mcp::connect(&mut at_home(&scratch, &[&path])), without(libc::SYS_unshare, &mut at_home(&scratch, &[&path]))];
    for mut mcp in servers {
        ok(run(&mut mcp, "touch ~/.npm/_cacache/new"));
        has(refused(run(&mut mcp, "echo >> ~/.npm/_npx/a/bin/tool")), "--allow-write");
    }
}

#[test]
fn the_users_cache_is_visible_and_other_tools_can_still_cache() {
    let scratch = Scratch::new(json!({"../home/.cache/browsers/one": "installed", "../home/.cache/pip/f": ""}));
    for (mode, stores_are_shared) in [("confined", true), ("strict", false)] {
        let mut mcp = Mcp::connect(at_home(&scratch, &[]).args(["--bash", mode]));
        assert_eq!(ok(run(&mut mcp, "cat $XDG_CACHE_HOME/browsers/one")), "installed");
        refused(run(&mut mcp, "touch $XDG_CACHE_HOME/browsers/two"));
        ok(run(&mut mcp, &format!("cd $XDG_CACHE_HOME && mkdir -p tool pip && touch tool/f pip/{mode}")));
        assert!(!scratch.path("../home/.cache/tool").exists());
        assert_eq!(scratch.path("../home/.cache/pip").join(mode).exists(), stores_are_shared);
    }
}

#[test]
fn pnpm_and_uvx_are_pointed_away_from_folders_of_programs() {
    let scratch = Scratch::new(json!({}));
    let mut mcp = Mcp::connect(&mut at_home(&scratch, &[]));
    ok(run(&mut mcp, ": uvx; mkdir -p $UV_TOOL_DIR"));
    has(ok(run(&mut mcp, "echo pnpm $npm_config_store_dir")), "/home/.local/share/pnpm/store");
    scratch.lay(&json!({"../home/.npmrc": "store-dir=/elsewhere\n"}));
    assert_eq!(ok(run(&mut mcp, "echo pnpm $npm_config_store_dir")), "pnpm");
}
