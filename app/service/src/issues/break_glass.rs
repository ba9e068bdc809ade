//! An admin's deliberate, recorded read of a task that is not shared with them.

use chrono::Utc;
use foldback_model::{ApiResult, IssueRef, Title};
use serde_json::json;

use crate::Caller;
use crate::access::ReadableIssue;

/// The audit row and the notice are committed before the task is handed over. For a caller who may not do this,
/// every task is as missing as it was.
pub(super) async fn read(
    caller: &Caller,
    reference: &IssueRef,
    reason: Option<&Title>,
) -> ApiResult<ReadableIssue> {
    let (mut change, issue) = caller.break_glass(reference).await?;
    let admin = caller.person()?;
    let time = Utc::now().format("%Y-%m-%d %H:%M UTC");
    let reason = reason.map_or("They gave no reason.".into(), |reason| {
        format!("Their reason: {reason}")
    });
    let body = format!(
        "{} ({}) used break-glass access to read this task at {time}. {reason}",
        admin.name, admin.email
    );
    let notice = super::post_notice(&mut change.tx, issue.id, "Break-glass read", &body).await?;
    change.audit(
        "issue.break_glass_read",
        issue.id,
        json!({ "commentId": notice }),
    );
    change.commit().await?;
    Ok(issue)
}
