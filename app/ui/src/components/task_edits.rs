//! Changing one property of one task or of many, wherever they are shown.

use foldback_api::{preview_access, update_issue};
use foldback_model::issues::{Issue, IssueStatus, Priority, UpdateIssue};
use foldback_model::oversight::{AccessChange, Affected};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, ErrorCode, Patch, Subject};
use leptos::prelude::*;

use super::{confirm_change, steering_warning};
use crate::directory::{Directory, Options, options_of, or_none, parse_subject, subject_value};
use crate::finder::{Item, Prompt};
use crate::screen::{Question, Screen, Then};

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Status,
    Priority,
    Assignee,
    Responsible,
    Project,
}

impl Property {
    pub fn label(self) -> &'static str {
        match self {
            Self::Status => "Status",
            Self::Priority => "Priority",
            Self::Assignee => "Assignee",
            Self::Responsible => "Responsible",
            Self::Project => "Project",
        }
    }

    pub fn value(self, task: &Issue) -> String {
        let value = match self {
            Self::Status => Some(task.status.to_string()),
            Self::Priority => Some(task.priority.to_string()),
            Self::Assignee => task.assignee().as_ref().map(subject_value),
            Self::Responsible => task
                .responsible_user_id
                .clone()
                .map(|id| subject_value(&Subject::User(id))),
            Self::Project => task.project_id.map(|id| id.to_string()),
        };
        value.unwrap_or_default()
    }

    /// `current` is among them even if it could no longer be chosen.
    pub fn options(self, workspace: &Workspace, current: &str) -> Options {
        let subject = parse_subject(current);
        match self {
            Self::Status => options_of::<IssueStatus>(),
            Self::Priority => options_of::<Priority>(),
            Self::Assignee => or_none(
                "Nobody",
                workspace.subject_options(subject.as_ref(), |_| true),
            ),
            Self::Responsible => {
                let people = workspace
                    .subject_options(subject.as_ref(), |subject| subject.user_id().is_some());
                if subject.is_some() {
                    people
                } else {
                    or_none("Nobody", people)
                }
            }
            Self::Project => or_none("None", workspace.project_options(current.parse().ok())),
        }
    }

    fn update(self, task: &Issue, value: &str) -> UpdateIssue {
        let mut update = UpdateIssue::of(task.id);
        let subject = parse_subject(value);
        let user_id = subject
            .as_ref()
            .and_then(|subject| subject.user_id()?.parse().ok());
        match self {
            Self::Status => update.status = value.parse().ok(),
            Self::Priority => update.priority = value.parse().ok(),
            Self::Responsible => update.responsible_user_id = user_id,
            Self::Project => update.project_id = value.parse().ok().into(),
            Self::Assignee => {
                let agent_id = subject.and_then(|subject| subject.agent_id());
                // An agent is not woken for a task in the backlog.
                update.status = agent_id
                    .filter(|_| task.status == IssueStatus::Backlog)
                    .map(|_| IssueStatus::Todo);
                (update.assignee_user_id, update.assignee_agent_id) =
                    (user_id.into(), agent_id.into());
            }
        }
        update
    }

    pub async fn set(self, screen: Screen, tasks: Vec<Issue>, value: String) -> ApiResult<Then> {
        let edits = tasks
            .into_iter()
            .filter(|task| self.value(task) != value)
            .map(|task| (self.update(&task, &value), task));
        save_edits(
            screen,
            edits.collect(),
            !matches!(self, Self::Status | Self::Priority),
        )
        .await
    }

    /// Asks for the value, beside the control that was pressed.
    pub fn pick(self, screen: Screen, tasks: Vec<Issue>, press: &web_sys::Event) {
        let Some(workspace) = screen.workspace.get_value() else {
            return;
        };
        let current = if let [task] = &tasks[..] {
            self.value(task)
        } else {
            String::new()
        };
        let items = self
            .options(&workspace, &current)
            .into_iter()
            .map(Item::of_option)
            .collect();
        let anchor = press
            .current_target()
            .map(leptos::wasm_bindgen::JsCast::unchecked_into);
        let choice = screen.finder.ask(
            Prompt {
                current,
                ..Prompt::among(self.label(), items)
            },
            "",
            anchor,
        );
        screen.act(async move {
            let Some(item) = choice.await else {
                return Ok(Then::Stay);
            };
            self.set(screen, tasks, item.value).await
        });
    }
}

/// Each task is saved by itself, so one refusal leaves the others changed.
pub async fn save_edits(
    screen: Screen,
    edits: Vec<(UpdateIssue, Issue)>,
    touches_access: bool,
) -> ApiResult<Then> {
    if touches_access && !agrees(screen, &edits).await? {
        return Ok(Then::Refresh);
    }
    let count = edits.len();
    let mut saved = Vec::new();
    let mut refusals = Vec::new();
    for (update, task) in edits {
        match update_issue(update).await {
            Ok(reply) => saved.push(reply.issue),
            Err(error) => refusals.push((task.identifier, error)),
        }
    }
    let changed = saved.len();
    screen.saved.set_value(saved);
    let refused =
        Vec::from_iter(refusals.iter().map(|(identifier, _)| identifier.as_str())).join(", ");
    match refusals.into_iter().next() {
        Some((_, error)) if count == 1 => return Err(error),
        Some((first, error)) => {
            let others = if count - changed > 1 {
                format!(", but not {refused}")
            } else {
                String::new()
            };
            return Err(ApiError {
                error: format!("Changed {changed} of {count} tasks{others}. {first}: {error}"),
                ..error
            });
        }
        None if count > 1 => screen.say(format!("Changed {count} tasks")),
        None => {}
    }
    Ok(Then::Refresh)
}

/// Asks if anyone would gain or lose a task. Others than its managers get no preview, and can only reassign it.
async fn agrees(screen: Screen, edits: &[(UpdateIssue, Issue)]) -> ApiResult<bool> {
    let mut total = AccessChange::default();
    let mut unknown = false;
    for (update, task) in edits {
        match preview_access(update.into()).await {
            Ok(change) => {
                add(&mut total.gains, change.gains);
                add(&mut total.loses, change.loses);
            }
            Err(error) if error.code == ErrorCode::ManagerRequired => {
                unknown |= task.visibility.is_private();
            }
            // Among several, one that is refused is reported when it is saved.
            Err(error) if edits.len() > 1 && error.status() < 500 => {}
            Err(error) => return Err(error),
        }
    }
    let notes = [
        (
            unknown,
            "A new assignee keeps access until it is revoked, and the present one may lose it.",
        ),
        (
            edits.len() > 1,
            "A subtask counts once for each selected task above it.",
        ),
    ];
    let mut sentences = Vec::from_iter(
        notes
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note),
    );
    let warning = assignee_warning(screen, edits, !unknown).await?;
    sentences.extend(warning.as_deref());
    let text = sentences.join(" ");
    let question = Question {
        title: "Change who reads this?".into(),
        text,
        verb: "Change",
    };
    Ok(if total != AccessChange::default() {
        confirm_change(screen, question, total).await
    } else {
        let is_harmless = !unknown && warning.is_none();
        is_harmless || screen.confirm(question).await
    })
}

/// Assigning a private task to an agent shares the task with it.
async fn assignee_warning(
    screen: Screen,
    edits: &[(UpdateIssue, Issue)],
    manages: bool,
) -> ApiResult<Option<String>> {
    let private = edits.iter().find(|(_, task)| task.visibility.is_private());
    let Some((update, task)) = private else {
        return Ok(None);
    };
    let Patch::Set(agent_id) = update.assignee_agent_id else {
        return Ok(None);
    };
    let task_id = (manages && edits.len() == 1).then_some(task.id);
    steering_warning(screen, agent_id, task_id).await
}

fn add(total: &mut Vec<Affected>, more: Vec<Affected>) {
    for affected in more {
        match total
            .iter_mut()
            .find(|known| known.subject_id == affected.subject_id)
        {
            Some(known) => known.issue_count += affected.issue_count,
            None => total.push(affected),
        }
    }
}
