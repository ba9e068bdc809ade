//! Saves a task's title or description without overwriting someone else's.

use foldback_api::get_issue;
use foldback_model::agents::RevisionNumber;
use foldback_model::issues::{GetIssue, Issue, UpdateIssue};
use foldback_model::{ApiError, ApiResult, ErrorCode};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use crate::store::AppStore;

/// A task that is edited faster than this is left to the person to try again.
const MAX_TRIES: usize = 3;

#[derive(Clone, Copy)]
pub enum TaskText {
    Title,
    Description,
}

pub enum Outcome {
    Saved,
    /// Someone else saved this text first.
    Conflict(String),
}

impl TaskText {
    pub fn of(self, task: &Issue) -> String {
        match self {
            Self::Title => task.title.clone(),
            Self::Description => task.description.clone().unwrap_or_default(),
        }
    }

    fn update(self, task: &Issue, text: &str) -> ApiResult<UpdateIssue> {
        let mut update = UpdateIssue::of(task.id);
        update.expected_description_revision =
            Some(RevisionNumber::clamped(task.description_revision));
        match self {
            Self::Title => {
                let title = text
                    .parse()
                    .map_err(|problem: String| ApiError::invalid("Title", problem))?;
                update.title = Some(title);
            }
            Self::Description => {
                let description = text
                    .parse()
                    .map_err(|problem: String| ApiError::invalid("Description", problem))?;
                update.description = Some(description).into();
            }
        }
        Ok(update)
    }

    /// Replaces `base` with `text`. The two texts share a revision number, but a change to the other is no conflict.
    pub async fn save(
        self,
        store: AppStore,
        mut task: Issue,
        base: &str,
        text: &str,
    ) -> ApiResult<Outcome> {
        let mut tries = 0;
        loop {
            let saved = self.of(&task);
            if saved == text || base == text {
                return Ok(Outcome::Saved);
            }
            if saved != base {
                return Ok(Outcome::Conflict(saved));
            }
            tries += 1;
            match store.edit_task(self.update(&task, text)?).await {
                Err(error) if error.code == ErrorCode::StaleRevision && tries < MAX_TRIES => {
                    task = get_issue(GetIssue::of(task.id.into())).await?.issue;
                }
                outcome => return outcome.map(|_| Outcome::Saved),
            }
        }
    }
}

/// Whether a press on a text asks to edit it, and not to follow a link, tick a box or select words.
pub fn asks_to_edit(click: &MouseEvent) -> bool {
    let control = event_target::<web_sys::Element>(click).closest("a, input");
    let selection = window().get_selection().ok().flatten();
    matches!(control, Ok(None)) && selection.is_none_or(|selection| selection.is_collapsed())
}
