use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    // The site is embedded, and a file that was not there at the last build would go unnoticed.
    println!("cargo::rerun-if-changed=../target/site");
    // The scripts build the site first. `cargo install` does not.
    if env::var("PROFILE").as_deref() != Ok("release")
        || Path::new("../target/site/pkg/foldback.wasm.br").exists()
    {
        return ExitCode::SUCCESS;
    }
    // What Cargo has set for this crate would mislead the build for the browser.
    let for_this_build = |name: &str| {
        ["CARGO", "RUSTC", "RUSTDOC", "RUSTFLAGS"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let for_every_build = |name: &str| {
        ["CARGO_HOME", "CARGO_HTTP", "CARGO_NET", "CARGO_REGISTR"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let kept = env::vars_os().filter(|(name, _)| {
        name.to_str()
            .is_none_or(|name| for_every_build(name) || !for_this_build(name))
    });
    // Erased views have other HTML, so the site must agree with this crate, and `cargo install` skips .cargo/config.toml.
    let erasure = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
        "--cfg erase_components"
    } else {
        ""
    };
    let mut build = Command::new("../scripts/build-site");
    let built = build
        .env_clear()
        .envs(kept)
        .env("RUSTFLAGS", erasure)
        .stdout(std::io::stderr())
        .status();
    if built.as_ref().is_ok_and(|status| status.success()) {
        return ExitCode::SUCCESS;
    }
    eprintln!("Cannot build the site with scripts/build-site: {built:?}");
    ExitCode::FAILURE
}
