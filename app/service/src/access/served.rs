//! Takes note of the private work that a reply gives away, for the callers whose reads have consequences.

use std::collections::BTreeSet;

use foldback_model::{ApiError, ApiResult, PrivacyMode};
use serde_json::{Value, json};
use uuid::Uuid;

use super::Caller;

/// Ids that anyone may see, whatever they name.
const DISCLOSED: [&str; 2] = ["parentId", "projectId"];

impl Caller {
    /// Every operation and every frame passes its reply through here before it is sent. Whatever holds a task's
    /// text also holds its id, or was reached through a handle on it.
    pub async fn served(&self, operation: &str, reply: &(impl serde::Serialize + Sync)) -> ApiResult<()> {
        // The audit log holds every id by design.
        if self.privacy_mode() != PrivacyMode::Shadow || operation == "list_audit_events" {
            return Ok(());
        }
        let mut ids = std::mem::take(&mut *self.opened.lock().map_err(ApiError::internal)?);
        gather_ids(&json!(reply), &mut ids);
        self.record_would_deny(operation, &Vec::from_iter(ids)).await
    }

    pub(super) fn note_opened(&self, id: Uuid) {
        if let Ok(mut opened) = self.opened.lock() {
            opened.insert(id);
        }
    }

    async fn record_would_deny(&self, operation: &str, ids: &[Uuid]) -> ApiResult<()> {
        let denied = sqlx::query!(
            r#"WITH reached (kind, id, scopes) AS (
                   SELECT 'issue', id, scopes FROM issues WHERE id = ANY ($1)
                   UNION ALL SELECT 'project', id, ARRAY[id] FROM projects WHERE id = ANY ($1) AND visibility = 'private'
                   UNION ALL SELECT 'approval', approval_id, scopes FROM approval_needs JOIN issues ON id = issue_id
                       WHERE approval_id = ANY ($1)
               )
               SELECT DISTINCT kind AS "kind!", id AS "id!" FROM reached WHERE NOT EXISTS (SELECT FROM admits(scopes, $2, $3))"#,
            ids,
            self.user_id(),
            self.agent_id(),
        );
        for row in denied.fetch_all(self.pool()).await? {
            let record = json!({
                "decision": "would_deny", "operation": operation, "entityType": row.kind, "entityId": row.id,
                "userId": self.user_id(), "agentId": self.agent_id(),
            });
            tracing::warn!(target: "foldback::privacy", "{record}");
        }
        Ok(())
    }
}

fn gather_ids(value: &Value, ids: &mut BTreeSet<Uuid>) {
    match value {
        Value::String(text) => ids.extend(text.parse::<Uuid>()),
        Value::Array(items) => items.iter().for_each(|item| gather_ids(item, ids)),
        Value::Object(fields) => {
            fields
                .iter()
                .filter(|(name, _)| !DISCLOSED.contains(&name.as_str()))
                .for_each(|(_, item)| gather_ids(item, ids));
        }
        _ => {}
    }
}
