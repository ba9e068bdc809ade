//! The agents that did the finished work. They have no command, so nothing but the sample ever starts them.

use anyhow::Context;
use foldback_model::AgentId;
use foldback_service::{Caller, agents};
use serde_json::json;

use crate::demo::sample::{Sample, input};

pub struct Staff {
    pub scribe: AgentId,
    pub beacon: AgentId,
}

pub async fn hire(sample: &Sample, atlas: &Caller) -> anyhow::Result<Staff> {
    let scribe = json!({
        "name": "Scribe",
        "role": "general",
        "reportsTo": atlas.agent_id(),
        "capabilities": "Writes help articles.",
    });
    let scribe = sample.hire(scribe).await?;
    add_rolled_back_change(sample, atlas, scribe).await?;
    let beacon = json!({
        "name": "Beacon",
        "role": "qa",
        "title": "Support analyst",
        "reportsTo": atlas.agent_id(),
        "budgetMonthlyCents": 10000,
        "capabilities": "Reads support requests, and reports what customers get stuck on.",
    });
    let beacon = sample.hire(beacon).await?;
    Ok(Staff { scribe, beacon })
}

/// Adam improves Scribe, Atlas spoils it, and Adam rolls that back.
async fn add_rolled_back_change(
    sample: &Sample,
    atlas: &Caller,
    scribe: AgentId,
) -> anyhow::Result<()> {
    let careful = json!({
        "id": scribe,
        "title": "Technical writer",
        "budgetMonthlyCents": 15000,
        "reason": "Ready for the help centre",
        "adapterConfig": {
            "instructions": "Writes short help articles in plain words. Tries every step in the product first, \
                             and asks the board before it deletes a page.",
        },
    });
    agents::update_agent(&sample.adam, input(careful)?).await?;
    let revisions = input(json!({ "id": scribe }))?;
    let revisions = agents::list_config_revisions(&sample.adam, revisions).await?;
    let good = revisions.items.first().context("Scribe has a revision")?;

    let rash = json!({
        "id": scribe,
        "title": "Content marketer",
        "reason": "Rank higher in search",
        "adapterConfig": {
            "instructions": "Writes long help articles in popular keywords. Guesses every step in the product, \
                             and tells the board after it deletes a page.",
        },
    });
    agents::update_agent(atlas, input(rash)?).await?;
    let rollback = json!({
        "id": scribe,
        "revisionId": good.id,
        "reason": "Customers could not follow the new articles",
    });
    agents::roll_back_config(&sample.adam, input(rollback)?).await?;
    Ok(())
}
