//! What a program needs in order to start, wherever it is installed.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::view::View;
use crate::tools::{is_program, on_path};

/// What an installation keeps beside its `bin`. The folder around them is not shown, because it may be a home.
const BESIDE_BIN: [&str; 5] = ["lib", "lib64", "libexec", "pyvenv.cfg", "ssl/cacert.pem"];
/// Linux reads no more of a script's first line, and follows no longer chain of interpreters.
const FIRST_LINE_BYTES: u64 = 256;
const MAX_INTERPRETERS: usize = 4;

/// Shows a program, its interpreter, and their libraries. One that is not found is left for the start to report.
pub fn show(view: &mut View, name: &str) -> anyhow::Result<()> {
    let mut next = find(name);
    for _ in 0..=MAX_INTERPRETERS {
        let Some(program) = next else { break };
        let real = view.show(&program)?;
        // A virtual environment's python is a link, and needs the libraries at both of its ends.
        for part in [installation(&program), installation(&real)].concat() {
            let _ = view.show(&part);
        }
        next = interpreter(&real).and_then(|name| find(&name));
    }
    Ok(())
}

fn find(name: &str) -> Option<PathBuf> {
    if name.contains('/') {
        let path = PathBuf::from(name);
        return if is_program(&path) { Some(path) } else { None };
    }
    on_path(name)
}

fn installation(program: &Path) -> Vec<PathBuf> {
    let packages = program
        .ancestors()
        .filter(|path| path.ends_with("node_modules"));
    let mut parts: Vec<PathBuf> = packages.map(Into::into).collect();
    let Some(folder) = program.parent() else {
        return parts;
    };
    let Some(root) = folder.parent() else {
        return parts;
    };
    let is_home = env::home_dir().is_some_and(|home| home == root);
    match folder.file_name().and_then(OsStr::to_str) {
        Some("bin") => parts.extend(BESIDE_BIN.map(|name| root.join(name))),
        // A version manager's stand-in, which picks the real program from the manager's folder.
        Some("shims") if !is_home => parts.push(root.into()),
        _ => {}
    }
    parts
}

/// The program that a script's `#!` line names, directly or through `env`.
fn interpreter(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    let file = File::open(script).ok()?;
    file.take(FIRST_LINE_BYTES).read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut words = text.lines().next()?.split_whitespace();
    let first = words.next()?;
    if !first.ends_with("/env") {
        return Some(first.into());
    }
    let program = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
    Some(program.into())
}
