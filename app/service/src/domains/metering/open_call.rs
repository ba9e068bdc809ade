//! A model call that is under way, and how it becomes a cost event.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::connections::ModelPrice;
use foldback_model::{AgentId, ApiResult, CompanyId, IssueId, RunId};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::Tokens;
use crate::domains::costs::{self, ModelCall};
use crate::domains::runs::queue::{Claimed, LEASE};
use crate::kernel::{BusyCompanies, Lock, Service, Transaction};

/// Longer than a lease, so that a server that has lost its database has given the call up by then.
const ABANDONED_AFTER: Duration = LEASE.saturating_mul(2);

/// It must end with [`Self::record`] or [`Self::release`].
pub struct OpenCall {
    id: Uuid,
    run: Arc<Claimed>,
    price: Option<ModelPrice>,
}

impl OpenCall {
    pub(super) fn new(id: Uuid, run: Arc<Claimed>, price: Option<ModelPrice>) -> Self {
        Self { id, run, price }
    }

    /// Stores what the call has used so far. Returns false once it must stop, because its run has ended.
    pub async fn renew(&self, used: Tokens) -> ApiResult<bool> {
        let service = &self.run.service;
        service.step(self.store(&service.pool, used)).await
    }

    /// Records the call once, however often it is tried. `known_model` is a name that the provider has vouched for.
    pub async fn record(&self, used: Tokens, known_model: Option<&str>) -> ApiResult<()> {
        let service = &self.run.service;
        let recording = async {
            let mut tx = Transaction::locked(service, self.run.company_id, Lock::Shared).await?;
            self.store(&mut *tx, used).await?;
            record_as_stored(tx, self.id, known_model).await
        };
        let recorded = service.step(recording).await;
        if recorded.is_err() {
            // This needs no lock, and keeps the figures in case the call ends up abandoned.
            self.renew(used).await?;
        }
        recorded
    }

    async fn store(&self, db: impl PgExecutor<'_>, used: Tokens) -> ApiResult<bool> {
        let update = sqlx::query_scalar!(
            r#"UPDATE model_calls
               SET cost_cents = $2, input_tokens = $3, cached_input_tokens = $4, output_tokens = $5,
                   renewed_at = clock_timestamp()
               WHERE id = $1 RETURNING may_call_model(run_id) AS "live!""#,
            self.id,
            self.price.as_ref().map(|price| used.cents(price)),
            used.fresh_input(),
            i64::from(used.cache_read),
            i64::from(used.output),
        );
        Ok(update.fetch_optional(db).await? == Some(true))
    }

    /// For a call that cost nothing, because the provider refused it or never got it.
    pub async fn release(&self) -> ApiResult<()> {
        let service = &self.run.service;
        let deletion = sqlx::query!("DELETE FROM model_calls WHERE id = $1", self.id);
        let deleting = async { Ok(deletion.execute(&service.pool).await?) };
        service.step(deleting).await?;
        Ok(())
    }
}

/// Records the calls of servers that have stopped, from what those last stored. That frees their reservations.
pub async fn record_abandoned_calls(service: &Service) -> ApiResult<()> {
    let abandoned = sqlx::query!(
        r#"SELECT id, company_id AS "company_id: CompanyId" FROM model_calls
           WHERE renewed_at < now() - make_interval(secs => $1)"#,
        ABANDONED_AFTER.as_secs_f64(),
    );
    let mut busy = BusyCompanies::default();
    for call in abandoned.fetch_all(&service.pool).await? {
        let recording = async {
            let tx = Transaction::for_job(service, call.company_id, Lock::Shared).await?;
            record_as_stored(tx, call.id, None).await
        };
        busy.attempt(call.company_id, recording).await?;
    }
    Ok(())
}

/// The reservation and the cost change places in one commit, so that an admission always sees one of them.
async fn record_as_stored(
    mut tx: Transaction,
    id: Uuid,
    known_model: Option<&str>,
) -> ApiResult<()> {
    let deletion = sqlx::query!(
        r#"DELETE FROM model_calls WHERE id = $1
           RETURNING company_id AS "company_id: CompanyId", agent_id AS "agent_id: AgentId",
               run_id AS "run_id: RunId", issue_id AS "issue_id: IssueId", provider, model,
               cost_cents, input_tokens, cached_input_tokens, output_tokens"#,
        id,
    );
    let Some(stored) = deletion.fetch_optional(&mut *tx).await? else {
        return tx.discard().await;
    };
    // A model with a price keeps the name that its price has.
    let model = match (stored.cost_cents, known_model) {
        (None, Some(known)) => known,
        _ => stored.model.as_str(),
    };
    let call = ModelCall {
        company_id: stored.company_id,
        agent_id: stored.agent_id,
        run_id: stored.run_id,
        issue_id: stored.issue_id,
        provider: &stored.provider,
        model,
        cost_cents: stored.cost_cents,
        input_tokens: stored.input_tokens,
        cached_input_tokens: stored.cached_input_tokens,
        output_tokens: stored.output_tokens,
    };
    costs::record_model_call(&mut tx, call).await?;
    tx.commit().await
}
