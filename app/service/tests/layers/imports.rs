//! Each part of the service imports only the parts before it, so there can be no cycle.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use crate::{Source, sources};

/// The folders of the service in order, and then the files that put them together.
fn parts() -> Vec<String> {
    let mut parts = vec!["kernel".to_owned()];
    parts.extend(modules_of("src/domains/mod.rs"));
    parts.extend(modules_of("src/views/mod.rs"));
    parts.extend(
        [
            "import",
            "migrations",
            "maintenance",
            "subscribers",
            "startup",
            "lib",
        ]
        .map(String::from),
    );
    parts
}

fn modules_of(file: &str) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let declaration = Regex::new(r"mod (\w+);").unwrap();
    let found = declaration.captures_iter(&text);
    found.map(|found| found[1].to_owned()).collect()
}

/// The part that a file is in, and how many modules deep in it. None for the two lists of parts.
fn place_of(path: &str) -> Option<(&str, usize)> {
    let path = path.strip_suffix(".rs")?;
    let path = path.strip_suffix("/mod").unwrap_or(path);
    let mut modules = path
        .split('/')
        .skip_while(|name| ["domains", "views"].contains(name));
    let part = modules.next()?;
    Some((part, modules.count()))
}

/// The first name after `crate::`, or all the names in its braces. `domains::` and `views::` are passed over.
fn named_from_root(code: &str) -> BTreeSet<&str> {
    let path = Regex::new(r"\bcrate::(?:domains::|views::)?(\{[^;]*\}|\w+)").unwrap();
    let mut names = BTreeSet::new();
    for found in path.captures_iter(code) {
        let text = found.get(1).unwrap().as_str();
        names.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    }
    names
}

fn faults_in(source: &Source, parts: &[String]) -> Vec<String> {
    let path = &source.path;
    let Some((part, depth)) = place_of(path) else {
        return Vec::new();
    };
    let Some(position) = parts.iter().position(|name| name == part) else {
        return vec![format!("{path} is in no layer; move it into one")];
    };
    let mut faults = Vec::new();
    let named = named_from_root(&source.code);
    for later in &parts[position + 1..] {
        if named.contains(later.as_str()) {
            faults.push(format!(
                "{path} imports {later}, which builds on {part}; emit an event instead"
            ));
        }
    }
    let way_out = format!("\nuse {}", "super::".repeat(depth + 1));
    if format!("\n{}", source.code).contains(&way_out) {
        faults.push(format!(
            "{path} leaves {part} through `super`; write the path from `crate`"
        ));
    }
    faults
}

#[test]
fn no_part_imports_a_later_one() {
    let parts = parts();
    let sources = sources();
    let faults = Vec::from_iter(sources.iter().flat_map(|source| faults_in(source, &parts)));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_way_to_import_a_later_part_is_found() {
    let parts = parts();
    let count = |path, code| faults_in(&Source::new(path, code), &parts).len();

    for code in [
        "use crate::domains::runs::Ending;",
        "use crate::domains::{\n    projects,\n    runs,\n};",
        "use crate::runs;",
        "let ending = crate::domains::runs::Ending::success();",
        "use crate::views::live;",
        "use super::super::runs;",
    ] {
        assert_eq!(count("domains/issues/update.rs", code), 1, "{code}");
    }
    assert_eq!(count("kernel/paging.rs", "use crate::domains::audit;"), 1);
    assert_eq!(
        count("domains/runs/mod.rs", "use crate::domains::issues;"),
        0
    );
}

#[test]
fn a_view_writes_nothing_itself() {
    let write =
        Regex::new(r"INSERT INTO|DELETE FROM|UPDATE \w+( \w+)? SET|\.change(_\w+)?\(|Transaction")
            .unwrap();
    let mut writers = Vec::new();
    for source in sources() {
        if source.path.starts_with("views/") && write.is_match(&source.code) {
            writers.push(source.path);
        }
    }
    assert!(
        writers.is_empty(),
        "Move the writes in {writers:?} to a domain, and call it from the view"
    );
}
