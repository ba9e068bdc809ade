//! Posts the server's own comments, also on tasks that whoever caused them cannot read.
//!
//! That is safe, because it reads only each task's company, and returns only the new comments' ids.

use foldback_model::{ApiResult, CommentId, IssueId};
use serde_json::Value;
use sqlx::PgConnection;

/// One comment on each of these tasks that exists.
pub(crate) async fn insert(
    db: &mut PgConnection,
    issue_ids: &[IssueId],
    body: &str,
    presentation: Value,
) -> ApiResult<Vec<CommentId>> {
    let query = sqlx::query_scalar!(
        "INSERT INTO issue_comments (id, company_id, issue_id, body, author_type, presentation)
         SELECT gen_random_uuid(), company_id, id, $2, 'system', $3 FROM issues WHERE id = ANY ($1) RETURNING id",
        issue_ids as _,
        body,
        presentation,
    );
    Ok(query.fetch_all(db).await?)
}
