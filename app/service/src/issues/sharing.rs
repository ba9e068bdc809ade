//! Who reads a private task and why; sharing and revoking. All of it is for the task's managers.

use chrono::Utc;
use foldback_model::{
    AccessGrant, ApiError, ApiResult, ErrorCode, IssuePath, Moment, Patch, PrivacyConstraints,
    RevokeGrant, ShareIssue, Sharing, Subject,
};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::access::reasons::{self, Scope};
use crate::access::unfiltered::Sources;
use crate::access::{Change, Lock, ManagedIssue};
use crate::{Caller, Created, agents};

pub async fn list_access_grants(caller: &Caller, input: IssuePath) -> ApiResult<Vec<AccessGrant>> {
    let issue = caller.issue(&input.id).await?;
    reasons_on(caller.pool(), issue.managed()?, issue.scopes()).await
}

pub async fn get_privacy_constraints(
    caller: &Caller,
    input: IssuePath,
) -> ApiResult<PrivacyConstraints> {
    let issue = caller.issue(&input.id).await?;
    Ok(constraints(
        &Sources::load(caller.pool(), &issue.managed()?.edges()).await?,
    ))
}

pub async fn get_sharing(caller: &Caller, input: IssuePath) -> ApiResult<Sharing> {
    let issue = caller.issue(&input.id).await?;
    let issue = issue.managed()?;
    let edges = issue.edges();
    let private = issue.visibility.is_private();
    let others_inherit = sqlx::query_scalar!(
        r#"SELECT inherits_hidden($1, $2, $3) AS "found!""#,
        issue.scopes(),
        caller.user_id(),
        issue.responsible_user_id,
    )
    .fetch_one(caller.pool())
    .await?;
    let grants = reasons_on(caller.pool(), issue, issue.scopes()).await?;
    let suspended = grants.iter().filter(|grant| grant.suspended);
    let agent_ids = Vec::from_iter(suspended.filter_map(|grant| grant.subject_id.parse().ok()));
    Ok(Sharing {
        visibility: issue.visibility,
        suspensions: agents::last_steering_changes(caller.pool(), &agent_ids).await?,
        grants,
        dormant_grants: if private {
            Vec::new()
        } else {
            reasons_on(caller.pool(), issue, &[issue.id]).await?
        },
        others_inherit,
        sealed: edges.all().iter().any(|edge| edge.sealed),
        handed_off: edges.handoff.source.is_some(),
        constraints: constraints(&Sources::load(caller.pool(), &edges).await?),
    })
}

pub async fn share_issue(caller: &Caller, input: ShareIssue) -> ApiResult<Created<AccessGrant>> {
    let subject = Subject::parse(input.subject_type, &input.subject_id)?;
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let grant = apply_share(&mut change, issue.managed()?, &subject, input.expires_at).await?;
    change.commit().await?;
    Ok(grant)
}

pub(crate) async fn apply_share(
    change: &mut Change,
    issue: ManagedIssue<'_>,
    subject: &Subject,
    end: Patch<Moment>,
) -> ApiResult<Created<AccessGrant>> {
    if !issue.visibility.is_private() {
        return Err(ErrorCode::IssueIsOpen
            .because("Everyone in the company reads this task; make it private first"));
    }
    let past = || ErrorCode::TimeInPast.because("expiresAt must be in the future");
    if end.new_value().is_some_and(|end| end.0 <= Utc::now()) {
        return Err(past());
    }
    reasons::require_active(change, subject, "subjectId").await?;
    let made = reasons::grant_until(change, Scope::Issue(issue.id), subject, end).await?;
    Ok(Created {
        value: own_grant(&mut *change.tx, issue, made.value)
            .await?
            .ok_or_else(past)?,
        fresh: made.fresh,
    })
}

pub async fn revoke_access_grant(caller: &Caller, input: RevokeGrant) -> ApiResult<AccessGrant> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Exclusive).await?;
    let grant = apply_revocation(&mut change, issue.managed()?, input.grant_id).await?;
    change.commit().await?;
    Ok(grant)
}

pub(crate) async fn apply_revocation(
    change: &mut Change,
    issue: ManagedIssue<'_>,
    grant_id: Uuid,
) -> ApiResult<AccessGrant> {
    let mut grant = own_grant(&mut *change.tx, issue, grant_id)
        .await?
        .ok_or_else(|| ApiError::not_found("Grant"))?;
    reasons::require_revocable(grant.source)?;
    grant.revoked_at = reasons::revoke(change, &[grant.id]).await?;
    Ok(grant)
}

fn constraints(sources: &Sources) -> PrivacyConstraints {
    PrivacyConstraints {
        public_blocked_by: sources.publish_blocker(),
        leaves_personal_project: sources.personal_owner.is_some(),
    }
}

async fn own_grant(
    db: impl PgExecutor<'_>,
    issue: ManagedIssue<'_>,
    id: Uuid,
) -> ApiResult<Option<AccessGrant>> {
    let grants = reasons_on(db, issue, &[issue.id]).await?;
    Ok(grants.into_iter().find(|grant| grant.id == id))
}

/// The rows that the predicate itself tests, on those of `scopes` that the manager reads.
pub(crate) async fn reasons_on(
    db: impl PgExecutor<'_>,
    issue: ManagedIssue<'_>,
    scopes: &[Uuid],
) -> ApiResult<Vec<AccessGrant>> {
    let query = sqlx::query_as!(
        AccessGrant,
        r#"SELECT r.id AS "id!", r.issue_id, r.project_id, scope.name AS "scope_name!",
               r.subject_type AS "subject_type!", r.subject_id AS "subject_id!",
               r.subject_name AS "subject_display_name!", r.source AS "source!", r.scope_id <> $3 AS "inherited!",
               r.granted_by_user_id, r.sponsor_user_id, r.suspended AS "suspended!",
               r.created_at AS "created_at!", r.expires_at, r.revoked_at
           FROM readable_scopes($1, $2) scope JOIN named_reasons r ON r.scope_id = scope.id
           ORDER BY r.scope_id <> $3, r.source, r.created_at, r.id"#,
        scopes,
        issue.member().user_id(),
        issue.id,
    );
    Ok(query.fetch_all(db).await?)
}
