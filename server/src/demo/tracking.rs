//! The sample company's labels and goals.

use chrono::{NaiveDate, TimeDelta, Utc};
use foldback_model::{GoalId, LabelId};
use foldback_service::{goals, labels};
use serde_json::{Value, json};

use super::sample::Sample;

pub struct Tracking {
    pub bug: LabelId,
    pub design: LabelId,
    pub docs: LabelId,
    pub legal: LabelId,
    pub revenue: GoalId,
    pub pricing: GoalId,
    pub upkeep: GoalId,
}

pub async fn add(sample: &Sample) -> anyhow::Result<Tracking> {
    let revenue = json!({
        "title": "Grow self-serve revenue",
        "description": "Half of all new customers sign up **without a call**.",
        "level": "company",
        "ownerUserId": sample.olivia.user_id(),
    });
    let revenue = add_goal(sample, revenue).await?;
    let pricing = json!({
        "title": "Make pricing easy to understand",
        "level": "team",
        "parentId": revenue,
        "ownerUserId": sample.maya.user_id(),
    });
    let upkeep = json!({
        "title": "Keep the lights on",
        "level": "team",
        "ownerUserId": sample.adam.user_id(),
    });
    Ok(Tracking {
        bug: add_label(sample, "Bug", "#ef4444").await?,
        design: add_label(sample, "Design", "#a855f7").await?,
        docs: add_label(sample, "Docs", "#3b82f6").await?,
        legal: add_label(sample, "Legal", "#f59e0b").await?,
        revenue,
        pricing: add_goal(sample, pricing).await?,
        upkeep: add_goal(sample, upkeep).await?,
    })
}

/// A negative number gives a day that has passed.
pub fn in_days(days: i64) -> NaiveDate {
    Utc::now().date_naive() + TimeDelta::days(days)
}

async fn add_label(sample: &Sample, name: &str, color: &str) -> anyhow::Result<LabelId> {
    let label = sample.company_input(json!({ "name": name, "color": color }))?;
    Ok(labels::create_label(&sample.adam, label).await?.value.id)
}

async fn add_goal(sample: &Sample, mut fields: Value) -> anyhow::Result<GoalId> {
    fields["status"] = json!("active");
    let goal = sample.company_input(fields)?;
    Ok(goals::create_goal(&sample.olivia, goal).await?.value.id)
}
