//! Lists a company's audit log, for its admins.
//!
//! The log has the id of every task. Only a task that the admin can read is also named, or found, by its identifier.

use std::collections::HashMap;

use foldback_model::audit::{AuditEvent, ListAuditEvents};
use foldback_model::{ApiResult, IssueId, Name};
use sqlx::{PgPool, Postgres, QueryBuilder};

use crate::kernel::paging::Window;
use crate::kernel::{Caller, Member, Page, Permission};

pub async fn list_audit_events(
    caller: &Caller,
    input: ListAuditEvents,
) -> ApiResult<Page<AuditEvent>> {
    let member = caller.member(input.company_id, Permission::Admin)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, i64::MAX)?;
    let mut entity_ids = spellings(&input.entity_id);
    entity_ids.extend(tasks_identified_by(caller.pool(), &member, &input.entity_id).await?);

    let mut query = QueryBuilder::new(
        "SELECT id, seq, action, actor_type, actor_id, responsible_user_id, entity_type, entity_id, details, created_at,
             NULL::text AS issue_identifier
         FROM audit_events",
    );
    query
        .push(" WHERE company_id = ")
        .push_bind(member.company_id());
    query.push(" AND seq < ").push_bind(window.after);
    push_filter(&mut query, "action", spellings(&input.action));
    push_filter(&mut query, "entity_id", entity_ids);
    push_filter(&mut query, "actor_id", spellings(&input.actor_id));
    query
        .push(" ORDER BY seq DESC LIMIT ")
        .push_bind(window.fetch);
    query.push(" OFFSET ").push_bind(window.offset);

    let mut events: Vec<AuditEvent> = query.build_query_as().fetch_all(caller.pool()).await?;
    add_identifiers(caller.pool(), &member, &mut events).await?;
    Ok(window.page(events, |event| event.seq))
}

/// Our own ids are stored in lower case, however they are typed. Imported ones may have capitals.
fn spellings(values: &[Name]) -> Vec<String> {
    let mut spellings = Vec::new();
    for value in values {
        spellings.push(value.to_lowercase());
        spellings.push(value.to_string());
    }
    spellings
}

/// Requires the column to hold one of the values, if any are given.
fn push_filter(query: &mut QueryBuilder<Postgres>, column: &'static str, values: Vec<String>) {
    if values.is_empty() {
        return;
    }
    query.push(format_args!(" AND {column} = ANY ("));
    query.push_bind(values).push(")");
}

/// The ids of the readable tasks that have one of these identifiers.
async fn tasks_identified_by(
    db: &PgPool,
    member: &Member,
    names: &[Name],
) -> ApiResult<Vec<String>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let identifiers: Vec<_> = names.iter().map(|name| name.to_uppercase()).collect();
    let ids = sqlx::query_scalar!(
        r#"SELECT id::text AS "id!" FROM readable_issues($1) WHERE identifier = ANY ($2)"#,
        member.reader() as _,
        &identifiers,
    )
    .fetch_all(db)
    .await?;
    Ok(ids)
}

async fn add_identifiers(db: &PgPool, member: &Member, events: &mut [AuditEvent]) -> ApiResult<()> {
    let ids: Vec<IssueId> = events
        .iter()
        .filter(|event| event.entity_type == "issue")
        .filter_map(|event| event.entity_id.parse().ok())
        .collect();
    let tasks = sqlx::query!(
        r#"SELECT id::text AS "id!", identifier AS "identifier!" FROM readable_issues($1) WHERE id = ANY ($2)"#,
        member.reader() as _,
        &ids as _,
    )
    .fetch_all(db)
    .await?;
    let identifiers: HashMap<_, _> = tasks
        .into_iter()
        .map(|task| (task.id, task.identifier))
        .collect();
    for event in events {
        event.issue_identifier = identifiers.get(&event.entity_id).cloned();
    }
    Ok(())
}
