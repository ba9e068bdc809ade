//! Lists a company's audit log, for its admins.

use foldback_model::audit::{AuditEvent, ListAuditEvents};
use foldback_model::{ApiResult, Name};
use sqlx::{Postgres, QueryBuilder};

use crate::kernel::paging::Window;
use crate::kernel::{Caller, Page, Permission};

pub async fn list_audit_events(
    caller: &Caller,
    input: ListAuditEvents,
) -> ApiResult<Page<AuditEvent>> {
    let member = caller.member(input.company_id, Permission::Admin)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, i64::MAX)?;

    let mut query = QueryBuilder::new(
        "SELECT id, seq, action, actor_type, actor_id, responsible_user_id, entity_type, entity_id, details, created_at
         FROM audit_events",
    );
    query
        .push(" WHERE company_id = ")
        .push_bind(member.company_id());
    query.push(" AND seq < ").push_bind(window.after);
    push_filter(&mut query, "action", &input.action);
    push_filter(&mut query, "entity_id", &input.entity_id);
    push_filter(&mut query, "actor_id", &input.actor_id);
    query
        .push(" ORDER BY seq DESC LIMIT ")
        .push_bind(window.fetch);
    query.push(" OFFSET ").push_bind(window.offset);

    let events: Vec<AuditEvent> = query.build_query_as().fetch_all(caller.pool()).await?;
    Ok(window.page(events, |event| event.seq))
}

/// Requires the column to hold one of the values, if any are given.
fn push_filter(query: &mut QueryBuilder<Postgres>, column: &'static str, values: &[Name]) {
    if values.is_empty() {
        return;
    }
    // Our own ids are stored in lower case, however they are typed. Imported ones may have capitals.
    let mut spellings = Vec::new();
    for value in values {
        spellings.push(value.to_lowercase());
        spellings.push(value.to_string());
    }
    query.push(format_args!(" AND {column} = ANY ("));
    query.push_bind(spellings).push(")");
}
