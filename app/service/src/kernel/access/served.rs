//! Takes note of the work that a reply gives away, for the callers whose reads have consequences.

use foldback_model::companies::PrivacyMode;
use foldback_model::{ApiError, ApiResult, Discloses};
use serde_json::json;
use uuid::Uuid;

use super::{Caller, restrictions};
use crate::kernel::{Lock, Transaction};

impl Caller {
    /// Each row of the operation table, and each socket frame, passes its reply through here before it is sent.
    pub async fn served(&self, operation: &str, reply: &(dyn Discloses + Sync)) -> ApiResult<()> {
        let shadow = self.privacy_mode() == PrivacyMode::Shadow;
        let run = self.live_run_id().zip(self.sole_company());
        if !shadow && run.is_none() {
            return Ok(());
        }
        let mut work = std::mem::take(&mut *self.opened.lock().map_err(ApiError::internal)?);
        reply.disclose(&mut work);
        if work.is_empty() {
            return Ok(());
        }
        let work = Vec::from_iter(work);
        if let Some((run_id, company_id)) = run {
            // What a run is served may end up in its log, so the log's readers must be able to read it too.
            let mut tx = Transaction::locked(self.service(), company_id, Lock::Shared).await?;
            restrictions::add_to_run(&mut tx, run_id, &work).await?;
            tx.commit().await?;
        }
        if shadow {
            self.record_would_deny(operation, &work).await?;
        }
        Ok(())
    }

    /// Whatever the request names counts as served, even where the reply does not repeat its id.
    pub(crate) fn note_opened(&self, id: impl Into<Uuid>) {
        if let Ok(mut opened) = self.opened.lock() {
            opened.insert(id.into());
        }
    }

    async fn record_would_deny(&self, operation: &str, ids: &[Uuid]) -> ApiResult<()> {
        let readers = self.readers(None);
        let denied = sqlx::query_file!("src/kernel/access/would_deny.sql", &readers as _, ids);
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
