//! Tells `src/assets.rs` where the site is. A release builds and embeds its own, so that the
//! scripts and `cargo install` make the same binary. A debug build reads the site from disk.

use std::env;
use std::error::Error;
use std::process::Command;

const SITE_SOURCES: [&str; 13] = [
    "Cargo.lock",
    "Cargo.toml",
    "app/api",
    "app/model",
    "app/ui",
    "frontend",
    "package-lock.json",
    "public",
    "scripts/build-site",
    "scripts/lib/bundle-site.js",
    "scripts/lib/compress-site.js",
    "scripts/lib/fetch-bundled.js",
    "style",
];

const WITHOUT_SETTINGS: &str = "Foldback needs the settings in its .cargo/config.toml. \
    `cargo install --git` skips that file, so clone the repository and run \
    `cargo install --locked --path server` in it. \
    If you set RUSTFLAGS, add `--cfg erase_components` to it.";

fn main() -> Result<(), Box<dyn Error>> {
    // Without these, the server's HTML would not fit the site.
    let views_are_erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    let site_is_named = env::var_os("LEPTOS_OUTPUT_NAME").is_some();
    if !views_are_erased || !site_is_named {
        println!("cargo::error={WITHOUT_SETTINGS}");
        return Ok(());
    }

    let site = if env::var("PROFILE")? == "release" {
        build_site()?
    } else {
        println!("cargo::rerun-if-env-changed=CARGO_TARGET_DIR");
        env::var("CARGO_TARGET_DIR").unwrap_or("../target".into()) + "/site"
    };
    println!("cargo::rustc-env=SITE_FOLDER={site}");
    Ok(())
}

/// Returns the folder that holds it.
fn build_site() -> Result<String, Box<dyn Error>> {
    for source in SITE_SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }
    let site = env::var("OUT_DIR")? + "/site";
    let mut command = Command::new("../scripts/build-site");
    command.arg(&site);
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(is_for_this_crate) {
            command.env_remove(name);
        }
    }
    if !command.status()?.success() {
        return Err("scripts/build-site failed".into());
    }
    Ok(site)
}

/// Cargo sets these for the server, and they would mislead the build for the browser.
fn is_for_this_crate(variable: &str) -> bool {
    let starts_with = |start: &&str| variable.starts_with(start);
    let about_building = ["CARGO", "RUSTC", "RUSTDOC", "RUSTFLAGS"];
    let about_the_machine = [
        "CARGO_HOME",
        "CARGO_HTTP",
        "CARGO_MAKEFLAGS",
        "CARGO_NET",
        "CARGO_REGISTR",
        "CARGO_TARGET_DIR",
    ];
    about_building.iter().any(starts_with) && !about_the_machine.iter().any(starts_with)
}
