//! Answers an engine that asks whether it may use a tool.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate, ToolCallUpdate,
};
use foldback_model::agents::PermissionMode;
use foldback_model::runs::{FileEdit, RunEventKind, Step, ToolStep};
use foldback_model::{ApiResult, ErrorCode, first_chars};
use foldback_service::runs::Claimed;
use serde_json::json;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::sleep;

use super::steps;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Further requests are refused while this many wait for a person.
const MAX_WAITING: usize = 16;
/// More than a question can hold.
const MAX_TOLD_CHARS: usize = 40_000;
/// Enough to find a call that the engine announced just before it asks.
const MAX_REMEMBERED_CALLS: usize = 32;
/// The narrower answer comes first, so that the engine asks again next time.
const YES: [PermissionOptionKind; 2] = [
    PermissionOptionKind::AllowOnce,
    PermissionOptionKind::AllowAlways,
];
const NO: [PermissionOptionKind; 2] = [
    PermissionOptionKind::RejectOnce,
    PermissionOptionKind::RejectAlways,
];

#[derive(Clone)]
pub(super) struct Permissions {
    run: Arc<Claimed>,
    mode: PermissionMode,
    /// Held while a person is asked, so that a task has one such question at a time.
    asking: Arc<Mutex<()>>,
    seats: Arc<Semaphore>,
    /// The latest tool calls. A request may name one by its id alone.
    announced: Arc<Mutex<Vec<Told>>>,
    has_refused: Arc<AtomicBool>,
}

/// What a person needs to know of a tool call.
struct Told {
    id: String,
    /// Its title, its arguments and its edits.
    parts: [Option<String>; 3],
}

impl Permissions {
    pub fn new(run: Arc<Claimed>, mode: PermissionMode) -> Self {
        Self {
            run,
            mode,
            asking: Arc::default(),
            seats: Arc::new(Semaphore::new(MAX_WAITING)),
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
            announced.push(Told::of(call));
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
        let Ok(_seat) = self.seats.try_acquire() else {
            return false;
        };
        let action = self.describe(Told::of(steps::of_tool_call(call))).await;
        let why = match self.ask(&self.run.masked(&action)).await {
            Ok(Some(is_allowed)) => return is_allowed,
            Ok(None) => "this run has no task to ask on".to_owned(),
            Err(error) => format!("nobody could be asked: {error}"),
        };
        let warning = format!("A tool was refused, because {why}");
        let _ = self
            .run
            .note(RunEventKind::Warning, &warning, json!({}))
            .await;
        false
    }

    /// Each part is as it was last told.
    async fn describe(&self, call: Told) -> String {
        let mut parts = call.parts;
        let announced = self.announced.lock().await;
        for earlier in announced
            .iter()
            .rev()
            .filter(|earlier| earlier.id == call.id)
        {
            for (part, earlier_part) in parts.iter_mut().zip(&earlier.parts) {
                if part.is_none() {
                    part.clone_from(earlier_part);
                }
            }
        }
        parts[0].get_or_insert("A tool without a name".into());
        Vec::from_iter(parts.into_iter().flatten()).join("\n\n")
    }

    async fn ask(&self, action: &str) -> ApiResult<Option<bool>> {
        let _asking = self.asking.lock().await;
        let Some(question) = self.run.ask_permission(action).await? else {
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
}

impl Told {
    fn of(call: ToolStep) -> Self {
        let edits = call.edits.map(|edits| {
            let write = |edit: FileEdit| format!("It writes to {}:\n{}", edit.path, edit.after);
            Vec::from_iter(edits.into_iter().map(write)).join("\n\n")
        });
        let shorten = |text: String| first_chars(&text, MAX_TOLD_CHARS).to_owned();
        Self {
            id: shorten(call.id),
            parts: [call.title, call.input, edits].map(|part| part.map(shorten)),
        }
    }
}
