//! A branch's diff, file by file.

use std::collections::HashMap;
use std::sync::Arc;

use foldback_api::get_branch_diff;
use foldback_model::branches::{Branch, BranchDiff, ChangedFile, FileChange, GetBranchDiff};
use icondata_lu::LuScissors;
use leptos::prelude::*;

use super::file::FileView;
use super::request::Request;
use crate::components::{Icon, Rows};
use crate::data::{Loaded, part, use_query};

#[derive(Clone, PartialEq)]
struct Entry {
    key: String,
    file: Arc<ChangedFile>,
    starts_open: bool,
}

#[component]
pub(super) fn Changes(
    branch: Signal<Branch>,
    /// How many lines start unfolded.
    room: usize,
    request: Request,
    shown_commit: RwSignal<Option<String>>,
) -> impl IntoView {
    let id = branch.read_untracked().id;
    let query = use_query(
        move || branch.with(|branch| (branch.head.clone(), branch.merge_base.clone())),
        move |_, _| get_branch_diff(GetBranchDiff { id, path: None }),
    );
    let children = move |diff: Signal<BranchDiff>| {
        Effect::new(move || shown_commit.set(diff.read().head.clone()));
        on_cleanup(move || _ = shown_commit.try_set(None));
        let cut = move || {
            let sentence = diff.read().cut.clone()?;
            Some(view! {
                <p role="note" class="notice flex gap-2">
                    <Icon glyph=LuScissors class="mt-0.5" />
                    {sentence}
                </p>
            })
        };
        let each = part(diff, move |diff| entries(&diff.files, room));
        let children = move |entry: Signal<Entry>| {
            let file = part(entry, |entry| entry.file.clone());
            let starts_open = entry.read_untracked().starts_open;
            view! { <FileView file starts_open request /> }
        };
        view! {
            {cut}
            <div
                role="group"
                aria-label="Changed files"
                class="grid grid-cols-1 gap-2 empty:hidden"
            >
                <Rows each key=|entry: &Entry| entry.key.clone() children />
            </div>
        }
    };
    view! { <Loaded query inline=true children /> }
}

/// Files are unfolded for as long as there is room. One that would take most of it is folded, like a deleted one.
fn entries(files: &[ChangedFile], room: usize) -> Vec<Entry> {
    let mut left = room;
    let mut times_named = HashMap::<&str, usize>::new();
    let mut entries = Vec::new();
    for file in files {
        let lines: usize = file.hunks.iter().map(|hunk| hunk.lines.len()).sum();
        let starts_open = file.change != FileChange::Deleted && lines <= left.min(room / 2);
        if starts_open {
            left -= lines;
        }
        // Two paths may read alike, and neither file may hide the other.
        let times = times_named.entry(&file.path).or_default();
        *times += 1;
        entries.push(Entry {
            key: format!("{times} {}", file.path),
            file: Arc::new(file.clone()),
            starts_open,
        });
    }
    entries
}

#[cfg(test)]
mod tests {
    use foldback_model::branches::{DiffLine, Hunk, LineKind};

    use super::*;

    fn file(path: &str, lines: usize) -> ChangedFile {
        let line = DiffLine {
            kind: LineKind::Added,
            text: "x".into(),
        };
        let hunk = Hunk {
            header: String::new(),
            old_start: 0,
            new_start: 1,
            lines: vec![line; lines],
        };
        ChangedFile {
            path: path.into(),
            old_path: None,
            change: FileChange::Added,
            is_binary: false,
            old_mode: None,
            new_mode: None,
            added: lines as i64,
            removed: 0,
            hunks: vec![hunk],
            is_cut: false,
        }
    }

    #[test]
    fn a_long_file_is_folded_and_leaves_the_room_to_the_others() {
        let files = [
            file("a", 51),
            file("b", 50),
            file("c", 45),
            file("d", 6),
            file("e", 5),
        ];
        let open = Vec::from_iter(entries(&files, 100).iter().map(|entry| entry.starts_open));
        assert_eq!(open, [false, true, true, false, true]);
    }

    #[test]
    fn two_files_with_one_path_are_both_listed() {
        let entries = entries(&[file("a", 1), file("a", 2)], 100);
        assert_ne!(entries[0].key, entries[1].key);
    }
}
