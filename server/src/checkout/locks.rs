//! Keeps the runs of one checkout out of each other's way. These are locks on files, so a crash leaves none behind.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::sleep;

const POLL_INTERVAL: Duration = Duration::from_millis(25);

struct Locked(File);

impl Drop for Locked {
    /// Closing would not do, because a child that is just starting has a copy of every open file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// The right to work on a checkout and its store, which one run has at a time.
pub(super) struct Turn {
    _lock: Locked,
    presence: PathBuf,
}

/// Shows that an agent is working in the checkout.
pub(super) struct Presence {
    _lock: Locked,
}

impl Turn {
    /// Each step of whoever has the turn has a time limit, so this needs none.
    pub async fn wait_for(store: &Path) -> io::Result<Self> {
        if let Some(folder) = store.parent() {
            fs::create_dir_all(folder)?;
        }
        let file = open(&store.with_extension("lock"))?;
        while !is_granted(file.try_lock())? {
            sleep(POLL_INTERVAL).await;
        }
        Ok(Self {
            _lock: Locked(file),
            presence: store.with_extension("present"),
        })
    }

    /// Whether no agent is working in the checkout. None can start before the turn ends.
    pub fn is_alone(&self) -> io::Result<bool> {
        let probe = Locked(open(&self.presence)?);
        is_granted(probe.0.try_lock())
    }

    pub fn enter(self) -> io::Result<Presence> {
        let file = open(&self.presence)?;
        file.try_lock_shared()?;
        Ok(Presence {
            _lock: Locked(file),
        })
    }
}

/// On NFS, a shared lock needs the right to read, and an exclusive one the right to write.
fn open(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

fn is_granted(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
