//! Which files differ between two commits.

use std::path::Path;

use foldback_model::branches::FileChange;
use foldback_model::{ApiError, ApiResult};

use crate::kernel::git::Git;

/// Enough for some 100,000 files.
const MAX_BYTES: usize = 24 << 20;
const NO_MODE: &str = "000000";

pub(super) struct Entry {
    pub path: Vec<u8>,
    pub old_path: Option<Vec<u8>>,
    pub change: FileChange,
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// The lines that are added and removed. None for a binary file.
    pub counts: Option<(i64, i64)>,
}

/// A file on one side of the change.
pub(super) struct Version {
    pub mode: String,
    pub object: String,
}

/// None if there are too many to list.
pub(super) async fn between(store: &Path, from: &str, to: &str) -> ApiResult<Option<Vec<Entry>>> {
    // The search for renames is quadratic, and `-l` bounds it.
    let options = [
        "diff-tree",
        "-r",
        "-z",
        "-M",
        "-l1000",
        "--raw",
        "--numstat",
        "--no-abbrev",
    ];
    let listing = Git::at(store).args(options).args([from, to]);
    let output = listing.max_output(MAX_BYTES).run().await?;
    if output.is_cut {
        return Ok(None);
    }
    let entries = parse(&output.stdout)
        .ok_or_else(|| ApiError::internal("cannot read git's list of files"))?;
    Ok(Some(entries))
}

/// Git first describes every file, and then counts the lines of each, in the same order.
fn parse(output: &[u8]) -> Option<Vec<Entry>> {
    let mut fields = output.split(|byte| *byte == 0).peekable();
    let mut entries = Vec::new();
    while let Some(description) = fields.next_if(|field| field.starts_with(b":")) {
        let words = Vec::from_iter(str::from_utf8(&description[1..]).ok()?.split(' '));
        let [old_mode, new_mode, old_object, new_object, status] = words[..] else {
            return None;
        };
        let change = match status.chars().next()? {
            'A' => FileChange::Added,
            'D' => FileChange::Deleted,
            'R' => FileChange::Renamed,
            _ => FileChange::Modified,
        };
        let mut old_path = None;
        if change == FileChange::Renamed {
            old_path = Some(fields.next()?.to_vec());
        }
        entries.push(Entry {
            path: fields.next()?.to_vec(),
            old_path,
            change,
            old: version(old_mode, old_object),
            new: version(new_mode, new_object),
            counts: None,
        });
    }
    for entry in &mut entries {
        let line = String::from_utf8_lossy(fields.next()?);
        let mut numbers = line.split('\t').map(|number| number.parse::<i64>().ok());
        entry.counts = numbers.next()?.zip(numbers.next()?);
        if entry.change == FileChange::Renamed {
            // Its two names follow.
            fields.nth(1)?;
        }
    }
    Some(entries)
}

fn version(mode: &str, object: &str) -> Option<Version> {
    (mode != NO_MODE).then(|| Version {
        mode: mode.into(),
        object: object.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_look_like_any_other_field() {
        let output = b":100644 100644 a b R090\0:old\0\xff\n1\t2\0:000000 100644 0 c A\0:x\0\
            3\t4\t\0:old\0\xff\n1\t2\0-\t-\t:x\0";
        let entries = parse(output).unwrap();
        assert_eq!(entries.len(), 2);
        assert_eq!(entries[0].old_path.as_deref(), Some(&b":old"[..]));
        assert_eq!(entries[0].path, b"\xff\n1\t2");
        assert_eq!(entries[0].counts, Some((3, 4)));
        assert_eq!(entries[1].path, b":x");
        assert!(entries[1].old.is_none() && entries[1].counts.is_none());
    }
}
