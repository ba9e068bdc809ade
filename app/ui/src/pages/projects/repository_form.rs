//! A repository's settings: a form for the project's managers, and the facts for its other readers.

use foldback_api::{remove_repository, save_repository};
use foldback_model::overview::ProjectProgress;
use foldback_model::repositories::{Repository, SaveRepository};
use foldback_model::{ApiError, ApiResult, Patch, ProjectId};
use icondata_lu::{LuEye, LuLock};
use leptos::html::Div;
use leptos::prelude::*;

use super::repository::RepositoryQuery;
use crate::components::{
    ActionButton, Button, Checkbox, Field, Form, FormError, Icon, SubmitButton, TextInput,
};
use crate::data::{Save, part, use_command, use_save};
use crate::dom;
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;
use crate::wording::capitalised;

/// Each field's label, and its name in the API.
const NAMES: [(&str, &str); 6] = [
    ("Address", "url"),
    ("Base branch", "baseBranch"),
    ("User name", "username"),
    ("Access token", "token"),
    ("Commit name", "commitName"),
    ("Commit email", "commitEmail"),
];

#[derive(Clone, Copy)]
struct Fields {
    url: Field,
    base_branch: Field,
    username: Field,
    token: Field,
    drops_token: RwSignal<bool>,
    commit_name: Field,
    commit_email: Field,
    auto_push: RwSignal<bool>,
}

impl Fields {
    fn of(repository: Signal<Option<Repository>>) -> Self {
        let following = |label, pick: fn(&Repository) -> Option<&String>| {
            let stored = part(repository, move |repository| {
                let text = repository.as_ref().and_then(pick);
                text.cloned().unwrap_or_default()
            });
            Field::following(label, stored)
        };
        let stored_auto_push = part(repository, |repository| {
            repository.as_ref().is_none_or(|saved| saved.auto_push)
        });
        let auto_push = RwSignal::new(stored_auto_push.get_untracked());
        // Otherwise a save would switch pushes on again after a colleague had switched them off.
        Effect::watch(
            move || stored_auto_push.get(),
            move |stored, _, _| auto_push.set(*stored),
            false,
        );
        Self {
            url: following("Address", |saved| Some(&saved.url)),
            base_branch: following("Base branch", |saved| Some(&saved.base_branch)),
            username: following("User name", |saved| saved.username.as_ref()),
            token: Field::new("Access token"),
            drops_token: RwSignal::new(false),
            commit_name: following("Commit name", |saved| saved.commit_name.as_ref()),
            commit_email: following("Commit email", |saved| saved.commit_email.as_ref()),
            auto_push,
        }
    }

    fn request(self, id: ProjectId) -> ApiResult<SaveRepository> {
        let token = match self.token.optional()? {
            Some(token) => Patch::Set(token),
            None if self.drops_token.get_untracked() => Patch::Clear,
            None => Patch::Keep,
        };
        Ok(SaveRepository {
            id: id.into(),
            company_id: None,
            url: self.url.parse()?,
            base_branch: self.base_branch.optional()?,
            username: self.username.optional()?,
            token,
            commit_name: self.commit_name.optional()?,
            commit_email: self.commit_email.optional()?,
            auto_push: Some(self.auto_push.get_untracked()),
        })
    }
}

#[component]
pub(super) fn RepositorySettings(
    data: Signal<ProjectProgress>,
    repository: Signal<Option<Repository>>,
    query: RepositoryQuery,
    close: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let id = data.read_untracked().project.id;
    let is_private = part(data, |data| data.project.visibility.is_private());
    let fetch_error = move || {
        let error = repository.get()?.fetch_error?;
        Some(view! { <p class="notice bad">{format!("The last fetch failed. {error}")}</p> })
    };
    let facts = move || {
        view! {
            {move || repository.get().map(facts)}
            <Readers is_private />
        }
    };
    view! {
        {fetch_error}
        <Show when=move || data.read().can_manage && store.may_write() fallback=facts>
            <RepositoryForm id is_private repository query close />
        </Show>
    }
}

#[component]
fn RepositoryForm(
    id: ProjectId,
    is_private: Signal<bool>,
    repository: Signal<Option<Repository>>,
    query: RepositoryQuery,
    close: Callback<()>,
) -> impl IntoView {
    let overlays = use_overlays();
    let fields = Fields::of(repository);
    // It ends with this form, so a slow save cannot close one that was opened later.
    let done = Callback::new(move |()| close.run(()));
    let save = use_save(move |_| {
        let request = fields.request(id);
        async move {
            save_repository(request?).await?;
            query.refresh().await;
            overlays.say("Repository saved");
            done.try_run(());
            Ok(())
        }
    });
    let remove = use_command(move |_| async move {
        let question = Question::new("Remove the repository?", "Remove")
            .text("Its token is deleted. The branches of its tasks stay readable here, but can never be pushed again.");
        if overlays.confirm(question.dangerous()).await {
            remove_repository(id.into()).await?;
            done.try_run(());
            query.refresh().await;
        }
        Ok(())
    });

    let is_connected = move || repository.read().is_some();
    let moves = move || {
        let typed = fields.url.text.get();
        let saved = repository.get();
        saved.is_some_and(|saved| saved.url != typed.trim().trim_end_matches('/'))
    };
    let keeps_token = move || !moves() && repository.get().is_some_and(|saved| saved.has_token);
    let is_about_form = move || save.error().as_ref().and_then(refused_field).is_none();
    let verb = move || match (save.is_pending(), is_connected()) {
        (true, _) => "Checking…",
        (false, true) => "Save",
        (false, false) => "Connect",
    };
    view! {
        <Form save>
            <Checked field=fields.url save>
                <TextInput
                    field=fields.url
                    placeholder="https://github.com/acme/website.git"
                    autofocus=true
                />
            </Checked>
            <Show when=moves>
                <p class="notice">
                    "A new address is a new repository. The branches that tasks have now can never be pushed again, and the stored token is deleted."
                </p>
            </Show>
            <Checked field=fields.base_branch save>
                <TextInput
                    field=fields.base_branch
                    optional=true
                    placeholder="The repository's default branch"
                    hint="Each task's branch starts from it."
                />
            </Checked>
            <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
                <Checked field=fields.username save>
                    <TextInput
                        field=fields.username
                        optional=true
                        hint="Most hosts accept any name."
                    />
                </Checked>
                <Checked field=fields.token save>
                    <TextInput
                        field=fields.token
                        kind="password"
                        autocomplete="new-password"
                        optional=true
                        hint="It is never shown again, and no agent gets it."
                    />
                </Checked>
            </div>
            <Show when=keeps_token>
                <Checkbox
                    label="Delete the stored token"
                    checked=fields.drops_token
                    hint="Otherwise it is kept, unless you enter a new one."
                />
            </Show>
            <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
                <Checked field=fields.commit_name save>
                    <TextInput
                        field=fields.commit_name
                        optional=true
                        placeholder="The agent's name"
                    />
                </Checked>
                <Checked field=fields.commit_email save>
                    <TextInput
                        field=fields.commit_email
                        kind="email"
                        optional=true
                        placeholder="An address that takes no mail"
                    />
                </Checked>
            </div>
            <Checkbox
                label="Push the branches of open tasks automatically"
                checked=fields.auto_push
                hint="A private task's branch always waits for one of its managers."
            />
            <Readers is_private />
            <Show when=is_about_form>
                <FormError save />
            </Show>
            <div class="form-buttons">
                <Show when=is_connected>
                    <ActionButton action=remove class="danger mr-auto">
                        "Remove"
                    </ActionButton>
                </Show>
                <Button on:click=move |_| close.run(())>"Cancel"</Button>
                <SubmitButton save>{verb}</SubmitButton>
            </div>
        </Form>
    }
}

/// A field, with the refusal that is about it.
#[component]
fn Checked(field: Field, save: Save, children: Children) -> impl IntoView {
    let problem = Memo::new(move |_| {
        let (label, problem) = refused_field(&save.error()?)?;
        (label == field.label).then_some(problem)
    });
    let frame = NodeRef::<Div>::new();
    Effect::new(move |_| {
        let is_refused = problem.read().is_some();
        let frame = frame.get()?;
        let input = dom::find_all(&frame, "input").pop()?;
        input
            .set_attribute("aria-invalid", &is_refused.to_string())
            .ok()?;
        if is_refused {
            input.focus().ok()?;
        }
        Some(())
    });
    let alert = |problem: String| {
        view! {
            <p role="alert" class="text-bad wrap-anywhere">
                {problem}
            </p>
        }
    };
    view! {
        <div node_ref=frame class="grid grid-cols-1 content-start gap-1.5">
            {children()}
            {move || problem.get().map(alert)}
        </div>
    }
}

/// The label of the field that was refused, by the page or by the server, and the reason.
fn refused_field(error: &ApiError) -> Option<(&'static str, String)> {
    let details = error.details.as_ref()?.get(0)?;
    let named = details["path"][0].as_str()?;
    let (label, _) = NAMES
        .iter()
        .find(|(label, name)| named == *label || named == *name)?;
    Some((*label, capitalised(details["message"].as_str()?)))
}

#[component]
fn Readers(is_private: Signal<bool>) -> impl IntoView {
    move || {
        let (glyph, people) = if is_private.get() {
            (
                LuLock,
                "The project's members can read this code through its tasks, and so can anyone with whom one of those is shared.",
            )
        } else {
            (
                LuEye,
                "Everyone in the company can read this code through the project's tasks, even with no access to the repository itself.",
            )
        };
        view! {
            <p role="note" class="notice plain flex gap-2">
                <Icon glyph class="mt-0.5" />
                {format!("{people} The agents that work on them get a copy, with its history.")}
            </p>
        }
    }
}

fn facts(repository: Repository) -> impl IntoView {
    let pushed = if repository.auto_push {
        "Automatically, unless the task is private"
    } else {
        "By hand"
    };
    view! {
        <dl class="properties">
            <dt>"Address"</dt>
            <dd class="wrap-anywhere">{repository.url}</dd>
            <dt>"Base branch"</dt>
            <dd class="wrap-anywhere">{repository.base_branch}</dd>
            <dt>"Branches are pushed"</dt>
            <dd>{pushed}</dd>
        </dl>
    }
}
