//! Removing someone from a tree of tasks or from a project, whatever their reasons there.

use foldback_api::{preview_access, preview_project_access, remove_access, remove_project_access};
use foldback_model::issues::{RemoveAccess, RemoveProjectAccess};
use foldback_model::oversight::{AccessChange, NamedSubject, PreviewAccess, PreviewProjectAccess};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, IssueId, ProjectId, Subject};
use leptos::prelude::*;

use super::{Disclosure, Extra, Fields, Form, Select, confirm_change, confirm_with_extra};
use crate::directory::{Directory, or_none, parse_subject};
use crate::screen::{Question, Screen, Then, screen};

const LABEL: &str = "Person or agent to remove";
const EFFECT: &str = "This ends all their access there, even as an owner or assignee, in the tasks that you manage. \
                      What they were responsible for passes to you.";

#[derive(Clone, Copy)]
pub enum Scope {
    Task(IssueId),
    Project(ProjectId),
}

impl Scope {
    fn extent(self) -> &'static str {
        match self {
            Self::Task(_) => "this task and everything under it",
            Self::Project(_) => "this project and all its tasks",
        }
    }

    async fn preview(self, subject: &Subject) -> ApiResult<AccessChange> {
        let remove_access = Some(named(subject)?);
        match self {
            Self::Task(id) => {
                preview_access(PreviewAccess {
                    remove_access,
                    ..PreviewAccess::of(id)
                })
                .await
            }
            Self::Project(id) => {
                preview_project_access(PreviewProjectAccess {
                    remove_access,
                    ..PreviewProjectAccess::of(id)
                })
                .await
            }
        }
    }

    async fn remove(self, screen: Screen, subject: &Subject) -> ApiResult<()> {
        let name = screen.name_of(subject);
        let NamedSubject {
            subject_type,
            subject_id,
        } = named(subject)?;
        match self {
            Self::Task(id) => {
                remove_access(RemoveAccess {
                    id: id.into(),
                    subject_type,
                    subject_id,
                })
                .await?
            }
            Self::Project(id) => {
                let removal = RemoveProjectAccess {
                    id: id.into(),
                    company_id: None,
                    subject_type,
                    subject_id,
                };
                remove_project_access(removal).await?
            }
        };
        screen.say(format!("Removed {name}"));
        Ok(())
    }
}

fn named(subject: &Subject) -> ApiResult<NamedSubject> {
    Ok(NamedSubject {
        subject_type: subject.subject_type(),
        subject_id: subject
            .id()
            .parse()
            .map_err(|problem| ApiError::invalid(LABEL, problem))?,
    })
}

/// It offers more than the listed readers, because someone may hold a reason only further down.
pub fn removal_form(
    workspace: &Workspace,
    scope: Scope,
    removable: impl Fn(&Subject) -> bool,
) -> AnyView {
    let screen = screen();
    let submit = move |fields: Fields| async move {
        let subject = parse_subject(&fields.text(LABEL))
            .ok_or_else(|| ApiError::invalid(LABEL, "choose someone first"))?;
        let mut text = EFFECT.to_owned();
        if matches!(scope, Scope::Task(_)) {
            text += " Access that they inherit from above this task stays.";
        }
        let question = Question {
            title: format!(
                "Remove {} from {}?",
                screen.name_of(&subject),
                scope.extent()
            ),
            text,
            verb: "Remove",
        };
        if !confirm_change(screen, question, scope.preview(&subject).await?).await {
            return Ok(Then::Stay);
        }
        scope.remove(screen, &subject).await?;
        Ok(Then::Refresh)
    };
    let others = workspace.subject_options(None, |subject| {
        *subject != workspace.me() && removable(subject)
    });
    view! {
        <div>
            <Disclosure label="Remove someone">
                <Form verb="Preview removal" submit>
                    <Select label=LABEL options=or_none("Choose…", others) />
                </Form>
            </Disclosure>
        </div>
    }
    .into_any()
}

/// How the user answered a question about ending one reason.
pub enum Ending {
    Cancelled,
    /// The caller is to end that reason.
    OneReason,
    /// They chose to remove its holder altogether, and that is done.
    Removed,
}

/// `change` is what ending one of the subject's reasons does. Where others would keep them in, this offers to end all.
pub async fn confirm_ending(
    screen: Screen,
    question: Question,
    change: AccessChange,
    scope: Scope,
    subject: &Subject,
) -> ApiResult<Ending> {
    let removal = match scope.preview(subject).await {
        Ok(removal) => removal,
        // Not everyone can be removed: not the user themselves, and nobody from an open task.
        Err(error) if matches!(error.status(), 409 | 422) => AccessChange::default(),
        Err(error) => return Err(error),
    };
    let others_keep_them_in = tasks_lost(&removal, subject) > tasks_lost(&change, subject);
    if !others_keep_them_in {
        let confirmed = confirm_change(screen, question, change).await;
        return Ok(if confirmed {
            Ending::OneReason
        } else {
            Ending::Cancelled
        });
    }
    let extra = Extra {
        label: format!(
            "Also remove {} from {}",
            screen.name_of(subject),
            scope.extent()
        ),
        hint: EFFECT,
        change: removal,
    };
    match confirm_with_extra(screen, question, change, extra).await {
        None => Ok(Ending::Cancelled),
        Some(false) => Ok(Ending::OneReason),
        Some(true) => {
            scope.remove(screen, subject).await?;
            Ok(Ending::Removed)
        }
    }
}

fn tasks_lost(change: &AccessChange, subject: &Subject) -> i64 {
    let id = subject.id();
    let loss = change.loses.iter().find(|loss| loss.subject_id == id);
    loss.map_or(0, |loss| loss.issue_count)
}
