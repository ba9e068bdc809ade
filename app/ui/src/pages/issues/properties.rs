//! A task's fields, each saved as it is changed.

use foldback_model::issues::{IssueDetail, UpdateIssue};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ErrorCode};
use leptos::prelude::*;

use crate::components::{Field, Picker, Property, ago, save_edits};
use crate::directory::Directory;
use crate::screen::screen;

pub fn view(workspace: &Workspace, detail: &IssueDetail) -> AnyView {
    let screen = screen();
    let issue = &detail.issue;
    let row = |property: Property, allowed: bool| {
        let label = property.label();
        let value = property.value(issue);
        let task = issue.clone();
        let options = property.options(workspace, &value);
        let pick = move |value| screen.act(property.set(screen, vec![task.clone()], value));
        view! {
            <dt>{label}</dt>
            <dd>
                <Picker label options value pick disabled=!allowed />
            </dd>
        }
    };
    let writes = workspace.may_write();
    let moves = if issue.visibility.is_private() {
        detail.can_manage
    } else {
        writes
    };
    let parent = detail
        .ancestors
        .first()
        .map(|parent| parent.identifier.clone())
        .unwrap_or_default();
    let task = issue.clone();
    let move_under = move |text: String| {
        let task = task.clone();
        screen.act(async move {
            let parent = Some(text.trim())
                .filter(|text| !text.is_empty())
                .map(str::parse)
                .transpose();
            let parent = parent.map_err(|problem| ApiError::invalid("Parent", problem))?;
            match save_edits(
                screen,
                vec![(
                    UpdateIssue {
                        parent_id: parent.into(),
                        ..UpdateIssue::of(task.id)
                    },
                    task,
                )],
                true,
            )
            .await
            {
                Err(error) if error.code == ErrorCode::NotFound => Err(ApiError::invalid(
                    "Parent",
                    "names no task that you can read",
                )),
                moved => moved,
            }
        });
    };
    let hidden_parent = issue.parent_id.is_some() && parent.is_empty();
    let detach = (hidden_parent && moves).then(|| {
        let move_under = move_under.clone();
        view! {
            <button class="button quiet" on:click=move |_| move_under(String::new())>
                "Move out"
            </button>
        }
    });
    view! {
        <dl class="properties plain">
            {row(Property::Status, writes)} {row(Property::Priority, writes)}
            {row(Property::Assignee, writes)} {row(Property::Responsible, detail.can_manage)}
            {row(Property::Project, moves)} <dt>"Parent"</dt> <dd class="flex items-center gap-1">
                <Field
                    kind="text"
                    label="Parent"
                    placeholder=if hidden_parent { "A private task" } else { "None" }
                    task=true
                    value=parent
                    disabled=!moves
                    commit=move_under
                />
                {detach}
            </dd> <dt>"Created"</dt>
            <dd class="px-2.5 py-1.5">
                {ago(issue.created_at)}
                {issue.creator().map(|creator| format!(" by {}", workspace.name_of(&creator)))}
            </dd>
        </dl>
    }
    .into_any()
}
