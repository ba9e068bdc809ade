//! What a run leaves behind: events, a log, and a workspace.

use macro_rules_attribute::apply;
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Bounded, CompanyId, Cursor, IssueId, IssueRef, Limit, Name, Offset, OperationId, Patch, RunId,
    Time, WorkspaceId, paperclip,
};

choice! {
    /// The events that Foldback records. An imported run may have others.
    RunEventKind {
        Lifecycle = "lifecycle" "Status",
        AdapterInvoked = "adapter.invoke" "Adapter",
        Warning = "warning" "Warning",
        HostRefused = "network.refused" "Host refused",
    }
}

choice! {
    /// The levels that Foldback records. An imported run may have others.
    RunEventLevel {
        Info = "info" "Information",
        Warn = "warn" "Warning",
    }
}

#[apply(Output!)]
pub struct RunEvent {
    pub run_id: RunId,
    pub seq: i32,
    /// `lifecycle`, `adapter.invoke`, `warning` or `network.refused`.
    pub event_type: String,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::RunEventFields,
    pub level: String,
    pub message: String,
    pub payload: Value,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct ListRunEvents {
    pub id: RunId,
    pub after_seq: Option<Offset>,
    pub limit: Option<Limit>,
}

impl ListRunEvents {
    pub fn of(id: RunId) -> Self {
        Self {
            id,
            after_seq: None,
            limit: None,
        }
    }
}

choice! {
    LogStream {
        Stdout = "stdout" "Output",
        Stderr = "stderr" "Errors",
        System = "system" "Foldback",
        Timeline = "timeline" "Timeline",
    }
}

/// One line of a log's NDJSON.
#[apply(Output!)]
pub struct LogLine {
    pub ts: Time,
    pub stream: LogStream,
    pub chunk: String,
    pub seq: i64,
}

#[apply(Input!)]
pub struct GetLog {
    pub id: Uuid,
    /// In bytes.
    pub offset: Option<Offset>,
    /// Defaults to 256,000. A reply ends with a whole line, so it may be a little longer.
    pub limit_bytes: Option<Bounded<1, 4_000_000>>,
}

#[apply(Output!)]
pub struct Log {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::LogFields,
    pub log_ref: Uuid,
    /// NDJSON: `{ts, stream, chunk, seq}` on each line.
    pub content: String,
    /// Left out at the end of the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<i64>,
}

/// A run's events and the end of its output, in the order in which they happened.
#[apply(Output!)]
pub struct Transcript {
    pub run_id: RunId,
    pub entries: Vec<TranscriptEntry>,
    /// True when earlier output is only in the log.
    pub truncated: bool,
}

#[apply(Input!)]
pub struct GetRunOutput {
    pub id: RunId,
    /// The `lastByte` of the part that you have.
    pub after_byte: Option<Offset>,
    /// Its `lastEvent`.
    pub after_event: Option<Offset>,
}

/// What a run's transcript has gained since an earlier part.
#[apply(Output!)]
pub struct TranscriptPart {
    pub run_id: RunId,
    pub entries: Vec<TranscriptEntry>,
    /// True when some of the new output is left out, because there is too much.
    pub truncated: bool,
    pub last_byte: i64,
    pub last_event: i32,
}

#[apply(Output!)]
pub struct TranscriptEntry {
    pub at: Time,
    pub stream: LogStream,
    pub text: String,
}

choice! {
    WorkspaceStatus in "workspace_status" {
        Active = "active" "Active",
        Archived = "archived" "Archived",
    }
}

/// A folder that the runs of one task tree work in.
#[apply(Output!)]
pub struct ExecutionWorkspace {
    pub id: WorkspaceId,
    pub company_id: CompanyId,
    pub source_issue_id: Option<IssueId>,
    pub name: String,
    pub status: WorkspaceStatus,
    /// On the server.
    pub cwd: String,
    pub last_used_at: Time,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct ListWorkspaces {
    pub company_id: CompanyId,
    /// Only those that are for this task, or that a run on it used.
    pub issue_id: Option<IssueRef>,
    pub status: Option<WorkspaceStatus>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListWorkspaces {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            issue_id: None,
            status: None,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Input!)]
pub struct UpdateWorkspace {
    pub id: WorkspaceId,
    pub name: Option<Name>,
    /// `archived` removes the folder, for good.
    pub status: Option<WorkspaceStatus>,
    /// Its readers must then read this task as well as every earlier one.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub source_issue_id: Patch<IssueRef>,
}

impl UpdateWorkspace {
    pub fn of(id: WorkspaceId) -> Self {
        Self {
            id,
            name: None,
            status: None,
            source_issue_id: Patch::Keep,
        }
    }
}

#[apply(Input!)]
pub struct ListOperations {
    pub id: Uuid,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListOperations {
    pub fn of(id: Uuid) -> Self {
        Self {
            id,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Output!)]
pub struct WorkspaceOperation {
    pub id: OperationId,
    pub company_id: CompanyId,
    pub execution_workspace_id: WorkspaceId,
    pub heartbeat_run_id: Option<RunId>,
    /// `workspace_provision` or `workspace_teardown`.
    pub phase: String,
    /// `succeeded` or `failed`.
    pub status: String,
    pub stdout_excerpt: String,
    pub created_at: Time,
}
