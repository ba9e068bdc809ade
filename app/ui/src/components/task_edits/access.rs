//! The question that comes before an edit by which someone gains or loses a task.

use foldback_api::preview_access;
use foldback_model::oversight::{AccessChange, Affected, ChangeSummary, Crowd, PreviewAccess};
use foldback_model::{ApiResult, ErrorCode, SubjectType};
use futures::{StreamExt, stream};
use leptos::prelude::untrack;

use super::saving::{AT_ONCE, Planned, TaskEdits};
use crate::lazy::work_on_demand;
use crate::overlays::Question;

/// On each side of the preview of several tasks. The rest are counted.
const MAX_NAMED: usize = 12;

/// What some edits would do together.
#[derive(Default)]
struct Forecast {
    change: AccessChange,
    /// Only a task's managers get a preview. Others can still reassign it.
    has_unknown: bool,
}

work_on_demand!(
    async fn ask_about_access(edits: TaskEdits, plan: Vec<Planned>) -> ApiResult<bool> {
        edits.ask(&plan).await
    }
);

impl TaskEdits {
    /// True at once, without a request, for edits that cannot change access.
    pub(super) async fn confirm_access(self, plan: &[Planned]) -> ApiResult<bool> {
        if !plan.iter().any(|planned| self.may_change_access(planned)) {
            return Ok(true);
        }
        ask_about_access(self, plan.to_vec()).await
    }

    async fn ask(self, plan: &[Planned]) -> ApiResult<bool> {
        let risky = Vec::from_iter(
            plan.iter()
                .filter(|planned| self.may_change_access(planned)),
        );
        let forecast = forecast(&risky, plan.len() > 1).await?;
        let warning = self.agent_warning(&risky, forecast.has_unknown).await?;
        let change = summarised(forecast.change, &self.store.me().id());
        let changes_access = affects_anyone(&change);

        let subject = if plan.len() > 1 {
            "these tasks"
        } else {
            "this task"
        };
        let mut question = Question::new(format!("Change who can read {subject}?"), "Change");
        if forecast.has_unknown {
            question = question.text(
                "A new assignee keeps access until it is revoked, and the present one may lose it.",
            );
        }
        if changes_access && risky.len() > 1 {
            question = question.text("A subtask counts once for each selected task above it.");
        }
        if let Some(warning) = &warning {
            question = question.text(warning);
        }
        if changes_access {
            self.access.confirm_change(question, change).await
        } else if forecast.has_unknown || warning.is_some() {
            Ok(self.overlays.confirm(question).await)
        } else {
            Ok(true)
        }
    }

    fn may_change_access(self, (task, update): &Planned) -> bool {
        let changes_people = !update.assignee_user_id.is_keep()
            || !update.assignee_agent_id.is_keep()
            || update.responsible_user_id.is_some();
        let is_private = task.visibility.is_private();
        let enters_private_project = update.project_id.new_value().is_some_and(|id| {
            let project = untrack(|| self.store.project(*id));
            project.is_none_or(|project| project.visibility.is_private())
        });
        let changes_place = !update.parent_id.is_keep() || update.visibility.is_some();
        changes_place
            || enters_private_project
            || (is_private && (changes_people || !update.project_id.is_keep()))
    }

    /// Assigning a private task to an agent shares the task with it.
    async fn agent_warning(
        self,
        risky: &[&Planned],
        has_unknown: bool,
    ) -> ApiResult<Option<String>> {
        let Some((task, update)) = risky.first() else {
            return Ok(None);
        };
        let Some(agent_id) = update.assignee_agent_id.new_value() else {
            return Ok(None);
        };
        let is_one_managed_task = risky.len() == 1 && !has_unknown;
        self.access
            .agent_warning(*agent_id, is_one_managed_task.then_some(task.id))
            .await
    }
}

async fn forecast(risky: &[&Planned], is_bulk: bool) -> ApiResult<Forecast> {
    // Counts can be added up only where everyone is named.
    let summary = risky.len() == 1;
    let preview = |(_, update): &&Planned| {
        preview_access(PreviewAccess {
            summary,
            ..update.into()
        })
    };
    let previews = Vec::from_iter(risky.iter().map(preview));
    let previews: Vec<_> = stream::iter(previews).buffered(AT_ONCE).collect().await;
    let mut forecast = Forecast::default();
    for ((task, update), preview) in risky.iter().zip(previews) {
        let assigns = !update.assignee_user_id.is_keep();
        match preview {
            Ok(change) => {
                add(&mut forecast.change.gains, change.gains);
                add(&mut forecast.change.loses, change.loses);
                forecast.change.summary = change.summary;
            }
            Err(error) if error.code == ErrorCode::ManagerRequired => {
                forecast.has_unknown |= assigns && task.visibility.is_private();
            }
            // Among several, one that is refused is reported when it is saved.
            Err(error) if is_bulk && error.status() < 500 && error.status() != 429 => {}
            Err(error) => return Err(error),
        }
    }
    Ok(forecast)
}

fn add(total: &mut Vec<Affected>, more: Vec<Affected>) {
    total.extend(more);
    total.sort_by(|a, b| a.subject_id.cmp(&b.subject_id));
    total.dedup_by(|later, kept| {
        let is_same = later.subject_id == kept.subject_id;
        if is_same {
            kept.issue_count += later.issue_count;
        }
        is_same
    });
}

fn affects_anyone(change: &AccessChange) -> bool {
    let summary = change.summary.as_ref();
    let has_crowd = summary
        .is_some_and(|summary| summary.more_gains.is_some() || summary.more_losses.is_some());
    has_crowd || !change.gains.is_empty() || !change.loses.is_empty()
}

/// Gives the preview of several tasks the summary that the server gives that of one.
fn summarised(mut change: AccessChange, my_id: &str) -> AccessChange {
    if change.summary.is_none() {
        change.summary = Some(ChangeSummary {
            you_lose_access: change.loses.iter().any(|one| one.subject_id == my_id),
            more_gains: count_the_rest(&mut change.gains),
            more_losses: count_the_rest(&mut change.loses),
            ..ChangeSummary::default()
        });
    }
    change
}

/// Takes out all but the first few.
fn count_the_rest(affected: &mut Vec<Affected>) -> Option<Crowd> {
    let rest = affected.split_off(affected.len().min(MAX_NAMED));
    let people = rest
        .iter()
        .filter(|one| one.subject_type == SubjectType::User)
        .count();
    let counts = rest.iter().map(|one| one.issue_count);
    Some(Crowd {
        everyone_else: false,
        people,
        agents: rest.len() - people,
        min_issue_count: counts.clone().min()?,
        max_issue_count: counts.max()?,
    })
}
