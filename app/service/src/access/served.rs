//! Takes note of the private work that a reply gives away, for the callers whose reads have consequences.

use std::collections::BTreeSet;

use foldback_model::{ApiError, ApiResult, PrivacyMode};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Caller, link_run};

/// Ids that anyone may see, whatever they name.
const DISCLOSED: [&str; 7] = [
    "parentId",
    "projectId",
    "checkoutRunId",
    "executionRunId",
    "originRunId",
    "createdByRunId",
    "executionWorkspaceId",
];

impl Caller {
    /// Every operation and every frame passes its reply through here before it is sent. Whatever holds a task's
    /// text also holds its id, or was reached through a handle on it.
    pub async fn served(
        &self,
        operation: &str,
        reply: impl FnOnce() -> ApiResult<Value>,
    ) -> ApiResult<()> {
        let shadow = self.privacy_mode() == PrivacyMode::Shadow;
        // The audit log holds every id by design.
        if !(shadow || self.live_run_id().is_some()) || operation == "list_audit_events" {
            return Ok(());
        }
        let opened = Vec::from_iter(std::mem::take(
            &mut *self.opened.lock().map_err(ApiError::internal)?,
        ));
        let mut ids = BTreeSet::from_iter(opened.iter().copied());
        gather_ids(&reply()?, &mut ids);
        let ids = Vec::from_iter(ids);
        if let Some(run_id) = self.live_run_id() {
            self.link_to_run(run_id, &ids, &opened).await?;
        }
        if shadow {
            self.record_would_deny(operation, &ids).await
        } else {
            Ok(())
        }
    }

    /// What a run is served may end up in its log, so the log's readers must read it too. An id that the run cannot
    /// read came with no text, as in a locked stub, unless access ended after a handle was made on it.
    async fn link_to_run(&self, run_id: Uuid, ids: &[Uuid], opened: &[Uuid]) -> ApiResult<()> {
        let private = sqlx::query_scalar!(
            r#"WITH served (holder, issue_id) AS (
                   SELECT id, id FROM issues WHERE id = ANY ($4) AND visibility = 'private'
                   UNION ALL SELECT approval_id, issue_id FROM approval_needs WHERE approval_id = ANY ($4)
                   UNION ALL SELECT holder_id, issue_id FROM needs WHERE holder_id = ANY ($4) AND holder_id <> $6
               )
               SELECT DISTINCT unnest(tasks) AS "id!" FROM (
                   SELECT array_agg(issue_id) FILTER (WHERE i.visibility = 'private') AS tasks
                   FROM served LEFT JOIN issues i ON i.id = issue_id GROUP BY holder
                   HAVING holder = ANY ($5) OR bool_and(EXISTS (SELECT FROM readable_issues($1, $2, $3) WHERE id = issue_id OFFSET 0))
               ) readable"#,
            self.sole_company(),
            self.user_id(),
            self.agent_id(),
            ids,
            opened,
            run_id,
        );
        let private = private.fetch_all(self.pool()).await?;
        if private.is_empty() {
            Ok(())
        } else {
            link_run(&mut *self.pool().acquire().await?, run_id, &private).await
        }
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
                   UNION ALL SELECT 'run', holder_id, scopes FROM needs JOIN issues ON id = issue_id WHERE holder_id = ANY ($1)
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
