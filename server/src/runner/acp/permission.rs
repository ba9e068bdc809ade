//! Answers an engine that asks whether it may use a tool.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate, ToolCallUpdate,
};
use foldback_model::agents::PermissionMode;
use foldback_model::runs::{RunEventKind, Step, ToolStep};
use foldback_model::{ApiResult, ErrorCode};
use foldback_service::runs::{Claimed, PermissionQuestion};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::sleep;

use super::steps;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Enough to find a call that the engine announced just before it asks.
const MAX_REMEMBERED_CALLS: usize = 32;
/// The narrower answer comes first, so that the engine asks again next time.
const YES: [PermissionOptionKind; 2] = [PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways];
const NO: [PermissionOptionKind; 2] = [PermissionOptionKind::RejectOnce, PermissionOptionKind::RejectAlways];

#[derive(Clone)]
pub(super) struct Permissions {
    run: Arc<Claimed>,
    mode: PermissionMode,
    /// Held while a person is asked, so that a task has one such question at a time.
    waiting: Arc<Mutex<Option<PermissionQuestion>>>,
    /// The latest tool calls. A request may name one by its id alone.
    announced: Arc<Mutex<Vec<ToolStep>>>,
    has_refused: Arc<AtomicBool>,
}

impl Permissions {
    pub fn new(run: Arc<Claimed>, mode: PermissionMode) -> Self {
        Self {
            run,
            mode,
            waiting: Arc::default(),
            announced: Arc::default(),
            has_refused: Arc::default(),
        }
    }

    pub async fn remember(&self, update: &SessionUpdate) {
        if self.mode == PermissionMode::Ask
            && let Some(Step::Tool(call)) = steps::of(update.clone())
        {
            let mut announced = self.announced.lock().await;
            if announced.len() == MAX_REMEMBERED_CALLS {
                announced.remove(0);
            }
            announced.push(call);
        }
    }

    pub async fn answer(&self, request: RequestPermissionRequest) -> RequestPermissionResponse {
        let is_allowed = match self.mode {
            PermissionMode::Allow => true,
            PermissionMode::Ask => self.is_allowed_by_a_person(request.tool_call).await,
        };
        self.has_refused.fetch_or(!is_allowed, Ordering::Relaxed);
        let kinds = if is_allowed { YES } else { NO };
        let of_kind = |kind| request.options.iter().find(|option| option.kind == kind);
        let outcome = match kinds.into_iter().find_map(of_kind) {
            Some(option) => {
                let selected = SelectedPermissionOutcome::new(option.option_id.clone());
                RequestPermissionOutcome::Selected(selected)
            }
            None => RequestPermissionOutcome::Cancelled,
        };
        RequestPermissionResponse::new(outcome)
    }

    /// Whether a tool has been refused since this was last asked.
    pub fn take_refusal(&self) -> bool {
        self.has_refused.swap(false, Ordering::Relaxed)
    }

    async fn is_allowed_by_a_person(&self, call: ToolCallUpdate) -> bool {
        let action = self.describe(steps::of_tool_call(call)).await;
        let why = match self.ask(&self.run.masked(&action)).await {
            Ok(Some(is_allowed)) => return is_allowed,
            Ok(None) => "this run has no task to ask on".to_owned(),
            Err(error) => format!("nobody could be asked: {error}"),
        };
        let warning = format!("A tool was refused, because {why}");
        let _ = self.run.note(RunEventKind::Warning, &warning, json!({})).await;
        false
    }

    /// Its title, its arguments and its edits, each as last told.
    async fn describe(&self, mut call: ToolStep) -> String {
        let announced = self.announced.lock().await;
        let id = call.id.clone();
        for earlier in announced.iter().rev().filter(|earlier| earlier.id == id) {
            call.title = call.title.or_else(|| earlier.title.clone());
            call.input = call.input.or_else(|| earlier.input.clone());
            call.edits = call.edits.or_else(|| earlier.edits.clone());
        }
        let mut parts = vec![call.title.unwrap_or("A tool without a name".into())];
        parts.extend(call.input);
        for edit in call.edits.into_iter().flatten() {
            parts.push(format!("It writes to {}:\n{}", edit.path, edit.after));
        }
        parts.join("\n\n")
    }

    async fn ask(&self, action: &str) -> ApiResult<Option<bool>> {
        let mut waiting = self.waiting.lock().await;
        *waiting = self.run.ask_permission(action).await?;
        let Some(question) = &*waiting else {
            return Ok(None);
        };
        loop {
            match self.run.is_permitted(question).await {
                Ok(Some(is_allowed)) => return Ok(Some(is_allowed)),
                Err(error) if error.code != ErrorCode::Unavailable => return Err(error),
                Ok(None) | Err(_) => sleep(POLL_INTERVAL).await,
            }
        }
    }

    /// Call it once the conversation has ended.
    pub async fn withdraw_questions(&self) {
        if let Some(question) = self.waiting.lock().await.take() {
            let _ = self.run.withdraw(&question).await;
        }
    }
}
