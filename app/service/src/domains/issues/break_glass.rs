//! An admin's deliberate, recorded read of a task that is not shared with them.

use chrono::Utc;
use foldback_model::accounts::User;
use foldback_model::{ApiResult, Event, IssueRef, Title};

use super::post_notice;
use crate::kernel::{Caller, ReadableIssue};

/// Commits the audit row and a notice on the task before it returns the task. A caller who may not do this gets the
/// same 404 as for a task that does not exist.
pub(crate) async fn break_glass(
    caller: &Caller,
    reference: &IssueRef,
    reason: Option<&Title>,
) -> ApiResult<ReadableIssue> {
    let (mut change, issue) = caller.break_glass(reference).await?;
    let body = notice_text(caller.person()?, reason);
    let comment_id = post_notice(&mut change.tx, issue.id, "Break-glass read", &body).await?;
    change.emit(Event::BreakGlassRead {
        id: issue.id,
        comment_id,
    });
    change.commit().await?;
    Ok(issue)
}

fn notice_text(admin: &User, reason: Option<&Title>) -> String {
    let User { name, email, .. } = admin;
    let time = Utc::now().format("%Y-%m-%d %H:%M UTC");
    let reason = match reason {
        Some(reason) => format!("Their reason: {reason}"),
        None => "They gave no reason.".to_owned(),
    };
    format!("{name} ({email}) used break-glass access to read this task at {time}. {reason}")
}
