//! Copies workspaces into a backup, and out of one.
//!
//! An agent may be changing its workspace meanwhile. Each entry is therefore opened through its open folder, and never
//! through a link, so that swapping a folder for a link cannot bring the host's files into a workspace.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use nix::dir::Dir;
use nix::fcntl::{AtFlags, OFlag, openat, readlinkat};
use nix::sys::stat::{Mode, SFlag, fstatat};

use crate::files::make_private_folder;

/// The folders that agents work in, and the commits that were taken from them. Mirrors can be fetched again.
pub const FOLDERS: [&str; 2] = ["workspaces", "branches"];
/// Each level holds a folder open.
const MAX_DEPTH: usize = 200;
const BLOCK_BYTES: usize = 64 << 10;
static ZEROS: [u8; BLOCK_BYTES] = [0; BLOCK_BYTES];

/// Copies the workspaces under `data_dir` to under `backup`. Returns a line for each entry that it could not read.
pub async fn save(data_dir: &Path, backup: &Path) -> anyhow::Result<Vec<String>> {
    let mut problems = Vec::new();
    for name in FOLDERS {
        let source = data_dir.join(name);
        let target = backup.join(name);
        make_private_folder(&target)?;
        if source.exists() {
            problems.extend(copy(name, &source, &target).await?);
        }
    }
    Ok(problems)
}

/// A workspace that is there already stays as it is, since it may be newer than the backup's.
pub async fn restore(backup: &Path, data_dir: &Path) -> anyhow::Result<()> {
    for name in FOLDERS {
        restore_folder(name, backup, data_dir).await?;
    }
    Ok(())
}

async fn restore_folder(name: &'static str, backup: &Path, data_dir: &Path) -> anyhow::Result<()> {
    let source = backup.join(name);
    if !source.exists() {
        return Ok(());
    }
    let target = data_dir.join(name);
    make_private_folder(&target)?;
    let draft = tempfile::TempDir::with_prefix_in("unfinished-", &target)?;
    let problems = copy(name, &source, draft.path()).await?;
    if let Some(problem) = problems.first() {
        bail!("in the backup, {problem}");
    }
    let workspaces = draft.path().read_dir()?.collect::<io::Result<Vec<_>>>()?;
    for workspace in workspaces {
        let place = target.join(workspace.file_name());
        if !place.exists() {
            fs::rename(workspace.path(), place)?;
        }
    }
    Ok(())
}

async fn copy(top: &'static str, source: &Path, target: &Path) -> anyhow::Result<Vec<String>> {
    let mut copier = Copier {
        top,
        target: target.into(),
        problems: Vec::new(),
    };
    let copied = async {
        copier.folder(&File::open(source)?, Path::new("")).await?;
        // Once for all, because a workspace can hold a great many small files.
        #[cfg(target_os = "linux")]
        nix::unistd::syncfs(File::open(target)?)?;
        io::Result::Ok(())
    };
    copied
        .await
        .with_context(|| format!("cannot copy {}", source.display()))?;
    Ok(copier.problems)
}

struct Copier {
    /// The name of the folder that is copied.
    top: &'static str,
    target: PathBuf,
    problems: Vec<String>,
}

impl Copier {
    /// `path` is relative to the top. It fails only if the target can take no more.
    async fn folder(&mut self, folder: &File, path: &Path) -> io::Result<()> {
        let mut listing = Dir::from_fd(folder.try_clone()?.into())?;
        for entry in listing.iter() {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name == "." || name == ".." {
                continue;
            }
            let path = path.join(name);
            let Err(error) = Box::pin(self.entry(folder, name, &path)).await else {
                continue;
            };
            match error.kind() {
                // Its agent has just removed it.
                ErrorKind::NotFound => {}
                ErrorKind::StorageFull
                | ErrorKind::QuotaExceeded
                | ErrorKind::ReadOnlyFilesystem => {
                    return Err(error);
                }
                _ => {
                    // An agent chose the name, so it may hold control characters.
                    let name = path.to_string_lossy();
                    let name = name.escape_debug();
                    let top = self.top;
                    self.problems
                        .push(format!("{top}/{name} cannot be copied: {error}"));
                }
            }
        }
        Ok(())
    }

    async fn entry(&mut self, folder: &File, name: &OsStr, path: &Path) -> io::Result<()> {
        let target = self.target.join(path);
        let status = fstatat(folder, name, AtFlags::AT_SYMLINK_NOFOLLOW)?;
        match SFlag::from_bits_truncate(status.st_mode) & SFlag::S_IFMT {
            SFlag::S_IFLNK => return symlink(readlinkat(folder, name)?, target),
            SFlag::S_IFDIR | SFlag::S_IFREG => {}
            // A pipe or a socket holds nothing.
            _ => return Ok(()),
        }
        // It may have become a link or a pipe since that look.
        let flags = OFlag::O_RDONLY | OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC;
        let source = File::from(openat(folder, name, flags, Mode::empty())?);
        let metadata = source.metadata()?;
        let mode = metadata.permissions().mode() & 0o777;
        if metadata.is_dir() {
            if path.components().count() > MAX_DEPTH {
                return Err(io::Error::other("it is nested too deeply"));
            }
            fs::create_dir(&target)?;
            fs::set_permissions(&target, Permissions::from_mode(mode | 0o700))?;
            self.folder(&source, path).await?;
        } else if metadata.is_file() {
            let copy = File::create_new(&target)?;
            copy_bytes(source.take(metadata.len()), &copy).await?;
            copy.set_permissions(Permissions::from_mode(mode | 0o400))?;
            copy.set_modified(metadata.modified()?)?;
        }
        Ok(())
    }
}

/// Leaves holes for zeros, so that a sparse file does not fill the disk.
async fn copy_bytes(mut source: impl Read, target: &File) -> io::Result<()> {
    let mut buffer = vec![0; BLOCK_BYTES];
    let mut offset = 0;
    loop {
        // Lets Ctrl-C through.
        tokio::task::yield_now().await;
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return target.set_len(offset);
        }
        if buffer[..length] != ZEROS[..length] {
            target.write_all_at(&buffer[..length], offset)?;
        }
        offset += length as u64;
    }
}
