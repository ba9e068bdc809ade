//! The sections of a prompt that say what came before the run: an earlier try, a silent run, or finished subtasks.

use foldback_model::issues::IssueStatus;
use foldback_model::runs::{MAX_RETRIES, WakeReason};
use foldback_model::{ApiResult, Choice, IssueId, RunId};
use sqlx::PgConnection;

use super::section;
use crate::kernel::restrictions;

const MAX_SUBTASKS: usize = 200;

const FOLLOW_UP: &str = "Your last run on this task ended with no comment and no change, and the task is \
    still unfinished. Do the work and set the task's status, or say in a comment what keeps you from it. \
    You are not asked again: after this run, a person is told.";

pub(super) async fn of(db: &mut PgConnection, run_id: RunId) -> ApiResult<String> {
    // The earlier run's message may quote work that this one cannot read, so only its code is told.
    let run = sqlx::query!(
        r#"SELECT wake_reason, attempt, (context ->> 'earlierCommentCount')::bigint AS earlier_comments,
               (SELECT error_code FROM runs WHERE id = r.retry_of_run_id AND started_at IS NOT NULL) AS earlier_error
           FROM runs r WHERE id = $1"#,
        run_id as _,
    )
    .fetch_one(&mut *db)
    .await?;

    let mut text = String::new();
    if let Some(code) = &run.earlier_error {
        text += &earlier_try(code, run.attempt);
    }
    match WakeReason::from_text(&run.wake_reason) {
        WakeReason::IssueFollowUp => text += &section("Follow-up", FOLLOW_UP),
        WakeReason::IssueChildrenCompleted => text += &subtasks(db, run_id).await?,
        _ => {}
    }
    if let Some(count) = run.earlier_comments {
        let note = format!(
            "Only the latest 50 of the comments that woke you are listed. The task's thread has the other {count}."
        );
        text += &section("More new comments", &note);
    }
    Ok(text)
}

fn earlier_try(code: &str, attempt: i32) -> String {
    let mut note = format!(
        "An earlier run for this wake ended before it had finished ({code}). It may have done a part of the work, \
         so look at the task before you repeat anything."
    );
    if attempt > 0 {
        note += &format!(" This is retry {attempt} of {MAX_RETRIES}.");
    }
    section("Earlier run", &note)
}

/// Subtasks that are hidden from some readers of the task are listed only to a run that one of them has woken.
async fn subtasks(db: &mut PgConnection, run_id: RunId) -> ApiResult<String> {
    let mut listed = sqlx::query!(
        r#"SELECT sub.id AS "id!: IssueId", sub.identifier AS "identifier!", sub.title AS "title!",
               sub.status AS "status!: IssueStatus"
           FROM runs r,
               LATERAL (SELECT scopes FROM readable_issues(reader_of(r)) WHERE id = r.issue_id OFFSET 0) task,
               LATERAL (SELECT * FROM readable_issues(reader_of(r)) WHERE parent_id = r.issue_id OFFSET 0) sub
           WHERE r.id = $1 AND (r.context ? 'privateSubtaskId' OR is_read_by_all(task.scopes, sub.scopes))
           ORDER BY sub.issue_number DESC LIMIT $2"#,
        run_id as _,
        MAX_SUBTASKS as i64 + 1,
    )
    .fetch_all(&mut *db)
    .await?;
    let is_cut = listed.len() > MAX_SUBTASKS;
    listed.truncate(MAX_SUBTASKS);
    let served = Vec::from_iter(listed.iter().map(|subtask| subtask.id.uuid()));
    restrictions::add_to_run(db, run_id, &served).await?;

    let mut note = String::from(
        "The last unfinished subtask of this task was closed, deleted or moved away. Read what came of the \
         subtasks, and then finish this task or hand out what remains.\n",
    );
    if is_cut {
        note += &format!("\nThese are the latest {MAX_SUBTASKS}.\n");
    }
    for subtask in listed.iter().rev() {
        let status = subtask.status.as_str();
        note += &format!("\n- {} ({status}): {}", subtask.identifier, subtask.title);
    }
    Ok(section("Subtasks finished", &note))
}
