//! Keeps `access_reasons` true to the tasks, in the transaction that changes them.
//! An array in a subquery hides its length from the planner, which would otherwise read every task for a long one.

use foldback_model::{AccessSource, ApiResult, ErrorCode, Moment, Patch, Subject, Time};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use super::Change;
use super::sponsors::{self, Among};
use crate::Created;

/// What a grant is held on.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Issue(Uuid),
    Project(Uuid),
}

/// The limits of what an assignment gives.
#[derive(Default)]
pub(crate) struct Terms {
    expires_at: Option<Time>,
    sponsor_user_id: Option<String>,
}

impl Terms {
    /// Those of the longest reason by which the subject reads what has these scopes. None if they have none that counts.
    pub async fn held_by(
        change: &mut Change,
        subject: &Subject,
        scopes: &[Uuid],
    ) -> ApiResult<Option<Self>> {
        let longest = sqlx::query_as!(
            Self,
            "SELECT expires_at, sponsor_user_id FROM live_reasons
             WHERE scope_id = ANY ($1) AND (user_id = $2 OR agent_id = $3) AND NOT suspended
             ORDER BY expires_at DESC NULLS FIRST, created_at, id LIMIT 1",
            scopes,
            subject.user_id(),
            subject.agent_id(),
        );
        Ok(longest.fetch_optional(&mut *change.tx).await?)
    }
}

/// Makes the `owner` and `assignee` reasons of these tasks match their rows. An open task has none.
pub(crate) async fn sync_roles(change: &mut Change, issue_ids: &[Uuid]) -> ApiResult<()> {
    sync_roles_on(change, issue_ids, &Terms::default()).await
}

/// Gives a private task's new assignee their reasons, and brings its other roles up to date.
pub(crate) async fn assign(change: &mut Change, issue_id: Uuid, terms: &Terms) -> ApiResult<()> {
    sync_roles_on(change, &[issue_id], terms).await?;
    grant_to_assignees(change, &[issue_id], terms).await
}

async fn sync_roles_on(change: &mut Change, issue_ids: &[Uuid], terms: &Terms) -> ApiResult<()> {
    sqlx::query!(
        "WITH due AS (
             SELECT i.company_id, i.id AS issue_id, role.* FROM issues i, LATERAL (VALUES
                 ('owner'::access_source, i.responsible_user_id, NULL::uuid, NULL::timestamptz, NULL),
                 ('owner', nullif(creator_of(i), i.responsible_user_id), NULL, NULL, NULL),
                 ('assignee', i.assignee_user_id, i.assignee_agent_id, $3, $4)
             ) role (source, user_id, agent_id, expires_at, sponsor)
             WHERE i.id = ANY ((SELECT $1::uuid[])::uuid[]) AND cardinality(i.scopes) > 0 AND num_nonnulls(role.user_id, role.agent_id) = 1
                 AND is_plugin(role.user_id) IS NOT TRUE
         ), lapsed AS (
             UPDATE access_reasons r SET revoked_at = now(), revoked_by_user_id = $2
             WHERE r.scope_id = ANY ((SELECT $1)::uuid[]) AND r.revoked_at IS NULL AND r.source IN ('owner', 'assignee') AND NOT EXISTS (
                 SELECT FROM due WHERE due.issue_id = r.issue_id AND due.source = r.source
                     AND (due.user_id, due.agent_id) IS NOT DISTINCT FROM (r.user_id, r.agent_id)
             )
         )
         INSERT INTO access_reasons (company_id, issue_id, source, user_id, agent_id, expires_at, adopted_by_user_id, granted_by_user_id)
         SELECT *, $2 FROM due
         WHERE NOT EXISTS (
             SELECT FROM access_reasons WHERE scope_id = due.issue_id AND source = due.source AND revoked_at IS NULL
                 AND (user_id = due.user_id OR agent_id = due.agent_id) OFFSET 0
         )",
        issue_ids,
        change.member.user_id(),
        terms.expires_at,
        terms.sponsor_user_id,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// Leaves an `assignment` grant for the assignee of each of these tasks that is private.
pub(crate) async fn grant_to_assignees(
    change: &mut Change,
    issue_ids: &[Uuid],
    terms: &Terms,
) -> ApiResult<()> {
    if issue_ids.is_empty() {
        return Ok(());
    }
    // An earlier grant that would end sooner makes way.
    sqlx::query!(
        "UPDATE access_reasons r SET revoked_at = least(now(), expires_at), revoked_by_user_id = $3 FROM issues i
         WHERE i.id = ANY ((SELECT $1::uuid[])::uuid[]) AND r.scope_id = i.id AND source = 'assignment' AND revoked_at IS NULL
             AND (user_id = assignee_user_id OR agent_id = assignee_agent_id) AND expires_at < coalesce($2::timestamptz, 'infinity')",
        issue_ids,
        terms.expires_at,
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    let grants = sqlx::query!(
        r#"INSERT INTO access_reasons (company_id, issue_id, source, user_id, agent_id, granted_by_user_id, expires_at, adopted_by_user_id)
           SELECT i.company_id, i.id, 'assignment', i.assignee_user_id, i.assignee_agent_id, $2, $3, $4 FROM issues i
           WHERE i.id = ANY ((SELECT $1::uuid[])::uuid[]) AND cardinality(i.scopes) > 0 AND (
               i.assignee_agent_id IS NOT NULL
               OR (i.company_id, i.assignee_user_id) IN (SELECT company_id, user_id FROM active_memberships)
           ) AND NOT EXISTS (
               SELECT FROM access_reasons WHERE scope_id = i.id AND source = 'assignment' AND revoked_at IS NULL
                   AND (user_id = i.assignee_user_id OR agent_id = i.assignee_agent_id) OFFSET 0
           )
           RETURNING id, scope_id, user_id, agent_id"#,
        issue_ids,
        change.member.user_id(),
        terms.expires_at,
        terms.sponsor_user_id,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let entries = grants.into_iter().map(|grant| {
        let subject = Subject::either(grant.user_id.as_deref(), grant.agent_id);
        (
            grant.scope_id,
            json!(subject.map(|subject| details(grant.id, &subject, AccessSource::Assignment))),
        )
    });
    change.audit_each("issue.access_granted", entries);
    Ok(())
}

/// An agent that makes private work can go on with it.
pub(crate) async fn keep_acting_agent_in(change: &mut Change, issue_id: Uuid) -> ApiResult<()> {
    let Some(agent_id) = change.member.agent_id() else {
        return Ok(());
    };
    let held = sqlx::query!(
        "SELECT FROM issues i JOIN live_reasons r ON r.scope_id = ANY (i.scopes) WHERE i.id = $1 AND r.agent_id = $2 AND NOT r.suspended LIMIT 1",
        issue_id,
        agent_id,
    );
    if held.execute(&mut *change.tx).await?.rows_affected() == 0 {
        grant(change, Scope::Issue(issue_id), &Subject::Agent(agent_id)).await?;
    }
    Ok(())
}

/// Shares a task or adds a project member, unless that grant is live already.
pub(crate) async fn grant(
    change: &mut Change,
    scope: Scope,
    subject: &Subject,
) -> ApiResult<Created<Uuid>> {
    grant_until(change, scope, subject, Patch::Keep).await
}

/// Also sets the grant's end, or moves that of the live one.
pub(crate) async fn grant_until(
    change: &mut Change,
    scope: Scope,
    subject: &Subject,
    end: Patch<Moment>,
) -> ApiResult<Created<Uuid>> {
    if subject.user_id().is_some_and(super::is_plugin) {
        return Err(ErrorCode::Forbidden
            .because("A plugin, and an agent that acts for one, can own nothing"));
    }
    let expires_at = end.new_value().map(|end| end.0);
    let (scope_id, issue_id, project_id, source, action) = match scope {
        Scope::Issue(id) => (
            id,
            Some(id),
            None,
            AccessSource::Explicit,
            "issue.access_granted",
        ),
        Scope::Project(id) => (
            id,
            None,
            Some(id),
            AccessSource::Project,
            "project.access_granted",
        ),
    };
    let held = sqlx::query!(
        r#"SELECT id, expires_at, coalesce(expires_at <= statement_timestamp(), false) AS "expired!"
           FROM access_reasons
           WHERE scope_id = $1 AND source = $2 AND (user_id = $3 OR agent_id = $4) AND revoked_at IS NULL"#,
        scope_id,
        source,
        subject.user_id(),
        subject.agent_id(),
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    match held {
        Some(held) if held.expired => {
            sqlx::query!(
                "UPDATE access_reasons SET revoked_at = expires_at WHERE id = $1",
                held.id
            )
            .execute(&mut *change.tx)
            .await?;
        }
        Some(held) => {
            if !end.is_keep() && held.expires_at != expires_at {
                sqlx::query!(
                    "UPDATE access_reasons SET expires_at = $2 WHERE id = $1",
                    held.id,
                    expires_at
                )
                .execute(&mut *change.tx)
                .await?;
                change.audit(
                    "issue.access_rescheduled",
                    scope_id,
                    details(held.id, subject, source),
                );
            }
            return Ok(Created::earlier(held.id));
        }
        None => {}
    }
    let id = sqlx::query_scalar!(
        "INSERT INTO access_reasons
             (company_id, issue_id, project_id, user_id, agent_id, source, granted_by_user_id, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id",
        change.member.company_id(),
        issue_id,
        project_id,
        subject.user_id(),
        subject.agent_id(),
        source,
        change.member.user_id(),
        expires_at,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.audit(action, scope_id, details(id, subject, source));
    Ok(Created::fresh(id))
}

pub(crate) fn require_revocable(source: AccessSource) -> ApiResult<()> {
    let problem = "Owners and assignees read a task by their role; change the role to end it";
    source
        .is_grant()
        .then_some(())
        .ok_or_else(|| ErrorCode::NotRevocable.because(problem))
}

/// Returns when they ended.
pub(crate) async fn revoke(change: &mut Change, ids: &[Uuid]) -> ApiResult<Option<Time>> {
    let revoked = sqlx::query!(
        "UPDATE access_reasons SET revoked_at = now(), revoked_by_user_id = $2 WHERE id = ANY ($1)
         RETURNING id, scope_id, source, user_id, agent_id, revoked_at",
        ids,
        change.member.user_id(),
    )
    .fetch_all(&mut *change.tx)
    .await?;
    for ended in &revoked {
        if let Some(subject) = Subject::either(ended.user_id.as_deref(), ended.agent_id) {
            change.audit(
                revocation(ended.source),
                ended.scope_id,
                details(ended.id, &subject, ended.source),
            );
        }
    }
    let users = Vec::from_iter(revoked.iter().filter_map(|ended| ended.user_id.clone()));
    sponsors::replace_absent(change, Among::SponsoredBy(&users)).await?;
    Ok(revoked.first().and_then(|ended| ended.revoked_at))
}

/// Ends what others gave a departing member, so that a later invitation does not bring it back.
pub(crate) async fn revoke_all_given_to(change: &mut Change, user_id: &str) -> ApiResult<()> {
    let given = sqlx::query_scalar!(
        "SELECT id FROM access_reasons r
         WHERE r.company_id = $1 AND r.user_id = $2 AND r.revoked_at IS NULL AND r.source NOT IN ('owner', 'assignee')
             AND NOT EXISTS (SELECT FROM projects p WHERE p.id = r.project_id AND p.privacy_owner_user_id = $2)",
        change.member.company_id(),
        user_id,
    );
    let given = given.fetch_all(&mut *change.tx).await?;
    revoke(change, &given).await?;
    sponsors::replace_absent(change, Among::SponsoredBy(&[user_id.into()])).await
}

/// Whether the subject can be given work or access in this company.
pub(crate) async fn is_active(
    db: impl PgExecutor<'_>,
    company_id: Uuid,
    subject: &Subject,
) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM active_memberships WHERE company_id = $1 AND user_id = $2)
               OR EXISTS (SELECT FROM working_agents WHERE company_id = $1 AND id = $3) AS "active!""#,
        company_id,
        subject.user_id(),
        subject.agent_id(),
    );
    Ok(query.fetch_one(db).await?)
}

/// `field` is where the request named the subject.
pub(crate) async fn require_active(
    change: &mut Change,
    subject: &Subject,
    field: &str,
) -> ApiResult<()> {
    require_active_in(&mut *change.tx, change.member.company_id(), subject, field).await
}

pub(crate) async fn require_active_in(
    db: impl PgExecutor<'_>,
    company_id: Uuid,
    subject: &Subject,
    field: &str,
) -> ApiResult<()> {
    let active = is_active(db, company_id, subject).await?;
    let expected = match subject {
        Subject::User(_) => "a member of this company",
        Subject::Agent(_) => "an agent of this company that is approved and not terminated",
    };
    if active {
        Ok(())
    } else {
        Err(ErrorCode::NotAMember.because(format!("{field} must name {expected}")))
    }
}

fn revocation(source: AccessSource) -> &'static str {
    if source == AccessSource::Project {
        "project.access_revoked"
    } else {
        "issue.access_revoked"
    }
}

fn details(grant_id: Uuid, subject: &Subject, source: AccessSource) -> serde_json::Value {
    json!({ "grantId": grant_id, "subjectType": subject.subject_type(), "subjectId": subject.id(), "source": source })
}
