//! Has this binary work on a checkout, in a sandbox that has no network and nothing else of the server's.
//!
//! The two sides share one more folder, the exchange. It holds the order, the report and the bundle.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use foldback_service::branches::BASE_REF;
use foldback_service::repositories::REMOTE_REF;
use foldback_service::runs::WorkingCopy;
use tokio::fs;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::clear_folder;
use super::inside::{
    ARGUMENT, BUNDLE, Collection, Found, Holdings, Job, ORDER, Order, Purpose, REPORT,
};
use super::store::Store;
use crate::runner::Launcher;
use crate::sandbox::Contents;
use crate::supervisor::{Exit, Invocation, Supervisor};

const TIME_LIMIT: Duration = Duration::from_secs(300);
const MAX_COMPLAINT_BYTES: u64 = 32 << 10;

/// Needs the checkout's turn for as long as it lives.
pub(super) struct Visit<'a> {
    copy: &'a WorkingCopy,
    launcher: &'a Launcher,
    exchange: PathBuf,
}

impl<'a> Visit<'a> {
    pub fn new(copy: &'a WorkingCopy, launcher: &'a Launcher) -> Self {
        Self {
            copy,
            launcher,
            exchange: copy.store.with_extension("exchange"),
        }
    }

    pub fn bundle(&self) -> PathBuf {
        self.exchange.join(BUNDLE)
    }

    /// None if the checkout is damaged.
    pub async fn collect(
        &self,
        store: &Store<'_>,
        purpose: Purpose,
    ) -> anyhow::Result<Option<Found>> {
        clear_folder(&self.exchange).await?;
        let copy = self.copy;
        let collection = Collection {
            purpose,
            branch: copy.branch.clone(),
            landmarks: store.landmarks().await?,
            has_history: store.head().await?.is_some(),
            author_name: copy.author_name.clone(),
            author_email: copy.author_email.clone(),
            message: format!("Commit the remaining changes for {}", copy.task_identifier),
        };
        self.carry_out(Job::Collect(collection)).await?;
        let report = fs::read(self.exchange.join(REPORT)).await?;
        Ok(serde_json::from_slice(&report)?)
    }

    /// Gives the checkout the remote's base branch, and the remote's copy of its own.
    pub async fn deliver(&self, store: &Store<'_>, holdings: &Holdings) -> anyhow::Result<()> {
        let shared = &holdings.landmarks;
        clear_folder(&self.exchange).await?;
        let sources = [
            (BASE_REF, store.base().await?, &self.copy.base_branch),
            (REMOTE_REF, store.remote().await?, &self.copy.branch),
        ];
        let mut refs = BTreeMap::new();
        let mut lacking = Vec::new();
        for (source, commit, branch) in sources {
            let Some(commit) = commit else { continue };
            let name = format!("refs/remotes/origin/{branch}");
            if holdings.remote_refs.get(&name) == Some(&commit) {
                continue;
            }
            if store.has_more(&commit, shared).await? {
                lacking.push(source);
            }
            refs.insert(name, commit);
        }
        if refs.is_empty() {
            return Ok(());
        }
        if !lacking.is_empty() {
            store.write_bundle(&self.bundle(), &lacking, shared).await?;
        }
        self.carry_out(Job::Deliver(refs)).await
    }

    async fn carry_out(&self, job: Job) -> anyhow::Result<()> {
        let contents = Contents {
            workspace: Some(&self.copy.folder),
            home: Some(&self.exchange),
            has_git: true,
            is_offline: true,
            ..Contents::default()
        };
        let (command, place) = self.launcher.place(&contents)?;
        let order = Order {
            checkout: place
                .workspace
                .clone()
                .context("The sandbox has no workspace")?,
            job,
        };
        fs::write(self.exchange.join(ORDER), serde_json::to_vec(&order)?).await?;
        let invocation = Invocation {
            program: place.supervisor.to_string_lossy().into(),
            arguments: vec![ARGUMENT.into()],
            variables: BTreeMap::from([("PATH".into(), env::var("PATH").unwrap_or_default())]),
            folder: place.home.clone(),
            files: BTreeMap::new(),
            door: None,
            scratch: None,
        };
        let mut supervisor = Supervisor::start(command, &invocation)?;
        let (_stdout, stderr) = supervisor.take_output();
        let exit = timeout(TIME_LIMIT, supervisor.exit()).await;
        supervisor.close().await;
        match exit {
            Ok(Some(Exit::Code(0))) => return Ok(()),
            Ok(_) => {}
            Err(_) => bail!("Git took too long in the checkout, and was stopped"),
        }
        let mut complaint = Vec::new();
        if let Some(stderr) = stderr {
            let mut start = stderr.take(MAX_COMPLAINT_BYTES);
            let _ = timeout(Duration::from_secs(1), start.read_to_end(&mut complaint)).await;
        }
        let complaint = String::from_utf8_lossy(&complaint);
        bail!(
            "{}",
            complaint
                .lines()
                .next()
                .unwrap_or("The sandbox failed or was killed")
        )
    }
}

impl Drop for Visit<'_> {
    /// At once, because the next run's visit uses the same folder. It holds few files.
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.exchange);
    }
}
