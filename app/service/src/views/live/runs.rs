//! The frames about runs. Each record is read through the run's restrictions as they are at that moment.

use foldback_model::agents::AgentStatus;
use foldback_model::live::{
    AboutRun, AgentProgress, FrameContent, RunNote, RunOutput, RunProgress,
};
use foldback_model::runs::{RunEventKind, RunStatus, WakeSource};
use foldback_model::{AgentId, ApiError, ApiResult, Choice, IssueId, RunId, Time};
use serde::Deserialize;
use serde_json::Value;

use crate::kernel::{Caller, Member};

/// Names an event or a log line of a run.
pub(super) struct RunRecord {
    run_id: RunId,
    is_log: bool,
    position: i64,
}

impl RunRecord {
    pub fn event(run_id: RunId, seq: i64) -> Self {
        Self {
            run_id,
            is_log: false,
            position: seq,
        }
    }

    pub fn log_line(run_id: RunId, end_offset: i64) -> Self {
        Self {
            run_id,
            is_log: true,
            position: end_offset,
        }
    }
}

/// A run, with either a log line or an event.
struct Row {
    run_id: RunId,
    agent_id: AgentId,
    issue_id: Option<IssueId>,
    invocation_source: WakeSource,
    trigger_detail: Option<String>,
    error_code: Option<String>,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    agent_status: AgentStatus,
    line: Option<String>,
    seq: Option<i32>,
    event_type: Option<String>,
    message: Option<String>,
    payload: Option<Value>,
}

/// The payload of an event that records a change of status.
#[derive(Deserialize)]
struct StatusChange {
    status: RunStatus,
    error: Option<String>,
}

pub(super) async fn frames(
    caller: &Caller,
    member: &Member,
    records: &[RunRecord],
) -> ApiResult<Vec<FrameContent>> {
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let run_ids = Vec::from_iter(records.iter().map(|record| record.run_id));
    let is_log = Vec::from_iter(records.iter().map(|record| record.is_log));
    let positions = Vec::from_iter(records.iter().map(|record| record.position));
    let rows = sqlx::query_file_as!(
        Row,
        "src/views/live/run_records.sql",
        member.reader() as _,
        &run_ids as _,
        &is_log,
        &positions,
    )
    .fetch_all(caller.pool())
    .await?;

    let mut frames = Vec::new();
    for row in rows {
        if let Some(line) = &row.line {
            frames.push(row.log_frame(line)?);
        } else if let Some(change) = row.status_change() {
            frames.extend(row.status_frames(change));
        } else {
            frames.push(row.event_frame());
        }
    }
    Ok(frames)
}

impl Row {
    fn about<T>(&self, details: T) -> AboutRun<T> {
        AboutRun {
            run_id: self.run_id,
            agent_id: self.agent_id,
            issue_id: self.issue_id,
            details,
        }
    }

    fn status_change(&self) -> Option<StatusChange> {
        if self.event_type.as_deref() != Some(RunEventKind::Lifecycle.as_str()) {
            return None;
        }
        StatusChange::deserialize(self.payload.as_ref()?).ok()
    }

    fn log_frame(&self, line: &str) -> ApiResult<FrameContent> {
        let output = RunOutput {
            line: serde_json::from_str(line).map_err(ApiError::internal)?,
            paperclip: Default::default(),
        };
        Ok(FrameContent::RunLog(self.about(output)))
    }

    fn event_frame(&self) -> FrameContent {
        let note = RunNote {
            seq: self.seq,
            event_type: self.event_type.clone(),
            message: self.message.clone(),
            payload: self.payload.clone().unwrap_or_default(),
        };
        FrameContent::RunEvent(self.about(note))
    }

    fn status_frames(&self, change: StatusChange) -> Vec<FrameContent> {
        let run = RunProgress {
            status: change.status,
            invocation_source: self.invocation_source,
            trigger_detail: self.trigger_detail.clone(),
            error: change.error,
            error_code: self.error_code.clone(),
            started_at: self.started_at,
            finished_at: self.finished_at,
        };
        if change.status == RunStatus::Queued {
            return vec![FrameContent::RunQueued(self.about(run))];
        }
        let agent = AgentProgress {
            status: self.agent_status,
            outcome: change.status,
        };
        vec![
            FrameContent::RunStatusChanged(self.about(run)),
            FrameContent::AgentStatusChanged(self.about(agent)),
        ]
    }
}
