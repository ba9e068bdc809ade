//! A git directory of our own, over a checkout's files, refs and objects.
//!
//! Git takes its settings, hooks, alternates and grafts from its directory, so it finds none of the checkout's here.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use foldback_service::git::{self, Git, GitResult};

/// These are copied, because git replaces them and would not follow a link.
const FILES: [&str; 3] = ["HEAD", "packed-refs", "index"];
const EXCLUDE: &str = "info/exclude";
/// One of these is there while a merge, a rebase or the like is unfinished.
const UNFINISHED: [&str; 6] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_LOG",
    "rebase-merge",
    "rebase-apply",
];

pub(super) struct OwnDir {
    pub path: PathBuf,
    pub checkout: PathBuf,
    theirs: PathBuf,
}

impl OwnDir {
    /// None unless the checkout's `.git` is a folder of plain files. If no agent is there, stale locks are removed.
    pub async fn over(checkout: &Path, exchange: &Path, is_alone: bool) -> GitResult<Option<Self>> {
        let own = Self {
            path: exchange.join("git"),
            checkout: checkout.into(),
            theirs: checkout.join(".git"),
        };
        if !own.is_plain(is_alone).unwrap_or(false) {
            return Ok(None);
        }
        git::init_bare(&own.path).await?;
        match own.connect() {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
            connected => Ok(connected.map(|()| Some(own))?),
        }
    }

    pub fn git(&self) -> Git {
        Git::at(&self.path)
            .config("core.multiPackIndex", "false")
            .config("core.logAllRefUpdates", "false")
            .config("core.excludesFile", self.path.join("excluded"))
            .arg("-C")
            .arg(&self.checkout)
            .arg("--work-tree=.")
    }

    pub fn is_mid_operation(&self) -> bool {
        UNFINISHED
            .iter()
            .any(|name| self.theirs.join(name).symlink_metadata().is_ok())
    }

    /// Gives the checkout our copy of one of [`FILES`].
    pub fn write_back(&self, name: &str) -> io::Result<()> {
        let draft = self.theirs.join(format!("{name}.lock"));
        copy_with_time(&self.path.join(name), &draft)?;
        fs::rename(draft, self.theirs.join(name))
    }

    /// Whether nothing that git would open is a link, which could lead to another workspace, or a pipe.
    fn is_plain(&self, is_alone: bool) -> io::Result<bool> {
        let kind = |name: &str| {
            self.theirs
                .join(name)
                .symlink_metadata()
                .map(|found| found.file_type())
        };
        let has_parts = self.theirs.symlink_metadata()?.is_dir()
            && kind("refs")?.is_dir()
            && kind("objects")?.is_dir()
            && kind("HEAD")?.is_file();
        if !has_parts
            || FILES
                .iter()
                .any(|name| kind(name).is_ok_and(|kind| !kind.is_file()))
        {
            return Ok(false);
        }
        let mut locks = Vec::from(FILES.map(|name| self.theirs.join(format!("{name}.lock"))));
        let mut folders = vec![self.theirs.join("refs"), self.theirs.join("objects")];
        while let Some(folder) = folders.pop() {
            // An agent's git may be removing it.
            for entry in fs::read_dir(folder).into_iter().flatten() {
                let entry = entry?;
                let kind = entry.file_type()?;
                if kind.is_dir() {
                    folders.push(entry.path());
                } else if !kind.is_file() {
                    return Ok(false);
                } else if entry.file_name().as_encoded_bytes().ends_with(b".lock") {
                    locks.push(entry.path());
                }
            }
        }
        if is_alone {
            for lock in locks {
                let _ = fs::remove_file(lock);
            }
        }
        Ok(true)
    }

    fn connect(&self) -> io::Result<()> {
        for name in FILES {
            let _ = fs::remove_file(self.path.join(name));
            if self.theirs.join(name).exists() {
                copy_with_time(&self.theirs.join(name), &self.path.join(name))?;
            }
        }
        let is_real = |name: &str| {
            self.theirs
                .join(name)
                .symlink_metadata()
                .is_ok_and(|found| !found.is_symlink())
        };
        if is_real("info") && is_real(EXCLUDE) && self.theirs.join(EXCLUDE).is_file() {
            fs::copy(self.theirs.join(EXCLUDE), self.path.join("excluded"))?;
        }
        fs::remove_dir_all(self.path.join("refs"))?;
        symlink(self.theirs.join("refs"), self.path.join("refs"))?;
        // Each folder of objects is linked apart, which leaves out `info`, where the alternates are named.
        fs::remove_dir(self.path.join("objects/pack"))?;
        let loose = (0..=u8::MAX).map(|byte| format!("objects/{byte:02x}"));
        for name in loose.chain(["objects/pack".to_owned()]) {
            let _ = fs::create_dir(self.theirs.join(&name));
            symlink(self.theirs.join(&name), self.path.join(&name))?;
        }
        Ok(())
    }
}

/// Git checks again each file that is as new as the index, so an index that looked newer could hide a change.
fn copy_with_time(source: &Path, target: &Path) -> io::Result<()> {
    let mut source = File::open(source)?;
    let mut target = File::create_new(target)?;
    io::copy(&mut source, &mut target)?;
    target.set_modified(source.metadata()?.modified()?)
}
