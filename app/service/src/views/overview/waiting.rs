//! The queries for what waits for a person. It is worked out on each read, so it cannot outlive access.

use std::collections::BTreeMap;

use foldback_model::issues::{InteractionKind, Visibility};
use foldback_model::overview::{AttentionKind, MAX_BADGE_COUNT};
use foldback_model::{ApiError, ApiResult, IssueId, Time};
use sqlx::PgPool;
use uuid::Uuid;

use crate::kernel::Member;
use crate::kernel::paging::{Age, Window};

/// A checked query on the relation `waiting`, for a member who is a person. Its own parameters start at `$4`.
macro_rules! query_waiting {
    ($member:expr, $select:literal $(, $parameter:expr)* $(,)?) => {
        sqlx::query!(
            "WITH waiting (kind, id, since, issue_id, title, status, interaction_kind) AS (
                 -- An approval or a question waits for anyone who can read it.
                 SELECT 'approval', id, updated_at, NULL::uuid,
                     left(CASE type
                         WHEN 'hire_agent' THEN 'Hire ' || (payload ->> 'name') ELSE payload ->> 'title'
                     END, 201),
                     status::text, NULL::interaction_kind
                 FROM readable_approvals($1) WHERE status = 'pending'
                 UNION ALL
                 SELECT 'issue_thread_interaction', x.id, x.created_at, i.id,
                     coalesce(x.title, left(coalesce(payload ->> 'prompt', payload #>> '{questions,0,prompt}'), 201)),
                     x.status::text, x.kind
                 FROM interactions x JOIN readable_issues($1) i ON i.id = x.issue_id
                 WHERE x.company_id = $2 AND x.status = 'pending' AND i.status NOT IN ('done', 'cancelled')
                 UNION ALL
                 -- A stalled task waits for the people who answer for it.
                 SELECT CASE status WHEN 'blocked' THEN 'blocker_attention' ELSE 'review' END, id, updated_at, id,
                     title, status::text, NULL
                 FROM readable_issues($1)
                 WHERE status IN ('in_review', 'blocked') AND (responsible_user_id = $3 OR assignee_user_id = $3)
                 UNION ALL
                 -- A failed run waits for its user for a week, or until its agent runs again on the same task, or
                 -- on none. The later run counts even if it is hidden, so restrictions are tested last.
                 SELECT 'failed_run', id, finished_at, issue_id,
                     (SELECT name FROM agents WHERE id = agent_id) || ': ' || left(error, 201), status::text, NULL
                 FROM (
                     SELECT latest.* FROM agents a, LATERAL (
                         SELECT * FROM runs WHERE agent_id = a.id AND issue_id IS NULL ORDER BY created_at DESC LIMIT 1
                     ) latest
                     WHERE a.company_id = $2 AND responsible_user_id = $3
                         AND latest.status IN ('failed', 'timed_out', 'interrupted')
                         AND finished_at > now() - interval '7 days'
                     UNION ALL
                     SELECT * FROM runs r
                     WHERE company_id = $2 AND issue_id IS NOT NULL AND responsible_user_id = $3
                         AND status IN ('failed', 'timed_out', 'interrupted')
                         AND finished_at > now() - interval '7 days'
                         AND NOT EXISTS (
                             SELECT FROM runs
                             WHERE issue_id = r.issue_id AND created_at > r.created_at AND agent_id = r.agent_id
                             OFFSET 0
                         )
                     OFFSET 0
                 ) failure WHERE meets_restrictions($1, id)
                 UNION ALL
                 SELECT 'agent_error_alert', id, updated_at, NULL, name, status::text, NULL
                 FROM agents WHERE company_id = $2 AND status = 'error'
                 UNION ALL
                 -- An agent that someone else changed waits for each person whose grants to it are suspended.
                 SELECT 'agent_changed', a.id, t.suspended_at, NULL, name, status::text, NULL
                 FROM agent_trust t JOIN agents a ON a.id = t.agent_id
                 WHERE user_id = $3 AND t.suspended_at IS NOT NULL AND company_id = $2
                     AND EXISTS (SELECT FROM suspended_reasons WHERE agent_id = a.id AND sponsor_user_id = $3)
             ) " + $select,
            $member.reader() as _,
            $member.company_id() as _,
            $member.user_id(),
            $($parameter,)*
        )
    };
}

pub(super) struct Waiting {
    pub kind: AttentionKind,
    /// Of an approval, an interaction, a task, a run or an agent.
    pub id: Uuid,
    pub since: Time,
    pub issue_id: Option<IssueId>,
    pub title: Option<String>,
    pub status: String,
    pub interaction_kind: Option<InteractionKind>,
    pub approval_visibility: Option<Visibility>,
}

/// For the badge that every page has. It stops counting early, so that a long inbox slows no other page.
pub(super) async fn count_for_badge(db: &PgPool, member: &Member) -> ApiResult<i64> {
    let query = query_waiting!(
        member,
        r#"SELECT count(*) AS "count!" FROM (SELECT FROM waiting LIMIT $4) counted"#,
        MAX_BADGE_COUNT,
    );
    Ok(query.fetch_one(db).await?.count)
}

pub(super) async fn count_by_kind(
    db: &PgPool,
    member: &Member,
) -> ApiResult<BTreeMap<String, i64>> {
    let query = query_waiting!(
        member,
        r#"SELECT kind AS "kind!", count(*) AS "count!" FROM waiting GROUP BY 1"#
    );
    let rows = query.fetch_all(db).await?;
    Ok(rows.into_iter().map(|row| (row.kind, row.count)).collect())
}

/// Newest first.
pub(super) async fn load(
    db: &PgPool,
    member: &Member,
    window: &Window<Age>,
) -> ApiResult<Vec<Waiting>> {
    let query = query_waiting!(
        member,
        r#"SELECT kind AS "kind!", id AS "id!", since AS "since!", issue_id AS "issue_id?: IssueId", title,
               status AS "status!", interaction_kind,
               CASE kind WHEN 'approval' THEN visibility_of(id) END AS approval_visibility
           FROM (
               SELECT * FROM waiting WHERE (since, id) < ($4, $5) ORDER BY since DESC, id DESC LIMIT $6 OFFSET $7
           ) page
           ORDER BY since DESC, id DESC"#,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    let mut waiting = Vec::new();
    for row in query.fetch_all(db).await? {
        waiting.push(Waiting {
            kind: row.kind.parse().map_err(ApiError::internal)?,
            id: row.id,
            since: row.since,
            issue_id: row.issue_id,
            title: row.title,
            status: row.status,
            interaction_kind: row.interaction_kind,
            approval_visibility: row.approval_visibility,
        });
    }
    Ok(waiting)
}
