//! Pausing or cancelling a task with everything under it, after a look at what that reaches.

use foldback_api::{create_tree_hold, preview_tree_control};
use foldback_model::holds::{CreateTreeHold, HoldMode, PreviewTreeControl};
use foldback_model::issues::IssueDetail;
use foldback_model::{ApiError, ApiResult, Choice, IssueId};
use leptos::prelude::*;

use crate::components::{Disclosure, Fields, Form, Input, edge_rows};
use crate::screen::{Question, Screen, Then, screen};

const SHOWN_TASKS: usize = 10;

pub fn banner(detail: &IssueDetail) -> Option<AnyView> {
    let hold = detail.tree_control.active_pause_hold.as_ref()?;
    let origin = if hold.is_root {
        "Paused"
    } else {
        "Paused with the work above it"
    };
    let reason = hold
        .reason
        .as_ref()
        .map(|reason| format!(" Reason: {reason}"))
        .unwrap_or_default();
    Some(
        view! {
            <p role="note" class="notice wrap-anywhere">
                {format!("{origin}. No agent starts on it.{reason}")}
            </p>
        }
        .into_any(),
    )
}

pub fn view(detail: &IssueDetail) -> AnyView {
    let screen = screen();
    let id = detail.issue.id;
    view! {
        <Disclosure label="Tree control">
            <Form
                verb="Pause"
                others=&["Resume", "Cancel", "Restore"]
                submit=move |fields| hold(screen, id, fields)
            >
                <p class="hint">
                    "Acts on this task and on every task under it that you can read. You see them first."
                </p>
                <Input label="Why" placeholder="Optional" optional=true />
            </Form>
        </Disclosure>
    }
    .into_any()
}

async fn hold(screen: Screen, id: IssueId, fields: Fields) -> ApiResult<Then> {
    let mode = fields.verb().parse().unwrap_or(HoldMode::Pause);
    let reason = fields.option("Why")?;
    let preview = preview_tree_control(PreviewTreeControl {
        id: id.into(),
        mode,
    })
    .await?;
    let count = match (preview.totals.affected_issues, preview.warnings.first()) {
        (0, Some(warning)) => return Err(ApiError::invalid(mode.label(), &warning.message)),
        (1, _) => "1 task".into(),
        (count, _) => format!("{count} tasks"),
    };
    let (text, verb) = match mode {
        HoldMode::Pause => (
            "Agents stop working on them until you resume.",
            "Pause tasks",
        ),
        HoldMode::Resume => ("Agents may work on them again.", "Resume tasks"),
        HoldMode::Cancel => ("Restore brings them back.", "Cancel tasks"),
        HoldMode::Restore => (
            "They get back their status. Those that were in progress go to To do.",
            "Restore tasks",
        ),
    };
    let shown: Vec<_> = preview
        .issues
        .into_iter()
        .filter(|task| !task.skipped)
        .take(SHOWN_TASKS)
        .map(|task| task.issue)
        .collect();
    let question = Question {
        title: format!("{} {count}?", mode.label()),
        text: text.into(),
        verb,
    };
    if !screen
        .confirm_showing(question, move || edge_rows(&shown))
        .await
    {
        return Ok(Then::Stay);
    }
    create_tree_hold(CreateTreeHold {
        id: id.into(),
        mode,
        reason,
        idempotency_key: None,
    })
    .await
    .map(|_| Then::Refresh)
}
