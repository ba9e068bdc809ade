//! Where the other programs that Foldback starts may be.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The folders into which the scripts install programs.
pub fn installed_by_scripts() -> impl Iterator<Item = PathBuf> {
    let caches = [
        env::var_os("FOLDBACK_CACHE").map(PathBuf::from),
        env::home_dir().map(|home| home.join(".cache/foldback")),
        Some("/var/cache/foldback".into()),
    ];
    caches
        .into_iter()
        .flatten()
        .map(|cache| cache.join("conda/bin"))
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .map(|folder| folder.join(name))
        .find(|program| is_program(program))
}

/// Whether this is the absolute path of an executable file.
pub fn is_program(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return false;
    };
    path.is_absolute() && metadata.is_file() && metadata.permissions().mode() & 0o111 != 0
}
