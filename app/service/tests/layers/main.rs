//! Keeps the service's source in the shape that `docs/architecture.md` describes.
#![allow(clippy::unwrap_used)]

mod imports;
mod tables;

use std::fs;
use std::path::Path;

struct Source {
    /// From `src`, with forward slashes.
    path: String,
    /// Without comment lines.
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let is_comment = |line: &str| line.starts_with("//") || line.starts_with("--");
        let lines = text.lines().filter(|line| !is_comment(line.trim_start()));
        Self {
            path: path.into(),
            code: Vec::from_iter(lines).join("\n"),
        }
    }
}

fn sources() -> Vec<Source> {
    let root = Path::new("src");
    let mut sources = Vec::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
                continue;
            }
            let name = path.strip_prefix(root).unwrap().to_str().unwrap();
            sources.push(Source::new(name, &fs::read_to_string(&path).unwrap()));
        }
    }
    sources
}
