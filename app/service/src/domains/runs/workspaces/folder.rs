//! Reads a workspace's folder. An agent writes it, so any name in it may be a link that leads out, or a pipe that
//! never ends. All of this blocks.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, FileType, OpenOptions, OpenOptionsExt};
use foldback_model::runs::{EntryKind, WorkspaceEntry, WorkspaceFiles};
use foldback_model::{ApiError, ApiResult, ErrorCode, Time, WorkspaceId};
use nix::fcntl::OFlag;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::secrets::Secrets;

const MAX_ENTRIES: usize = 20_000;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A path as a request wrote it. The top of the workspace is the empty path.
pub(super) fn parse_path(text: &str) -> ApiResult<PathBuf> {
    let bytes = Vec::from_iter(percent_decode_str(text));
    if bytes.contains(&0) {
        return Err(ApiError::invalid("path", "must not hold a NUL"));
    }
    let mut path = PathBuf::new();
    for component in Path::new(OsStr::from_bytes(&bytes)).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            _ => {
                let problem = "must be relative to the workspace, and without `..`";
                return Err(ApiError::invalid("path", problem));
            }
        }
    }
    Ok(path)
}

/// A name that is safe in a page and in a header, and whose ending cannot be disguised by a change of direction.
pub(crate) fn display_name(name: &OsStr) -> String {
    let turns_text = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let name = name.to_string_lossy();
    name.replace(|c: char| c.is_control() || turns_text(c), "\u{FFFD}")
}

/// Git keeps files compressed, where no secret can be masked. A damaged `.git` is set aside under a longer name.
fn is_in_git_dir(path: &Path) -> bool {
    let top = path.iter().find(|name| *name != ".").unwrap_or_default();
    top == ".git" || top.as_bytes().starts_with(b".git-damaged-")
}

pub(super) struct Folder {
    id: WorkspaceId,
    top: Dir,
}

impl Folder {
    pub fn open(id: WorkspaceId, place: &Path) -> ApiResult<Self> {
        let top = Dir::open_ambient_dir(place, ambient_authority()).map_err(|_| {
            ErrorCode::NotFound.because("This workspace's folder is not on this server")
        })?;
        Ok(Self { id, top })
    }

    pub fn list(
        &self,
        path: &Path,
        secrets: &Secrets,
        offset: usize,
        limit: usize,
    ) -> ApiResult<WorkspaceFiles> {
        let refusal = |error| refusal("folder", &error);
        self.refuse_git_dir(path)?;
        let folder = self
            .top
            .open_dir(Path::new(".").join(path))
            .map_err(refusal)?;
        let mut names = names_in(&folder).map_err(refusal)?;
        let truncated = names.len() > MAX_ENTRIES;
        names.truncate(MAX_ENTRIES);
        for (name, kind) in &mut names {
            // A download that an agent saves may be named after its address, token included.
            let masked = OsString::from_vec(secrets.masked(name.as_bytes()));
            if masked != *name {
                *name = masked;
                *kind = EntryKind::Other;
            }
            if is_in_git_dir(&path.join(&*name)) {
                *kind = EntryKind::Other;
            }
        }
        names.sort_by_cached_key(|(name, kind)| {
            let is_folder = *kind == EntryKind::Folder;
            (!is_folder, name.to_ascii_lowercase(), name.clone())
        });

        let end = offset + limit;
        let page = names.iter().skip(offset).take(limit);
        let entries = page.map(|(name, kind)| self.entry(&folder, path, name, *kind));
        Ok(WorkspaceFiles {
            workspace_id: self.id,
            entries: entries.collect(),
            next_offset: (end < names.len()).then_some(end as i32),
            truncated,
        })
    }

    fn entry(&self, folder: &Dir, parent: &Path, name: &OsStr, kind: EntryKind) -> WorkspaceEntry {
        let path = parent.join(name);
        let path = percent_encode(path.as_os_str().as_bytes(), ESCAPED).to_string();
        // The file may have gone since the folder was read.
        let metadata = folder.symlink_metadata(name).ok();
        let modified = metadata.as_ref().and_then(|found| found.modified().ok());
        let mut entry = WorkspaceEntry {
            name: display_name(name),
            path,
            kind,
            byte_size: None,
            content_path: None,
            modified_at: modified.and_then(|time| as_time(time.into_std())),
        };
        if kind == EntryKind::File {
            let route = format!("/api/execution-workspaces/{}/files/content", self.id);
            let parameter = percent_encode(entry.path.as_bytes(), ESCAPED).to_string();
            entry.content_path = Some(format!("{route}?path={parameter}"));
            entry.byte_size = metadata.map(|found| found.len());
        }
        entry
    }

    fn refuse_git_dir(&self, path: &Path) -> ApiResult<()> {
        let real = self.top.canonicalize(Path::new(".").join(path));
        if is_in_git_dir(path) || real.is_ok_and(|real| is_in_git_dir(&real)) {
            return Err(ApiError::invalid("path", "must not be in Git's own folder"));
        }
        Ok(())
    }

    /// The file and its size.
    pub fn open_file(&self, path: &Path) -> ApiResult<(File, u64)> {
        let refusal = |error| refusal("file", &error);
        let irregular = || ApiError::invalid("path", "must name an ordinary file");
        self.refuse_git_dir(path)?;
        let path = Path::new(".").join(path);
        if !self.top.metadata(&path).map_err(refusal)?.is_file() {
            return Err(irregular());
        }
        // A pipe may have taken its place since then.
        let flags = OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(flags.bits());
        let file = self.top.open_with(&path, &options).map_err(refusal)?;
        let metadata = file.metadata().map_err(refusal)?;
        if !metadata.is_file() {
            return Err(irregular());
        }
        Ok((file.into_std(), metadata.len()))
    }
}

/// One more than the most that are listed, if there are that many.
fn names_in(folder: &Dir) -> io::Result<Vec<(OsString, EntryKind)>> {
    let mut names = Vec::new();
    for entry in folder.entries()?.take(MAX_ENTRIES + 1) {
        let entry = entry?;
        let mut file_type = entry.file_type()?;
        // Some file systems do not say it in the folder itself.
        if file_type == FileType::unknown()
            && let Ok(metadata) = entry.metadata()
        {
            file_type = metadata.file_type();
        }
        let kind = if file_type.is_dir() {
            EntryKind::Folder
        } else if file_type.is_file() {
            EntryKind::File
        } else {
            EntryKind::Other
        };
        names.push((entry.file_name(), kind));
    }
    Ok(names)
}

/// An agent can give a file any time, also one that no calendar has.
fn as_time(time: std::time::SystemTime) -> Option<Time> {
    let seconds = time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs();
    Time::from_timestamp(u32::try_from(seconds).ok()?.into(), 0)
}

/// The agent decides what is there, so no such failure is the server's.
fn refusal(noun: &str, error: &io::Error) -> ApiError {
    let why = match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            format!("The workspace has no such {noun}")
        }
        _ => format!("This {noun} cannot be read: {error}"),
    };
    ErrorCode::NotFound.because(why)
}
