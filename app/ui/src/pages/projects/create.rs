//! The dialog that creates a project.

use foldback_api::create_project;
use foldback_model::issues::Visibility;
use foldback_model::projects::CreateProject;
use icondata_lu::{LuBuilding2, LuLock, LuPlus};
use leptos::prelude::*;

use crate::address::use_navigator;
use crate::components::{Button, Dialog, Field, Form, Icon, Select, TextArea, TextInput};
use crate::data::use_save;
use crate::overlays::{Item, Mark};
use crate::store::use_store;

#[component]
pub(super) fn NewProject() -> impl IntoView {
    let store = use_store();
    let navigator = use_navigator();
    let is_open = RwSignal::new(false);
    let close = Callback::new(move |()| is_open.set(false));
    let name = Field::new("Name");
    let description = Field::new("Description");
    let visibility = RwSignal::new(Visibility::Open);
    let save = use_save(move |idempotency_key| {
        let request = name.parse().and_then(|name| {
            Ok(CreateProject {
                description: description.optional()?,
                visibility: Some(visibility.get()),
                idempotency_key,
                ..CreateProject::named(store.company_id(), name)
            })
        });
        async move {
            let project = create_project(request?).await?;
            // The project exists either way, and the socket brings it to the sidebar too.
            let _ = store.reload_shell().await;
            if !is_open.is_disposed() {
                navigator.go(&format!("/projects/{}", project.id));
            }
            Ok(())
        }
    });
    let choices = Signal::derive(|| {
        vec![
            Item::new(Visibility::Open, "Open to the company").mark(Mark::Icon(LuBuilding2)),
            Item::new(Visibility::Private, "Private").mark(Mark::Icon(LuLock)),
        ]
    });
    let readers = move || match visibility.get() {
        Visibility::Open => {
            "Everyone in the company can read it. A task in it can still be private."
        }
        Visibility::Private => {
            "Only you and the members you add can read it. Every task in it is private."
        }
    };
    view! {
        <Button class="primary" on:click=move |_| is_open.set(true)>
            <Icon glyph=LuPlus />
            "New project"
        </Button>
        <Dialog open=is_open on_close=close title="New project">
            <Form save verb="Create project" cancel=close>
                <TextInput field=name autofocus=true />
                <TextArea field=description placeholder="What it is for" />
                <Select label="Visibility" value=visibility options=choices />
                <p class="hint -mt-2">{move || readers().to_owned()}</p>
            </Form>
        </Dialog>
    }
}
