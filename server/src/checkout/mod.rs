//! A run's checkout: making it ready before the agent starts, and collecting its branch afterwards.
//!
//! ```text
//! remote → mirror → store ⇄ (bundles) ⇄ checkout
//!                     ↳ the diff, and pushes
//! ```
//!
//! A checkout's hooks, settings, alternates and links are its agent's. So the server's git touches one only while it is
//! new (`fresh`). After that, git goes there only on a `visit`: in a sandbox without a network, and with a git
//! directory of our own (`inside`).

mod fresh;
mod harvest;
mod inside;
mod locks;
mod store;
mod visit;

use std::io::{self, ErrorKind};
use std::path::Path;

use foldback_model::runs::RunEventKind;
use foldback_service::Service;
use foldback_service::branches::{self, Collected};
use foldback_service::repositories::{self, Mirror};
use foldback_service::runs::{Claimed, WorkingCopy};
use inside::Purpose;
pub use inside::{ARGUMENT, carry_out_order};
use locks::{Presence, Turn};
use serde_json::json;
use store::Store;
use visit::Visit;

use crate::runner::Launcher;

pub struct Checkout<'a> {
    run: &'a Claimed,
    copy: &'a WorkingCopy,
    service: &'a Service,
    launcher: &'a Launcher,
    store: Store<'a>,
    /// Held while the agent works.
    presence: Option<Presence>,
    tip_at_start: Option<String>,
}

impl<'a> Checkout<'a> {
    /// None for a run that has no checkout.
    pub fn of(run: &'a Claimed, service: &'a Service, launcher: &'a Launcher) -> Option<Self> {
        let copy = run.working_copy.as_ref()?;
        Some(Self {
            run,
            copy,
            service,
            launcher,
            store: Store::new(&copy.store),
            presence: None,
            tip_at_start: None,
        })
    }

    /// The error is a sentence for the run. It is safe to cancel.
    pub async fn prepare(&mut self) -> Result<(), String> {
        let outcome = match repositories::update_mirror(self.service, self.copy.repository_id).await
        {
            Ok(mirror) => {
                let ready = Box::pin(self.make_ready(&mirror)).await;
                ready.map_err(|error| format!("The checkout could not be made ready. {error}"))
            }
            Err(error) => Err(error.error),
        };
        let log = outcome.as_deref().map_err(String::as_str);
        let _ = self.run.note_checkout(self.copy, log).await;
        outcome.map(drop)
    }

    /// Returns what to log.
    async fn make_ready(&mut self, mirror: &Mirror) -> anyhow::Result<String> {
        let turn = Turn::wait_for(&self.copy.store).await?;
        self.store.open().await?;
        self.store.take_base(mirror).await?;
        let mut news = Vec::new();
        if let Some(warning) = &mirror.warning {
            self.warn(warning).await;
            news.push(warning.clone());
        }
        let others = self.fetch_others_commits().await?;

        let is_alone = turn.is_alone()?;
        let verb = if is_alone && fresh::is_empty(&self.copy.folder).await? {
            fresh::check_out(self.copy, &self.store).await?;
            "Checked out"
        } else {
            "Updated"
        };
        // This also picks up what a run left when its server died.
        let purpose = if is_alone {
            Purpose::Tidy
        } else {
            Purpose::Look
        };
        let harvest = harvest::gather(self.copy, self.launcher, &self.store, purpose).await?;
        if let Some(holdings) = &harvest.holdings {
            let visit = Visit::new(self.copy, self.launcher);
            visit.deliver(&self.store, holdings).await?;
        }
        self.tip_at_start = self.store.head().await?;
        news.extend(self.what_is_new(others.as_deref()).await?);
        news.extend(self.save(harvest.tip, harvest.notes, false).await?);

        let _ = self.copy.news.set(news);
        self.presence = Some(turn.enter()?);
        Ok(format!(
            "{verb} {}, from {}",
            self.copy.branch, self.copy.base_branch
        ))
    }

    /// The branch's newest commit at the remote, if Foldback did not push that one.
    async fn fetch_others_commits(&self) -> anyhow::Result<Option<String>> {
        let copy = self.copy;
        let Some(push) = branches::last_push(self.service, copy.workspace_id).await? else {
            return Ok(None);
        };
        let fetching = repositories::fetch_pushed_branch(
            self.service,
            copy.repository_id,
            &copy.store,
            &copy.branch,
        );
        match fetching.await {
            Ok(commit) if commit == push.commit => Ok(None),
            Ok(commit) => Ok(commit),
            Err(error) => {
                self.warn(&format!(
                    "The branch could not be fetched from the remote. {error}"
                ))
                .await;
                Ok(None)
            }
        }
    }

    async fn what_is_new(&self, others: Option<&str>) -> anyhow::Result<Vec<String>> {
        let tip = self.tip_at_start.as_slice();
        let mut news = Vec::new();
        if let Some(base) = self.store.base().await?
            && self.store.has_more(&base, tip).await?
        {
            let name = &self.copy.base_branch;
            news.push(format!("`origin/{name}` has commits that your branch lacks. Merge it if your work needs them."));
        }
        if let Some(others) = others
            && self.store.has_more(others, tip).await?
        {
            let name = &self.copy.branch;
            news.push(format!(
                "Someone else has added commits to your branch at the remote. Run `git merge origin/{name}` first, \
                 and do not rebase them, or the branch cannot be pushed."
            ));
        }
        Ok(news)
    }

    /// Call it once the agent is gone. It is safe to cancel.
    pub async fn collect(&mut self, has_succeeded: bool) {
        // Before the turn, so that of two runs which end together the second finds itself alone.
        self.presence = None;
        if let Err(error) = Box::pin(self.bring_in(has_succeeded)).await {
            self.give_up(&error.to_string()).await;
        }
    }

    async fn bring_in(&self, has_succeeded: bool) -> anyhow::Result<()> {
        let turn = Turn::wait_for(&self.copy.store).await?;
        let purpose = match (turn.is_alone()?, has_succeeded) {
            (true, true) => Purpose::Finish,
            (true, false) => Purpose::Tidy,
            (false, _) => Purpose::Look,
        };
        let harvest = harvest::gather(self.copy, self.launcher, &self.store, purpose).await?;
        let has_moved = harvest.tip.is_some() && harvest.tip != self.tip_at_start;
        for note in self.save(harvest.tip, harvest.notes, has_moved).await? {
            self.warn(&note).await;
        }
        Ok(())
    }

    /// Tells the branch's readers that it is out of date.
    pub async fn give_up(&self, why: &str) {
        let note = format!(
            "The last run's work is not shown yet. It is in the checkout, and the next run collects it. {why}"
        );
        self.warn(&note).await;
        let _ = self.save(None, vec![note], false).await;
    }

    async fn save(
        &self,
        tip: Option<String>,
        notes: Vec<String>,
        is_runs_work: bool,
    ) -> anyhow::Result<Vec<String>> {
        let collected = Collected {
            tip,
            notes,
            is_runs_work,
        };
        Ok(Box::pin(branches::save_branch(self.run, self.copy, collected)).await?)
    }

    async fn warn(&self, warning: &str) {
        let _ = self
            .run
            .note(RunEventKind::Warning, warning, json!({}))
            .await;
    }
}

/// Leaves an empty folder there, whatever a crash left.
async fn clear_folder(folder: &Path) -> io::Result<()> {
    match tokio::fs::remove_dir_all(folder).await {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => tokio::fs::create_dir_all(folder).await,
    }
}
