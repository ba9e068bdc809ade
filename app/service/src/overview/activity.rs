//! The audit rows about what the caller reads now, with today's titles joined in.

use foldback_model::{
    Activity, ApiResult, ErrorCode, IssueRef, ListActivity, ListOnIssue, Time, first_chars,
};
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, FromRow, PgPool, Row};
use uuid::Uuid;

use super::MAX_TITLE_CHARS;
use crate::access::{Member, Need};
use crate::paging::{Age, Window};
use crate::{Caller, Page};

/// Other details name grantees, or work that the reader may not read.
const SHOWN_DETAILS: &str =
    "'fields', 'status', 'mode', 'type', 'role', 'revisionNumber', 'approvalId', 'attachmentId',
    'commentId', 'documentId', 'holdId', 'interactionId', 'workProductId'";
/// These tell of hidden work by happening at all, or are for admins.
const UNSHOWN_ACTIONS: &str = "'issue.detached', 'approval.restricted', 'approval.left_to_requester', 'agent.key_created', 'agent.key_revoked', 'agent.trusted'";

/// The rows `e` that a reader is shown, ending in a `WHERE` clause. The arguments are SQL expressions.
fn readable(company: &str, user: &str, agent: &str) -> String {
    let reader = format!("{company}, {user}, {agent}");
    let named = |kind: &str, names: &str| {
        format!(
            "SELECT jsonb_build_object({names}) FROM readable_{kind}s({reader})
             WHERE entity_type = '{kind}' AND id = CASE entity_type WHEN '{kind}' THEN entity_id::uuid END"
        )
    };
    let issue = named(
        "issue",
        "'identifier', identifier, 'issueTitle', title, 'visibility', visibility",
    );
    let project = named("project", "'name', name, 'visibility', visibility");
    let approval = named(
        "approval",
        "'name', left(payload ->> CASE type WHEN 'hire_agent' THEN 'name' ELSE 'title' END, 201),
         'visibility', visibility_of(id)",
    );
    let agent = named("agent", "");
    let card = named("status_card", "'name', title");
    format!(
        "SELECT e.id, e.seq, e.company_id, actor_type, actor_id, CASE actor_type WHEN 'agent' THEN actor_id::uuid END AS agent_id,
             responsible_user_id, action, entity_type, entity_id, created_at,
             (SELECT coalesce(jsonb_object_agg(key, value), '{{}}') FROM jsonb_each(details) WHERE key IN ({SHOWN_DETAILS}))
                 || entity.names AS details
         FROM audit_events e, LATERAL (
             SELECT '{{}}'::jsonb AS names WHERE entity_type IN ('member', 'company')
             UNION ALL {agent} UNION ALL {card} UNION ALL {issue} UNION ALL {project} UNION ALL {approval} OFFSET 0
         ) entity
         WHERE e.company_id = {company} AND action NOT IN ({UNSHOWN_ACTIONS}) AND (
             details ->> 'approvalId' IS NULL
             OR EXISTS (SELECT FROM readable_approvals({reader}) WHERE id = (details ->> 'approvalId')::uuid OFFSET 0)
         )"
    )
}

/// An approval's name comes from its payload, where it may have any length.
fn with_short_name(mut row: Activity) -> Activity {
    if let Some(name) = row.details["name"].as_str() {
        row.details["name"] = first_chars(name, MAX_TITLE_CHARS).into();
    }
    row
}

/// The place in the feed of the row with this time and id.
fn place_of(company: &str, time: &str, id: &str) -> String {
    format!(
        "({time}, (SELECT seq FROM audit_events WHERE company_id = {company} AND created_at = {time} AND id = {id}))"
    )
}

/// The commits that a socket's reader is yet to hear of, after the row that it was last told.
#[derive(Clone, serde::Serialize)]
pub(crate) struct Untold {
    company: Uuid,
    person: String,
    agent: Option<Uuid>,
    commits: Vec<Time>,
    told_time: Time,
    told_id: Uuid,
}

impl Untold {
    pub const MAX_ROWS: usize = 100;

    pub fn new(member: &Member, commits: &[Time], told: Age) -> Self {
        let company = member.company_id();
        let person = member.user_id().into();
        let agent = member.agent_id();
        Self {
            company,
            person,
            agent,
            commits: commits.into(),
            told_time: told.time(),
            told_id: told.id(),
        }
    }
}

/// The next rows for each reader, oldest first.
pub(crate) async fn news(db: PgPool, readers: Vec<Untold>) -> ApiResult<Vec<Vec<Activity>>> {
    let sql = format!(
        "SELECT place, shown.* FROM ROWS FROM (jsonb_to_recordset($1) AS (
             company uuid, person text, agent uuid, commits timestamptz[], told_time timestamptz, told_id uuid
         )) WITH ORDINALITY reader (company, person, agent, commits, told_time, told_id, place),
         LATERAL ({} AND created_at = ANY (commits) AND (created_at, seq) > {} ORDER BY created_at, seq LIMIT {}) shown
         ORDER BY created_at, seq",
        readable("reader.company", "reader.person", "reader.agent"),
        place_of("reader.company", "told_time", "told_id"),
        Untold::MAX_ROWS,
    );
    let mut news = vec![Vec::new(); readers.len()];
    for row in sqlx::query(AssertSqlSafe(sql))
        .bind(Json(readers))
        .fetch_all(&db)
        .await?
    {
        news[row.try_get::<i64, _>("place")? as usize - 1]
            .push(with_short_name(Activity::from_row(&row)?));
    }
    Ok(news)
}

pub async fn list_activity(caller: &Caller, input: ListActivity) -> ApiResult<Page<Activity>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let mut entity_id = input.entity_id.map(|id| id.to_string());
    if let Some(reference) = entity_id
        .as_ref()
        .and_then(|id| id.parse::<IssueRef>().ok())
    {
        entity_id = match caller.issue(&reference).await {
            Err(error) if error.code == ErrorCode::NotFound => Some(reference.to_string()),
            found => Some(found?.id.to_string()),
        };
    }
    let filters = [
        ("actor_id", input.agent_id.map(|id| id.to_string())),
        (
            "entity_type",
            input.entity_type.map(|kind| kind.to_lowercase()),
        ),
        ("entity_id", entity_id),
    ];
    let given = filters
        .iter()
        .zip(8..)
        .filter(|((_, value), _)| value.is_some());
    let sql = format!(
        "{}{} AND (created_at, seq) < {} ORDER BY created_at DESC, seq DESC LIMIT $6 OFFSET $7",
        readable("$1", "$2", "$3"),
        String::from_iter(given.map(|((column, _), number)| format!(" AND {column} = ${number}"))),
        place_of("$1", "$4", "$5"),
    );
    let query = sqlx::query_as(AssertSqlSafe(sql))
        .bind(member.company_id())
        .bind(member.user_id())
        .bind(member.agent_id());
    let query = query
        .bind(window.after.time())
        .bind(window.after.id())
        .bind(window.fetch)
        .bind(window.offset);
    let rows = filters
        .iter()
        .fold(query, |query, (_, value)| query.bind(value))
        .fetch_all(caller.pool())
        .await?;
    let page = window.page(rows, |row: &Activity| Age::new(row.created_at, row.id));
    Ok(page.map(with_short_name))
}

pub async fn list_issue_activity(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Activity>> {
    let ListOnIssue {
        id,
        limit,
        offset,
        cursor,
    } = input;
    let issue = caller.issue(&id).await?;
    let company_id = issue.company_id;
    let entity_id = issue.id.to_string().parse().ok();
    list_activity(
        caller,
        ListActivity {
            company_id,
            entity_id,
            limit,
            offset,
            cursor,
            ..ListActivity::default()
        },
    )
    .await
}
