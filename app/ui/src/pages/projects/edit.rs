//! The dialog that changes a project's name, description and target date.

use foldback_api::update_project;
use foldback_model::ApiResult;
use foldback_model::overview::ProjectProgress;
use foldback_model::projects::{Project, UpdateProject};
use leptos::prelude::*;

use crate::components::{Dialog, Field, Form, TextArea, TextInput};
use crate::data::{Query, part, use_save};

#[derive(Clone, Copy)]
struct Fields {
    name: Field,
    description: Field,
    target_date: Field,
}

fn description_of(project: &Project) -> String {
    project.description.clone().unwrap_or_default()
}

fn target_date_of(project: &Project) -> String {
    project
        .target_date
        .map(|date| date.to_string())
        .unwrap_or_default()
}

impl Fields {
    /// Only what differs is sent, so that a colleague's change to another field stays.
    fn changes(self, project: &Project) -> ApiResult<UpdateProject> {
        let mut update = UpdateProject::of(project.id);
        if self.name.text.get_untracked() != project.name {
            update.name = Some(self.name.parse()?);
        }
        if self.description.text.get_untracked() != description_of(project) {
            update.description = self.description.optional()?.into();
        }
        if self.target_date.text.get_untracked() != target_date_of(project) {
            update.target_date = self.target_date.optional()?.into();
        }
        Ok(update)
    }
}

#[component]
pub(super) fn EditProject(
    project: Signal<Project>,
    query: Query<ProjectProgress>,
    is_editing: RwSignal<bool>,
) -> impl IntoView {
    let fields = Fields {
        name: Field::following("Name", part(project, |project| project.name.clone())),
        description: Field::following("Description", part(project, description_of)),
        target_date: Field::following("Target date", part(project, target_date_of)),
    };
    let show_saved = move || {
        let saved = project.try_get_untracked()?;
        fields.description.text.set(description_of(&saved));
        fields.target_date.text.set(target_date_of(&saved));
        fields.name.text.set(saved.name);
        is_editing.try_set(false)
    };
    let save = use_save(move |_| {
        let update = fields.changes(&project.read());
        async move {
            update_project(update?).await?;
            query.refresh().await;
            show_saved();
            Ok(())
        }
    });
    view! {
        <Dialog open=is_editing on_close=move || is_editing.set(false) title="Edit project">
            <Form save verb="Save" cancel=Callback::new(move |()| _ = show_saved())>
                <TextInput field=fields.name autofocus=true />
                <TextArea field=fields.description placeholder="What it is for" />
                <TextInput field=fields.target_date kind="date" optional=true />
            </Form>
        </Dialog>
    }
}
