//! What an agent left uncommitted.
//!
//! This uses git's plumbing, because `git add` and `git status` start git in each submodule, with that one's settings.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;

use foldback_service::git::{self, GitError, GitResult};

use super::own_dir::OwnDir;
use super::{Collection, MAX_FILE_BYTES, MAX_NEW_BYTES, SET_ASIDE};

/// More than this is rather a folder of dependencies or of build output that `.gitignore` misses.
const MAX_NEW_FILES: usize = 2_000;
const MAX_LIST_BYTES: usize = 64 << 20;
const MAX_NAMES: usize = 3;
const MAX_NAME_BYTES: usize = 200;
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/// A path in the checkout. It need not be UTF-8.
type Name = Vec<u8>;

pub(super) struct Leftovers {
    parent: Option<String>,
    staged: Vec<Name>,
    modified: Vec<Name>,
    /// Not tracked, and not ignored.
    new: Vec<Name>,
    /// Folders with a `.git` of their own, which git does not look into.
    nested: Vec<Name>,
}

impl Leftovers {
    pub async fn find(own: &OwnDir) -> GitResult<Self> {
        let parent = git::commit_of(&own.path, "HEAD").await?;
        let tree = parent.as_deref().unwrap_or(EMPTY_TREE);
        let index = own.path.join("index");
        let is_readable = index.exists() && names(own, &["ls-files", "--unmerged"]).await.is_ok();
        if !is_readable {
            let _ = fs::remove_file(index);
            own.git().args(["read-tree", tree]).run().await?;
        }
        if !names(own, &["ls-files", "--unmerged"]).await?.is_empty() {
            return Err(io::Error::other("some files have conflicts").into());
        }
        let set_aside = format!("--exclude=/{SET_ASIDE}*");
        let others = names(
            own,
            &["ls-files", "--others", "--exclude-standard", &set_aside],
        )
        .await?;
        let (nested, new) = others.into_iter().partition(|name| name.ends_with(b"/"));
        Ok(Self {
            staged: names(own, &["diff-index", "--cached", "--name-only", tree, "--"]).await?,
            modified: names(own, &["ls-files", "--modified"]).await?,
            new,
            nested,
            parent,
        })
    }

    /// For when they stay as they are.
    pub fn notes(&self) -> Vec<String> {
        let all = BTreeSet::from_iter(
            [&self.staged, &self.modified, &self.new]
                .into_iter()
                .flatten()
                .cloned(),
        );
        let mut notes = Vec::from_iter(note(
            "The checkout has uncommitted changes, which are not shown",
            &Vec::from_iter(all),
        ));
        notes.extend(self.nested_note());
        notes
    }

    fn nested_note(&self) -> Option<String> {
        note(
            "Repositories inside the checkout are not shown",
            &self.nested,
        )
    }

    /// Returns notes on what it leaves out.
    pub async fn commit(mut self, own: &OwnDir, collection: &Collection) -> GitResult<Vec<String>> {
        let size = |name: &Name| {
            let path = own.checkout.join(OsStr::from_bytes(name));
            path.symlink_metadata().map_or(0, |found| found.len())
        };
        let is_huge = |name: &mut Name| size(name) > MAX_FILE_BYTES;
        let mut huge = Vec::from_iter(self.modified.extract_if(.., is_huge));
        huge.extend(self.new.extract_if(.., is_huge));
        let mut notes = Vec::from_iter(self.nested_note());
        notes.extend(note(
            "Files of more than 50 MB were left uncommitted",
            &huge,
        ));
        if self.new.len() > MAX_NEW_FILES || self.new.iter().map(size).sum::<u64>() > MAX_NEW_BYTES
        {
            let what = "New files were left uncommitted, because there are more than 2,000 or 100 MB of them";
            notes.extend(note(what, &self.new));
            self.new.clear();
        }
        if self.staged.is_empty() && self.modified.is_empty() && self.new.is_empty() {
            return Ok(notes);
        }
        self.stage(own).await?;
        let tree = own.git().arg("write-tree").text().await?;
        if tree != self.parents_tree(own).await? {
            self.commit_tree(own, collection, &tree).await?;
        }
        own.write_back("index")?;
        Ok(notes)
    }

    async fn stage(&self, own: &OwnDir) -> GitResult<()> {
        let list = own.path.join("to-stage");
        let mut paths = Vec::new();
        for name in self.modified.iter().chain(&self.new) {
            paths.extend_from_slice(name);
            paths.push(0);
        }
        fs::write(&list, paths)?;
        let update = own.git().args([
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        ]);
        update.input(File::open(list)?).run().await?;
        Ok(())
    }

    async fn parents_tree(&self, own: &OwnDir) -> GitResult<String> {
        let parent = self.parent.as_deref().unwrap_or(EMPTY_TREE);
        own.git()
            .arg("rev-parse")
            .arg(format!("{parent}^{{tree}}"))
            .text()
            .await
    }

    async fn commit_tree(
        &self,
        own: &OwnDir,
        collection: &Collection,
        tree: &str,
    ) -> GitResult<()> {
        let mut create = own
            .git()
            .config("user.name", &collection.author_name)
            .config("user.email", &collection.author_email)
            .args(["commit-tree", tree, "-m", &collection.message]);
        if let Some(parent) = &self.parent {
            create = create.args(["-p", parent]);
        }
        let commit = create.text().await?;
        own.git()
            .args(["update-ref", "HEAD", &commit])
            .run()
            .await?;
        Ok(())
    }
}

/// The paths that a command lists.
async fn names(own: &OwnDir, command: &[&str]) -> GitResult<Vec<Name>> {
    let (name, options) = command.split_at(1);
    let list = own.git().args(name).arg("-z").args(options);
    let output = list.max_output(MAX_LIST_BYTES).run().await?;
    if output.is_cut {
        return Err(GitError::Io(io::Error::other("there are too many files")));
    }
    let names = output.stdout.split(|byte| *byte == 0);
    Ok(names
        .filter(|name| !name.is_empty())
        .map(Vec::from)
        .collect())
}

fn note(what: &str, names: &[Name]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{what}: {}.", some_of(names)))
}

/// A long name is left out and not cut, because half a secret could not be masked.
pub(super) fn some_of(names: &[Name]) -> String {
    let short = names.iter().filter(|name| name.len() <= MAX_NAME_BYTES);
    let shown = Vec::from_iter(
        short
            .take(MAX_NAMES)
            .map(|name| String::from_utf8_lossy(name)),
    );
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest if shown.is_empty() => format!("{rest} with long names"),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
