//! Which of the host's files a sandbox shows.
//!
//! Everything is shown read-only at its real path, and the links that lead there are made again. A file thus has one
//! place, whatever it was called, and one empty folder over the data folder hides it from every mount.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{bail, ensure};

use super::{HOME, SUPERVISOR, TMP};

/// The sandbox has its own. A path inside one of these can be shown, but not the whole folder.
const OWN_FOLDERS: [&str; 4] = ["/etc", HOME, SUPERVISOR, TMP];
/// Nothing inside these is shown.
const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];
/// Linux gives up at the same number.
const MAX_LINKS: usize = 40;

#[derive(PartialEq)]
enum Entry {
    Shown,
    Hidden,
    Link(PathBuf),
    /// An empty folder, which some path leaves again by `..`.
    Passage,
}

pub struct View {
    /// The real paths of the data folder, and of what it links to.
    data: Vec<PathBuf>,
    /// In this order, a folder comes before what it holds.
    entries: BTreeMap<PathBuf, Entry>,
}

impl View {
    pub fn hiding(data_dir: &Path, other_folders: &[PathBuf]) -> io::Result<Self> {
        let mut data = vec![data_dir.to_owned()];
        // The operator may keep a part, such as the workspaces, on another disk.
        for part in data_dir.read_dir()? {
            data.extend(part?.path().canonicalize());
        }
        let others = other_folders.iter().flat_map(|path| path.canonicalize());
        let hidden = others.chain(data.clone());
        Ok(Self {
            entries: hidden.map(|path| (path, Entry::Hidden)).collect(),
            data,
        })
    }

    /// Shows a file or a folder, and returns its real path.
    pub fn show(&mut self, path: &Path) -> anyhow::Result<PathBuf> {
        ensure!(path.is_absolute(), "it is not an absolute path");
        let mut steps = Vec::new();
        let real = follow(PathBuf::new(), path, &mut steps)?;
        ensure!(
            real.is_file() || real.is_dir(),
            "it is neither a file nor a folder"
        );
        if let Some(own) = OWN_FOLDERS
            .map(Path::new)
            .iter()
            .find(|own| own.starts_with(&real))
        {
            bail!(
                "it would replace the sandbox's own {}; name something inside it",
                own.display()
            );
        }
        steps.push((real.clone(), Entry::Shown));
        for (step, _) in &steps {
            ensure!(
                !self.data.iter().any(|data| step.starts_with(data)),
                "it is in the data folder, which no agent may see"
            );
            ensure!(
                !KERNEL_FOLDERS.iter().any(|folder| step.starts_with(folder)),
                "it is in /dev, /proc or /sys, which no agent may see"
            );
        }
        for (step, entry) in steps {
            if matches!(self.entries.get(&step), None | Some(Entry::Passage)) {
                self.entries.insert(step, entry);
            }
        }
        Ok(real)
    }

    /// Whether the sandbox needs this folder for something of the host's.
    pub fn uses(&self, folder: &Path) -> bool {
        let mut entries = self.entries.iter();
        entries.any(|(path, entry)| *entry != Entry::Hidden && path.starts_with(folder))
    }

    /// For bubblewrap.
    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        for (path, entry) in &self.entries {
            let option: Vec<OsString> = match (entry, self.comes_with_its_folder(path)) {
                (Entry::Hidden, true) if path.is_dir() => vec!["--tmpfs".into()],
                (Entry::Hidden, true) => vec!["--ro-bind".into(), "/dev/null".into()],
                (Entry::Shown, false) => vec!["--ro-bind".into(), path.into()],
                (Entry::Link(target), false) => vec!["--symlink".into(), target.into()],
                (Entry::Passage, false) => vec!["--dir".into()],
                _ => continue,
            };
            arguments.extend(option);
            arguments.push(path.into());
        }
        arguments
    }

    fn comes_with_its_folder(&self, path: &Path) -> bool {
        let nearest = path
            .ancestors()
            .skip(1)
            .filter_map(|folder| self.entries.get(folder))
            .find(|entry| matches!(entry, Entry::Shown | Entry::Hidden));
        nearest == Some(&Entry::Shown)
    }
}

/// Goes along `path` from the real folder `here`, as the kernel would, and notes what the way depends on.
fn follow(
    mut here: PathBuf,
    path: &Path,
    steps: &mut Vec<(PathBuf, Entry)>,
) -> anyhow::Result<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                steps.push((here.clone(), Entry::Passage));
                here.pop();
            }
            _ => here.push(component),
        }
        if here.symlink_metadata()?.is_symlink() {
            let links = steps.iter().filter(|(_, step)| *step != Entry::Passage);
            ensure!(links.count() < MAX_LINKS, "its links form a loop");
            let target = here.read_link()?;
            steps.push((here.clone(), Entry::Link(target.clone())));
            here.pop();
            here = follow(here, &target, steps)?;
        }
    }
    Ok(here)
}
