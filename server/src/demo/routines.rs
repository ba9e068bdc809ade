//! The sample company's routines. Their agents have no engine, so a firing costs nothing.

use chrono::{Datelike, Utc};
use foldback_model::AgentId;
use foldback_service::routines::create_routine;
use serde_json::json;

use super::sample::Sample;

pub async fn add(sample: &Sample, atlas: AgentId, scout: AgentId) -> anyhow::Result<()> {
    // Some days off, so that the company stays as described while someone looks around.
    let day = (Utc::now().weekday().num_days_from_sunday() + 4) % 7;
    let report = json!({
        "title": "Write the weekly report",
        "description": "Sum up the last seven days for the board:\n\n- what was finished\n- what is late, and why\n- what needs a decision",
        "assigneeAgentId": atlas,
        "schedule": { "cronExpression": format!("0 9 * * {day}"), "timezone": "Europe/London" },
    });
    create_routine(&sample.adam, sample.company_input(report)?).await?;

    let news = json!({
        "title": "Read the news about Globex",
        "description": "Tell me of anything that bears on the offer price.",
        "assigneeAgentId": scout,
        "visibility": "private",
        "status": "paused",
        "schedule": { "cronExpression": "30 7 * * 1-5", "timezone": "America/New_York" },
    });
    create_routine(&sample.olivia, sample.company_input(news)?).await?;
    Ok(())
}
