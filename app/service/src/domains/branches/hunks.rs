//! The lines of a diff, up to its limits.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldback_model::ApiResult;
use foldback_model::branches::{ChangedFile, DiffLine, Hunk, LineKind};

use super::listing::{Entry, Version};
use crate::domains::runs::{WorkspaceSecrets, display_name};
use crate::kernel::git::Git;

const MAX_FILES: usize = 300;
const PER_FILE: Allowance = Allowance {
    lines: 2_000,
    bytes: 100_000,
};
const IN_ALL: Allowance = Allowance {
    lines: 10_000,
    bytes: 1_000_000,
};
const LIMITS: &str = "Foldback shows up to 300 files, 2,000 lines or 100 kB of each, and 10,000 lines or 1 MB in all. \
    The branch itself is whole.";
const SUBMODULE: &str = "160000";

#[derive(Clone, Copy)]
struct Allowance {
    lines: usize,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Diff {
    pub files: Vec<ChangedFile>,
    /// A sentence on what is left out.
    pub cut: Option<String>,
}

/// Git is asked for each file apart, so that a huge one costs the others nothing.
pub(super) async fn diff(
    store: &Path,
    entries: &[Entry],
    secrets: &WorkspaceSecrets,
) -> ApiResult<Diff> {
    let empty_file = Git::at(store)
        .args(["hash-object", "-w", "--stdin"])
        .text()
        .await?;
    let mut left = IN_ALL;
    let mut files = Vec::new();
    for entry in entries.iter().take(MAX_FILES) {
        let mut file = without_lines(entry, secrets);
        if file.added + file.removed > 0 {
            let max_bytes = left.bytes.min(PER_FILE.bytes);
            let max_lines = left.lines.min(PER_FILE.lines);
            let (patch, is_cut) = patch_of(store, entry, &empty_file, max_bytes).await?;
            let (hunks, has_more) = parse(&secrets.masked(&patch), max_lines);
            for hunk in &hunks {
                let bytes: usize = hunk.lines.iter().map(|line| line.text.len() + 2).sum();
                left.bytes = left.bytes.saturating_sub(bytes + hunk.header.len());
                left.lines -= hunk.lines.len();
            }
            file.hunks = hunks;
            file.is_cut = is_cut || has_more;
        }
        files.push(file);
    }
    let cut = what_is_cut(&files, entries.len());
    Ok(Diff { files, cut })
}

fn without_lines(entry: &Entry, secrets: &WorkspaceSecrets) -> ChangedFile {
    let shown = |path: &[u8]| display_name(OsStr::from_bytes(&secrets.masked(path)));
    let mode = |version: &Option<Version>| version.as_ref().map(|version| version.mode.clone());
    let (added, removed) = entry.counts.unwrap_or_default();
    ChangedFile {
        path: shown(&entry.path),
        old_path: entry.old_path.as_deref().map(shown),
        change: entry.change,
        is_binary: entry.counts.is_none(),
        old_mode: mode(&entry.old),
        new_mode: mode(&entry.new),
        added,
        removed,
        hunks: Vec::new(),
        is_cut: false,
    }
}

/// Also returns whether it is cut.
async fn patch_of(
    store: &Path,
    entry: &Entry,
    empty_file: &str,
    max_bytes: usize,
) -> ApiResult<(Vec<u8>, bool)> {
    let sides = [entry.old.as_ref(), entry.new.as_ref()];
    if sides.iter().flatten().any(|side| side.mode == SUBMODULE) {
        // The store does not have a submodule's commits.
        let mut patch = String::from("@@ -1 +1 @@\n");
        for (sign, side) in ['-', '+'].into_iter().zip(sides) {
            if let Some(side) = side {
                patch += &format!("{sign}Submodule at {}\n", side.object);
            }
        }
        return Ok((patch.into_bytes(), false));
    }
    let objects = sides.map(|side| side.map_or(empty_file, |side| side.object.as_str()));
    let diff = Git::at(store).args(["diff", "--no-ext-diff", "--no-textconv"]);
    let output = diff.args(objects).max_output(max_bytes).run().await?;
    Ok((output.stdout, output.is_cut))
}

/// Also returns whether there are more lines. One without its end is dropped, because it could hold half a secret.
fn parse(patch: &[u8], max_lines: usize) -> (Vec<Hunk>, bool) {
    // PostgreSQL's text cannot hold NUL.
    let text = String::from_utf8_lossy(patch).replace('\0', "\u{FFFD}");
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut count = 0;
    for line in text
        .split_inclusive('\n')
        .filter_map(|line| line.strip_suffix('\n'))
    {
        if count == max_lines {
            return (hunks, true);
        }
        if line.starts_with("@@ ") {
            hunks.push(hunk_from(line));
        } else if let Some(hunk) = hunks.last_mut() {
            hunk.lines.push(line_from(line));
            count += 1;
        }
    }
    hunks.retain(|hunk| !hunk.lines.is_empty());
    (hunks, false)
}

/// Git adds the start of an earlier line to a header. That is dropped, because git may have cut a secret in it.
fn hunk_from(header: &str) -> Hunk {
    let mut ranges = header.split(' ').skip(1);
    let old = ranges.next().unwrap_or_default();
    let new = ranges.next().unwrap_or_default();
    let start = |range: &str| range.get(1..)?.split(',').next()?.parse::<u32>().ok();
    Hunk {
        header: format!("@@ {old} {new} @@"),
        old_start: start(old).unwrap_or_default(),
        new_start: start(new).unwrap_or_default(),
        lines: Vec::new(),
    }
}

fn line_from(line: &str) -> DiffLine {
    let mut chars = line.chars();
    let kind = match chars.next() {
        Some('+') => LineKind::Added,
        Some('-') => LineKind::Removed,
        Some('\\') => LineKind::Remark,
        _ => LineKind::Context,
    };
    let text = match kind {
        LineKind::Remark => chars.as_str().trim_start(),
        _ => chars.as_str(),
    };
    DiffLine {
        kind,
        text: text.into(),
    }
}

fn what_is_cut(files: &[ChangedFile], total: usize) -> Option<String> {
    let counted = |count: usize| match count {
        1 => "1 file is".to_owned(),
        _ => format!("{count} files are"),
    };
    let shortened = files.iter().filter(|file| file.is_cut).count();
    let left_out = total - files.len();
    let mut parts = Vec::new();
    if shortened > 0 {
        parts.push(format!("{} not shown in full", counted(shortened)));
    }
    if left_out > 0 {
        parts.push(format!("{} left out", counted(left_out)));
    }
    if parts.is_empty() {
        return None;
    }
    Some(format!(
        "This diff is cut: {}. {LIMITS}",
        parts.join(", and ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &[u8] =
        b"--- a/x\n+++ b/x\n@@ -3,2 +4 @@ fn main\n same\n--- old\n+@@ new\n\\ No newline\n+half";

    #[test]
    fn a_line_of_the_file_may_look_like_a_header() {
        let (hunks, has_more) = parse(PATCH, 10);
        let lines = Vec::from_iter(
            hunks[0]
                .lines
                .iter()
                .map(|line| (line.kind, line.text.as_str())),
        );
        let expected = [
            (LineKind::Context, "same"),
            (LineKind::Removed, "-- old"),
            (LineKind::Added, "@@ new"),
            (LineKind::Remark, "No newline"),
        ];
        assert_eq!(lines, expected);
        assert_eq!(
            (hunks[0].old_start, hunks[0].new_start, has_more),
            (3, 4, false)
        );
    }

    #[test]
    fn it_says_when_the_limit_leaves_lines_out() {
        assert!(parse(PATCH, 3).1);
        assert!(!parse(PATCH, 4).1);
        assert!(parse(PATCH, 0).0.is_empty());
    }
}
