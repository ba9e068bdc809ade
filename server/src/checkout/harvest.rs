//! Brings a checkout's branch into its store, after repairing the checkout if it must.

use foldback_service::runs::WorkingCopy;

use super::fresh;
use super::inside::{Holdings, Purpose};
use super::store::Store;
use super::visit::Visit;
use crate::runner::Launcher;

const REPAIRED: &str = "The checkout's .git was missing or damaged, so Foldback made a new one from the last commit that it had. \
    The files are as they were, and what was left of the old one is beside it.";
const DAMAGED: &str = "The checkout's .git is missing or damaged, so its newest work is not shown. \
    Foldback repairs it once no run is working there.";

pub(super) struct Harvest {
    /// The branch's newest commit, if that is in the store.
    pub tip: Option<String>,
    /// None if the checkout is damaged.
    pub holdings: Option<Holdings>,
    pub notes: Vec<String>,
}

/// Needs the checkout's turn.
pub(super) async fn gather(
    copy: &WorkingCopy,
    launcher: &Launcher,
    store: &Store<'_>,
    purpose: Purpose,
) -> anyhow::Result<Harvest> {
    let visit = Visit::new(copy, launcher);
    let mut notes = Vec::new();
    let mut found = visit.collect(store, purpose).await?;
    if found.is_none() && purpose != Purpose::Look {
        fresh::repair(copy, store).await?;
        notes.push(REPAIRED.to_owned());
        found = visit.collect(store, purpose).await?;
    }
    let Some(found) = found else {
        return Ok(Harvest {
            tip: None,
            holdings: None,
            notes: vec![DAMAGED.into()],
        });
    };
    notes.extend(found.notes);
    let mut tip = found.tip;
    if let Some(commit) = &tip {
        let bundle = found.has_bundle.then(|| visit.bundle());
        if let Some(refusal) = store.take_head(commit, bundle.as_deref()).await? {
            notes.push(refusal);
            tip = None;
        }
    }
    Ok(Harvest {
        tip,
        holdings: Some(found.holdings),
        notes,
    })
}
