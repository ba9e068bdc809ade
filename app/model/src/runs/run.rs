//! An agent at work: one start of its adapter, for one person.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::issues::{IssueEdge, IssueStatus};
use crate::{
    AgentId, CompanyId, ConnectionId, Cursor, IdempotencyKey, IssueId, IssueRef, JsonObject,
    KeyRef, Limit, Money, Name, Note, Offset, RunId, Time, WorkspaceId,
};

/// How often a wake is tried again after its run has failed or was interrupted.
pub const MAX_RETRIES: i32 = 3;

choice! {
    RunStatus in "run_status" {
        Queued = "queued" "Queued",
        Running = "running" "Running",
        Succeeded = "succeeded" "Succeeded",
        Interrupted = "interrupted" "Interrupted",
        Failed = "failed" "Failed",
        Cancelled = "cancelled" "Cancelled",
        TimedOut = "timed_out" "Timed out",
    }
}

impl RunStatus {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

choice! {
    WakeSource in "wake_source" {
        Timer = "timer" "Timer",
        Assignment = "assignment" "Assignment",
        OnDemand = "on_demand" "By hand",
        Automation = "automation" "Event",
    }
}

choice! {
    /// Why a queued run has not started.
    RunWait in "run_wait" {
        AgentBudget = "agent_budget" "Waits because its agent has reached its budget",
        AgentPaused = "agent_paused" "Waits until its agent is resumed",
        CompanyBudget = "company_budget" "Waits because the company has reached its budget",
        RunLimit = "run_limit" "Waits because its agent has as many runs as it may have at once",
        EarlierRun = "earlier_run" "Waits for its agent's earlier run to end",
        Workspace = "workspace" "Waits for another run to leave its workspace",
        IssuePaused = "issue_paused" "Waits until its task is resumed",
        AgentChanged = "agent_changed" "Waits until a change to its agent is confirmed",
        Retry = "retry" "Waits a little before it tries again",
        RateLimit = "rate_limit" "Waits because its agent was told to slow down",
        Server = "server" "Waits for a server to have room for it",
    }
}

choice! {
    /// What a run may read, write and connect to.
    Reach in "run_reach" {
        Uncontained = "uncontained" "Not contained",
        OpenWork = "open_work" "Contained, on open work",
        PrivateWork = "private_work" "Contained in its private task",
    }
}

/// Why a run did not succeed. An imported run's `errorCode` may be none of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RunErrorCode {
    AccessLost,
    AdapterFailed,
    AgentChanged,
    AgentStopped,
    Cancelled,
    IssueClosed,
    IssueDeleted,
    IssueHeld,
    IssueNotReadable,
    /// The engine did not get Foldback's tools.
    McpFailed,
    ModelKeyRefused,
    /// A budget applies, and the model has no price.
    ModelNotPriced,
    ModelUnreachable,
    /// Its model's provider, or an `http` agent, answered that it has too much to do.
    RateLimited,
    /// Its task turned private or open, which changes what a contained run may reach.
    ReachChanged,
    ResponsibleUserLeft,
    /// Its server stopped renewing its lease.
    ServerLost,
    /// Its server was shut down.
    ServerStopped,
    Timeout,
    WakeLimit,
    WakeObsolete,
}

/// All that is shown of a run that you cannot read, and `content` of one that you can.
#[apply(Output!)]
pub struct Run {
    pub id: RunId,
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub agent_name: String,
    pub adapter_type: String,
    pub invocation_source: WakeSource,
    pub status: RunStatus,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
    pub duration_ms: Option<i64>,
    /// Null if its calls are not metered. If only some are, it is what those cost.
    pub cost_usd: Option<f64>,
    pub usage_json: Usage,
    pub redacted: bool,
    #[serde(flatten)]
    pub content: Option<RunContent>,
}

#[apply(Output!)]
#[derive(Default)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Usage {
    /// What the metered calls cost. It may have a fraction.
    pub cost_cents: Money,
    /// True if there were calls whose cost is not known: by a subscription, to a model with no price, or by an engine
    /// with no model connection.
    pub has_unmetered: bool,
    pub input_tokens: i64,
    pub cached_input_tokens: i64,
    pub output_tokens: i64,
}

impl Usage {
    /// Without the cached ones, which an engine reads again on every call.
    pub fn tokens(&self) -> i64 {
        self.input_tokens + self.output_tokens
    }
}

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct RunContent {
    /// The same as `id`.
    pub run_id: RunId,
    /// Whom the agent acts for.
    pub responsible_user_id: String,
    pub trigger_detail: Option<String>,
    pub wake_reason: String,
    /// Null unless it is queued.
    pub waiting_for: Option<RunWait>,
    /// When a queued run that waits for a retry or a rate limit may start.
    pub not_before: Option<Time>,
    /// 0 for a first try, 1 for the first retry, and so on up to 3.
    pub attempt: i32,
    /// The run whose wake this one repeats or follows up.
    pub retry_of_run_id: Option<RunId>,
    /// The run that repeats or follows up this one's wake.
    pub next_run_id: Option<RunId>,
    pub issue_id: Option<IssueId>,
    pub issue_identifier: Option<String>,
    pub context_snapshot: Value,
    /// How many further wakes it answers.
    pub coalesced_count: i32,
    pub execution_workspace_id: Option<WorkspaceId>,
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub error: Option<String>,
    pub error_code: Option<String>,
    /// Null in a list, like the two excerpts.
    pub result_json: Option<Value>,
    pub stdout_excerpt: Option<String>,
    pub stderr_excerpt: Option<String>,
    /// Where to download what the adapter answered.
    pub response_path: Option<String>,
    pub log_bytes: i64,
    /// Settled when it starts, like the three below.
    pub reach: Reach,
    /// For the `acp` adapter: the engine, or the name of the operator's command.
    pub engine: Option<String>,
    pub connection_id: Option<ConnectionId>,
    pub model: Option<String>,
}

#[apply(Input!)]
pub struct ListRuns {
    pub company_id: CompanyId,
    pub agent_id: Option<AgentId>,
    #[serde(default)]
    pub status: Vec<RunStatus>,
    /// Among live runs: fills the list up to this many with the latest that have ended.
    pub min_count: Option<Offset>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListRuns {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            agent_id: None,
            status: Vec::new(),
            min_count: None,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Input!)]
pub struct ListRunIssues {
    pub id: RunId,
    /// Defaults to 1,000.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListRunIssues {
    pub fn of(id: RunId) -> Self {
        Self {
            id,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Output!)]
pub struct RunIssue {
    /// The same as `id`.
    pub issue_id: IssueId,
    #[serde(flatten)]
    pub issue: IssueEdge,
}

#[apply(Input!)]
pub struct WakeAgent {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    /// Defaults to `on_demand`.
    pub source: Option<WakeSource>,
    pub trigger_detail: Option<Name>,
    pub reason: Option<Name>,
    /// Given to the run. `issueId` or `taskId` names its task.
    pub payload: Option<JsonObject>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Output!)]
#[serde(untagged)]
pub enum Woken {
    Queued(Box<Run>),
    /// `status` is `skipped`.
    Skipped {
        status: String,
        reason: String,
    },
}

choice! {
    Verdict {
        Succeeded = "succeeded" "Succeeded",
        Failed = "failed" "Failed",
    }
}

#[apply(Input!)]
pub struct FinishRun {
    pub id: RunId,
    /// Defaults to `succeeded`.
    pub status: Option<Verdict>,
    pub error: Option<Note>,
    pub result_json: Option<JsonObject>,
}

#[apply(Input!)]
pub struct Checkout {
    pub id: IssueRef,
    pub agent_id: AgentId,
    /// The task must have one of these, unless this agent has it in progress already.
    pub expected_statuses: Vec<IssueStatus>,
}
