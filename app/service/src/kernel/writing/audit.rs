//! Turns events into rows of the audit log. A row holds ids, action names and field names, and never text.

use foldback_model::audit::ActorType;
use foldback_model::{Action, AgentId, ApiError, ApiResult, CompanyId, JsonObject, json_value};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::PgConnection;

use super::dispatcher::{Emitted, Logging};

/// Fields that follow from others, and so are no change of their own.
const DERIVED_FIELDS: [&str; 9] = [
    "labels",
    "checkoutRunId",
    "descriptionRevision",
    "executionRunId",
    "updatedAt",
    "startedAt",
    "completedAt",
    "cancelledAt",
    "urlKey",
];

/// Whom the audit log names for an event.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Actor {
    User(String),
    /// An agent, and the user whom it acts for.
    Agent(AgentId, String),
    Plugin(String),
    /// Whoever runs the `foldback` command.
    Operator,
    Server,
}

impl Actor {
    pub fn actor_type(&self) -> ActorType {
        match self {
            Self::User(_) => ActorType::User,
            Self::Agent(..) => ActorType::Agent,
            Self::Plugin(_) => ActorType::Plugin,
            Self::Operator | Self::Server => ActorType::System,
        }
    }

    pub fn id(&self) -> String {
        match self {
            Self::User(id) | Self::Plugin(id) => id.clone(),
            Self::Agent(id, _) => id.to_string(),
            Self::Operator => "operator".into(),
            Self::Server => "foldback".into(),
        }
    }

    fn responsible_user_id(&self) -> Option<&str> {
        match self {
            Self::User(id) | Self::Agent(_, id) => Some(id),
            Self::Plugin(_) | Self::Operator | Self::Server => None,
        }
    }
}

pub(super) struct Row {
    company_id: CompanyId,
    actor: Actor,
    action: Action,
    entity_id: String,
    details: Value,
}

impl Row {
    /// None for an event that gets no row of its own.
    pub fn of(emitted: &Emitted) -> ApiResult<Option<Self>> {
        let Some(action) = emitted.event.action() else {
            return Ok(None);
        };
        let count = match emitted.logging {
            Logging::OwnRow => None,
            Logging::Summary(count) => Some(count),
            Logging::Counted => return Ok(None),
        };
        let Value::Object(mut details) = json_value(&emitted.event)? else {
            return Err(ApiError::internal("a logged event has no fields"));
        };
        let Some(Value::String(entity_id)) = details.remove("id") else {
            return Err(ApiError::internal("a logged event has no `id`"));
        };
        if let Some(count) = count {
            details.insert("issueCount".into(), count.into());
        }
        Ok(Some(Self {
            company_id: emitted.company_id,
            actor: emitted.actor.clone(),
            action,
            entity_id,
            details: details.into(),
        }))
    }

    fn has_same_origin(&self, other: &Self) -> bool {
        self.company_id == other.company_id && self.actor == other.actor
    }
}

/// Also tells every server, at the commit, that the company's sockets have news.
pub(super) async fn write(db: &mut PgConnection, rows: Vec<Row>) -> ApiResult<()> {
    for batch in rows.chunk_by(Row::has_same_origin) {
        let Row {
            company_id, actor, ..
        } = &batch[0];
        let actions = Vec::from_iter(batch.iter().map(|row| row.action.to_string()));
        let entity_ids = Vec::from_iter(batch.iter().map(|row| row.entity_id.clone()));
        let details = Vec::from_iter(batch.iter().map(|row| row.details.clone()));
        sqlx::query!(
            "WITH recorded AS (
                 INSERT INTO audit_events
                     (company_id, actor_type, actor_id, responsible_user_id, action, entity_type, entity_id, details)
                 SELECT $1, $2, $3, $4, action, split_part(action, '.', 1), entity_id, details
                 FROM unnest($5::text[], $6::text[], $7::jsonb[]) entry (action, entity_id, details)
             )
             SELECT FROM pg_notify('foldback', json_build_object('Commit', json_build_array($1::uuid, now()))::text)",
            company_id as _,
            actor.actor_type(),
            actor.id(),
            actor.responsible_user_id(),
            &actions,
            &entity_ids,
            &details,
        )
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

/// The fields in which two replies differ, each with both values.
pub(crate) fn differences(before: &impl Serialize, after: &impl Serialize) -> JsonObject {
    let before = json!(before);
    let after = json!(after);
    let mut differences = JsonObject::new();
    for (field, value) in after.as_object().into_iter().flatten() {
        if before[field] != *value && !DERIVED_FIELDS.contains(&field.as_str()) {
            differences.insert(field.clone(), json!({ "from": before[field], "to": value }));
        }
    }
    differences.sort_keys();
    differences
}

/// For an event about an update: which fields changed, and not to what.
pub(crate) fn field_names(differences: &JsonObject) -> Vec<String> {
    differences.keys().cloned().collect()
}
