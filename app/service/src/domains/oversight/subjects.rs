//! Whom a request may ask about.

use foldback_model::{ApiResult, ErrorCode};
use sqlx::PgExecutor;

use crate::kernel::Member;

/// Passes a person who is or was a member, and an agent that the caller can see.
pub(super) async fn require_known(
    db: impl PgExecutor<'_>,
    member: &Member,
    subject_id: &str,
) -> ApiResult<()> {
    let known = sqlx::query!(
        "SELECT FROM memberships WHERE company_id = $1 AND user_id = $2
         UNION ALL SELECT FROM readable_agents($3) WHERE id::text = $2",
        member.company_id() as _,
        subject_id,
        member.reader() as _,
    )
    .execute(db)
    .await?;
    if known.rows_affected() == 0 {
        return Err(ErrorCode::NotAMember
            .because("subjectId must name a person or an agent of this company"));
    }
    Ok(())
}
