//! A task's earlier titles and descriptions, which keep one person's save from erasing another's.

use foldback_model::{ApiResult, DescriptionRevision, ErrorCode, ListOnIssue, RevisionNumber};
use serde_json::json;

use crate::access::{Change, ReadableIssue};
use crate::paging::Window;
use crate::{Caller, Page};

pub(super) fn require_current(
    issue: &ReadableIssue,
    expected: Option<RevisionNumber>,
) -> ApiResult<()> {
    let current = issue.description_revision;
    if expected.is_none_or(|expected| expected.get() == current) {
        return Ok(());
    }
    Err(ErrorCode::StaleRevision
        .because("Someone has changed the title or description since you began; merge your edit into theirs")
        .with_details(json!({ "currentRevision": current })))
}

/// Before they are replaced.
pub(super) async fn keep(change: &mut Change, issue: &ReadableIssue) -> ApiResult<()> {
    sqlx::query!(
        "WITH counted AS (UPDATE issues SET description_revision = description_revision + 1 WHERE id = $2)
         INSERT INTO description_revisions VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        issue.company_id,
        issue.id,
        issue.description_revision,
        issue.title,
        issue.description,
        issue.scopes(),
        change.member.person_id(),
        change.member.agent_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub async fn list_description_revisions(
    caller: &Caller,
    input: ListOnIssue,
) -> ApiResult<Page<DescriptionRevision>> {
    let window = Window::new(input.limit, input.offset, &input.cursor, i32::MAX)?;
    let issue = caller.issue(&input.id).await?;
    // People edit a secret out of a task so that they can publish it or move it. An agent's run needs only the task as
    // it is now, so an agent gets no version that fewer people could read.
    let revisions = sqlx::query_as!(
        DescriptionRevision,
        "SELECT issue_id, revision_number, title, description, replaced_by_user_id, replaced_by_agent_id, replaced_at
         FROM description_revisions WHERE issue_id = $1 AND revision_number < $2 AND (
             cardinality(scopes) = 0
             OR (cardinality($6::uuid[]) > 0 AND scopes @> $6)
             OR ($7::uuid IS NULL AND ($8 OR EXISTS (SELECT FROM admits(scopes, $3, NULL))))
         )
         ORDER BY revision_number DESC LIMIT $4 OFFSET $5",
        issue.id,
        window.after,
        caller.user_id(),
        window.fetch,
        window.offset,
        issue.scopes(),
        caller.agent_id(),
        issue.is_owned_by_user(),
    );
    window
        .bounded_page(revisions.fetch(caller.pool()), |revision| {
            revision.revision_number
        })
        .await
}
