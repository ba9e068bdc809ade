//! The audit rows about what the caller reads now, with today's titles joined in.

use foldback_model::{Activity, ApiResult, Direction, ErrorCode, IssueRef, ListActivity, ListOnIssue};
use sqlx::{Postgres, QueryBuilder};

use crate::access::{Member, Need};
use crate::paging::{Age, Window};
use crate::{Caller, Page};

/// Other details name grantees, or work that the reader may not read.
const SHOWN_DETAILS: &str =
    "'fields', 'status', 'mode', 'type', 'role', 'revisionNumber', 'approvalId', 'attachmentId',
    'commentId', 'documentId', 'holdId', 'interactionId', 'workProductId'";
/// These tell of hidden work by happening at all, or are for admins.
const UNSHOWN_ACTIONS: &str =
    "'issue.detached', 'approval.restricted', 'approval.left_to_requester', 'agent.key_created', 'agent.key_revoked'";

/// Ends in a `WHERE` clause on `e`, for the caller to add to.
pub(crate) fn readable(member: &Member) -> QueryBuilder<Postgres> {
    let mut query = QueryBuilder::new(format!(
        "SELECT e.id, e.company_id, actor_type, actor_id, CASE actor_type WHEN 'agent' THEN actor_id::uuid END AS agent_id,
             responsible_user_id, action, entity_type, entity_id, created_at,
             (SELECT coalesce(jsonb_object_agg(key, value), '{{}}') FROM jsonb_each(details) WHERE key IN ({SHOWN_DETAILS}))
                 || entity.names AS details
         FROM audit_events e, LATERAL (
             SELECT '{{}}'::jsonb AS names WHERE entity_type IN ('agent', 'member', 'company')
             UNION ALL SELECT jsonb_build_object('name', (SELECT title FROM status_cards WHERE id = entity_id::uuid))
                 WHERE entity_type = 'status_card'"
    ));
    for (kind, relation, names) in [
        ("issue", "readable_issues", "'identifier', identifier, 'issueTitle', title"),
        ("project", "readable_projects", "'name', name"),
        (
            "approval",
            "readable_approvals",
            "'name', left(payload ->> CASE type WHEN 'hire_agent' THEN 'name' ELSE 'title' END, 200)",
        ),
    ] {
        query.push(format_args!(" UNION ALL SELECT jsonb_build_object({names}) FROM "));
        member.push_relation(&mut query, relation);
        query.push(format_args!(
            " WHERE entity_type = '{kind}' AND id = CASE entity_type WHEN '{kind}' THEN entity_id::uuid END"
        ));
    }
    query.push(" OFFSET 0) entity WHERE e.company_id = ").push_bind(member.company_id());
    query.push(format_args!(
        " AND action NOT IN ({UNSHOWN_ACTIONS}) AND (details ->> 'approvalId' IS NULL OR EXISTS (SELECT FROM "
    ));
    member.push_relation(&mut query, "readable_approvals");
    query.push(" WHERE id = (details ->> 'approvalId')::uuid OFFSET 0))");
    query
}

/// Ends the query with the rows that follow `window.after`.
pub(crate) fn push_window(query: &mut QueryBuilder<Postgres>, member: &Member, window: &Window<Age>, order: Direction) {
    let (beyond, time) = (if order == Direction::Asc { ">" } else { "<" }, window.after.time());
    query.push(format_args!(" AND (created_at, seq) {beyond} (")).push_bind(time);
    query.push(", (SELECT seq FROM audit_events WHERE company_id = ").push_bind(member.company_id());
    query.push(" AND created_at = ").push_bind(time).push(" AND id = ").push_bind(window.after.id());
    query.push(format_args!(")) ORDER BY created_at {order}, seq {order} LIMIT ")).push_bind(window.fetch);
    query.push(" OFFSET ").push_bind(window.offset);
}

pub async fn list_activity(caller: &Caller, input: ListActivity) -> ApiResult<Page<Activity>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, Age::start(Direction::Desc))?;
    let mut entity_id = input.entity_id.map(|id| id.to_string());
    if let Some(reference) = entity_id.as_ref().and_then(|id| id.parse::<IssueRef>().ok()) {
        entity_id = match caller.issue(&reference).await {
            Err(error) if error.code == ErrorCode::NotFound => Some(reference.to_string()),
            found => Some(found?.id.to_string()),
        };
    }
    let mut query = readable(&member);
    for (column, value) in [
        ("actor_id", input.agent_id.map(|id| id.to_string())),
        ("entity_type", input.entity_type.map(|kind| kind.to_lowercase())),
        ("entity_id", entity_id),
    ] {
        if let Some(value) = value {
            query.push(format_args!(" AND {column} = ")).push_bind(value);
        }
    }
    push_window(&mut query, &member, &window, Direction::Desc);
    let rows = query.build_query_as().fetch_all(caller.pool()).await?;
    Ok(window.page(rows, |row: &Activity| Age::new(row.created_at, row.id)))
}

pub async fn list_issue_activity(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Activity>> {
    let ListOnIssue { id, limit, offset, cursor } = input;
    let issue = caller.issue(&id).await?;
    let (company_id, entity_id) = (issue.company_id, issue.id.to_string().parse().ok());
    list_activity(caller, ListActivity { company_id, entity_id, limit, offset, cursor, ..ListActivity::default() })
        .await
}
