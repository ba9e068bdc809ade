//! Who reads private work: before a change, now, and in the past. All of it comes from the rows that the predicate
//! tests, and is for those who manage the work.

mod explain;
mod history;
mod orphans;
mod preview;
mod readership;
mod removal;
mod review;
mod review_export;

pub use explain::explain_access;
pub use history::list_access_history;
pub use orphans::{appoint_owner, list_orphans};
pub use preview::{preview_access, preview_project_access};
pub use removal::{remove_access, remove_project_access};
pub use review::{list_access_review, revoke_grants};
pub use review_export::ReviewExport;

use foldback_model::{ApiResult, ErrorCode};
use sqlx::PgExecutor;

use crate::access::Member;

/// A person who is or was a member, or an agent.
async fn require_known(
    db: impl PgExecutor<'_>,
    member: &Member,
    subject_id: &str,
) -> ApiResult<()> {
    let known = sqlx::query!(
        "SELECT FROM memberships WHERE company_id = $1 AND user_id = $3 UNION ALL SELECT FROM readable_agents($1, $2, NULL) WHERE id::text = $3",
        member.company_id(),
        member.user_id(),
        subject_id,
    );
    if known.execute(db).await?.rows_affected() == 0 {
        return Err(ErrorCode::NotAMember
            .because("subjectId must name a person or an agent of this company"));
    }
    Ok(())
}
