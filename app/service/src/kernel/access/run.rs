//! Handles on a run, which is as private as all the work that restricts it.

use std::ops::Deref;

use foldback_model::runs::{Run, RunContent, RunStatus, Usage, WakeSource};
use foldback_model::{AgentId, ApiError, ApiResult, CompanyId, RunId, Time};
use sqlx::{PgExecutor, Postgres, QueryBuilder};

use super::{Caller, Member};

pub(crate) struct ReadableRun {
    run: Run,
    member: Member,
}

#[derive(sqlx::FromRow)]
struct Row {
    id: RunId,
    company_id: CompanyId,
    agent_id: AgentId,
    agent_name: String,
    adapter_type: String,
    invocation_source: WakeSource,
    status: RunStatus,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    created_at: Time,
    readable: bool,
    cost_usd: f64,
    #[sqlx(flatten)]
    usage: Usage,
    #[sqlx(flatten)]
    content: RunContent,
}

impl Row {
    /// A run that is not metered must not read as free.
    fn known_cost_usd(&self) -> Option<f64> {
        if self.usage.has_unmetered && self.usage.cost_cents.is_zero() {
            return None;
        }
        Some(self.cost_usd)
    }
}

/// A query on runs `r`. The only way in which a run's row becomes a [`Run`], and so where it is redacted.
pub(crate) struct RunQuery(pub QueryBuilder<Postgres>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RunDetail {
    /// For lists. It leaves out the wake's payload and the run's output.
    Summary,
    Whole,
}

impl RunQuery {
    /// Ends in a `WHERE` clause, for the caller to add to.
    pub fn new(member: &Member, detail: RunDetail) -> Self {
        let mut query = QueryBuilder::new("SELECT ");
        query.push(include_str!("run_columns.sql"));
        if detail == RunDetail::Whole {
            query.push(", context || wake AS context_snapshot, result AS result_json, stdout_excerpt, stderr_excerpt");
        } else {
            query.push(
                ", (context - 'payload') || wake AS context_snapshot,
                 NULL::jsonb AS result_json, NULL AS stdout_excerpt, NULL AS stderr_excerpt",
            );
        }
        query.push(concat!(
            " FROM runs r,
             LATERAL (SELECT jsonb_build_object(
                 'issueId', issue_id, 'taskId', issue_id, 'taskKey', issue_id,
                 'wakeReason', wake_reason, 'wakeSource', invocation_source
             ) AS wake) cause,
             LATERAL (",
            include_str!("run_usage.sql"),
            ") usage,
             LATERAL (SELECT meets_restrictions(",
        ));
        query.push_bind(member.reader());
        // The fence keeps the test to one call for each run, however often a filter names it.
        query.push(", r.id) AS readable OFFSET 0) access WHERE r.company_id = ");
        query.push_bind(member.company_id());
        Self(query)
    }

    pub async fn fetch(mut self, db: impl PgExecutor<'_>) -> ApiResult<Vec<Run>> {
        let rows: Vec<Row> = self.0.build_query_as().fetch_all(db).await?;
        let runs = rows.into_iter().map(|row| Run {
            cost_usd: row.known_cost_usd(),
            id: row.id,
            company_id: row.company_id,
            agent_id: row.agent_id,
            agent_name: row.agent_name,
            adapter_type: row.adapter_type,
            invocation_source: row.invocation_source,
            status: row.status,
            started_at: row.started_at,
            finished_at: row.finished_at,
            created_at: row.created_at,
            updated_at: row.finished_at.or(row.started_at).unwrap_or(row.created_at),
            duration_ms: row
                .finished_at
                .zip(row.started_at)
                .map(|(end, start)| (end - start).num_milliseconds()),
            usage_json: row.usage,
            redacted: !row.readable,
            content: row.readable.then_some(row.content),
        });
        Ok(runs.collect())
    }
}

impl Member {
    /// Redacted if the member cannot read it.
    pub async fn find_run(&self, db: impl PgExecutor<'_>, id: RunId) -> ApiResult<Run> {
        let mut query = RunQuery::new(self, RunDetail::Whole);
        query.0.push(" AND r.id = ").push_bind(id);
        query.fetch(db).await?.pop().ok_or_else(hidden_or_missing)
    }

    pub async fn run(&self, db: impl PgExecutor<'_>, id: RunId) -> ApiResult<ReadableRun> {
        let run = self.find_run(db, id).await?;
        if run.redacted {
            return Err(hidden_or_missing());
        }
        Ok(ReadableRun {
            run,
            member: self.clone(),
        })
    }
}

fn hidden_or_missing() -> ApiError {
    ApiError::not_found("Run")
}

impl Caller {
    pub(crate) async fn run(&self, id: RunId) -> ApiResult<ReadableRun> {
        let company_id = sqlx::query_scalar!("SELECT company_id FROM runs WHERE id = $1", id as _)
            .fetch_optional(self.pool())
            .await?;
        let member = self.member_holding(company_id, "Run")?;
        let run = member.run(self.pool(), id).await?;
        self.note_opened(id);
        Ok(run)
    }
}

impl ReadableRun {
    pub fn member(&self) -> &Member {
        &self.member
    }

    pub fn into_inner(self) -> Run {
        self.run
    }
}

impl Deref for ReadableRun {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.run
    }
}
