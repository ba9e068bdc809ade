//! The record of changes. It holds ids, action names and field names, never text.

mod chain;

pub use chain::{Verdict, extend_chains, get_audit_head, verify_chains};
use foldback_model::{ActorType, ApiResult, AuditEvent, ListAuditEvents, Name};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::access::Need;
use crate::paging::Window;
use crate::{Caller, Page};

pub(crate) struct Entry {
    /// `noun.verb`; the noun is the entity's type.
    action: &'static str,
    entity_id: String,
    details: Value,
}

impl Entry {
    pub fn new(action: &'static str, entity_id: impl ToString, details: Value) -> Self {
        Self {
            action,
            entity_id: entity_id.to_string(),
            details,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Actor<'a> {
    User(&'a str),
    Agent(Uuid, &'a str),
    Plugin(&'a str),
    /// Whoever runs the `foldback` command.
    Operator,
    Server,
}

impl Actor<'_> {
    pub fn actor_type(self) -> ActorType {
        match self {
            Self::User(_) => ActorType::User,
            Self::Agent(..) => ActorType::Agent,
            Self::Plugin(_) => ActorType::Plugin,
            Self::Operator | Self::Server => ActorType::System,
        }
    }
}

pub(crate) async fn record(
    db: &mut PgConnection,
    company_id: Uuid,
    actor: Actor<'_>,
    entries: Vec<Entry>,
) -> ApiResult<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let (actor_id, responsible_user_id) = match actor {
        Actor::User(id) => (id.to_owned(), Some(id)),
        Actor::Agent(id, user_id) => (id.to_string(), Some(user_id)),
        Actor::Plugin(id) => (id.to_owned(), None),
        Actor::Operator => ("operator".to_owned(), None),
        Actor::Server => ("foldback".to_owned(), None),
    };
    let (actions, entity_ids, details): (Vec<_>, Vec<_>, Vec<_>) = entries
        .into_iter()
        .map(|entry| (entry.action.to_owned(), entry.entity_id, entry.details))
        .collect();
    sqlx::query!(
        "WITH recorded AS (
             INSERT INTO audit_events
                 (company_id, actor_type, actor_id, responsible_user_id, action, entity_type, entity_id, details)
             SELECT $1, $2, $3, $4, action, split_part(action, '.', 1), entity_id, details
             FROM unnest($5::text[], $6::text[], $7::jsonb[]) entry (action, entity_id, details)
         )
         SELECT FROM pg_notify('foldback', json_build_object('Commit', json_build_array($1::uuid, now()))::text)",
        company_id,
        actor.actor_type(),
        actor_id,
        responsible_user_id,
        &actions,
        &entity_ids,
        &details,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A password or a key opens every company of its user, so each of them records the change.
pub(crate) async fn record_for_account(
    db: &mut PgConnection,
    actor: Actor<'_>,
    user_id: &str,
    action: &'static str,
    entity_id: &str,
) -> ApiResult<()> {
    let companies = sqlx::query_scalar!(
        r#"SELECT company_id AS "id!" FROM active_memberships WHERE user_id = $1"#,
        user_id
    )
    .fetch_all(&mut *db)
    .await?;
    for company_id in companies {
        record(
            db,
            company_id,
            actor,
            vec![Entry::new(action, entity_id, json!({ "userId": user_id }))],
        )
        .await?;
    }
    Ok(())
}

/// The fields in which two replies differ, with both values, leaving out the times that follow from them.
pub(crate) fn differences(
    before: &impl serde::Serialize,
    after: &impl serde::Serialize,
) -> foldback_model::JsonObject {
    const DERIVED: [&str; 8] = [
        "checkoutRunId",
        "descriptionRevision",
        "executionRunId",
        "updatedAt",
        "startedAt",
        "completedAt",
        "cancelledAt",
        "urlKey",
    ];
    let before = json!(before);
    let after = json!(after);
    let fields = after.as_object().into_iter().flatten();
    fields
        .filter(|(field, value)| before[field] != **value && !DERIVED.contains(&field.as_str()))
        .map(|(field, value)| (field.clone(), json!({ "from": before[field], "to": value })))
        .collect()
}

/// The details of an update: which fields changed, and not to what.
pub(crate) fn field_names(differences: &foldback_model::JsonObject) -> Value {
    json!({ "fields": differences.keys().collect::<Vec<_>>() })
}

pub async fn list_audit_events(
    caller: &Caller,
    input: ListAuditEvents,
) -> ApiResult<Page<AuditEvent>> {
    let member = caller.member(input.company_id, Need::Admin)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, i64::MAX)?;
    let texts = |values: &[Name]| {
        values
            .iter()
            .map(|value| value.to_lowercase())
            .collect::<Vec<_>>()
    };
    let mut query = sqlx::QueryBuilder::new(
        "SELECT id, seq, action, actor_type, actor_id, responsible_user_id, entity_type, entity_id, details, created_at
         FROM audit_events WHERE company_id = ",
    );
    query
        .push_bind(member.company_id())
        .push(" AND seq < ")
        .push_bind(window.after);
    for (column, values) in [
        ("action", &input.action),
        ("entity_id", &input.entity_id),
        ("actor_id", &input.actor_id),
    ] {
        if !values.is_empty() {
            // Ids that came from elsewhere may have capitals; ours are lower case however they are typed.
            let spellings = [texts(values), values.iter().map(Name::to_string).collect()].concat();
            query
                .push(format_args!(" AND {column} = ANY ("))
                .push_bind(spellings)
                .push(")");
        }
    }
    query
        .push(" ORDER BY seq DESC LIMIT ")
        .push_bind(window.fetch)
        .push(" OFFSET ")
        .push_bind(window.offset);
    let events: Vec<AuditEvent> = query.build_query_as().fetch_all(caller.pool()).await?;
    Ok(window.page(events, |event| event.seq))
}
