//! Saving the filters as a view, and renaming, sharing and deleting one. The API calls a view a status card.

use foldback_api::{create_status_card, delete_status_card, update_status_card};
use foldback_model::status_cards::{CardQuery, CreateStatusCard, UpdateStatusCard};
use foldback_model::task_list::{SavedView, TaskFilter};
use foldback_model::{CardId, RecordPath};
use icondata_lu::{LuLayers, LuPencil, LuTrash2, LuUser, LuUsers};
use leptos::prelude::*;

use super::filters::Filter;
use super::state::TaskList;
use crate::address::use_navigator;
use crate::components::{Button, Checkbox, Dialog, Field, Form, Icon, Menu, MenuItem, TextInput};
use crate::data::{part, use_command, use_save};
use crate::overlays::{Question, use_overlays};
use crate::store::{AppStore, use_store};

const SHARING_HINT: &str = "Colleagues see its name and filters, if they can read every task and project that it \
    names. Each sees only the tasks that they can read.";

#[component]
pub fn SaveView(list: TaskList) -> impl IntoView {
    let store = list.store;
    let address = list.address;
    let is_open = RwSignal::new(false);
    let name = Field::new("Name");
    let shared = RwSignal::new(false);
    let save = use_save(move |idempotency_key| async move {
        let display = untrack(|| address.display());
        let input = CreateStatusCard {
            company_id: store.company_id(),
            title: Some(name.parse()?),
            interest_prompt: name.parse()?,
            queries: Some(queries_for(&address.request.get_untracked()?.filter)),
            display: Some(display),
            shared: Some(shared.get_untracked()),
            agent_id: None,
            idempotency_key,
        };
        let card = create_status_card(input).await?;
        if is_open.try_set(false).is_none() {
            let path = store.view_path_with(card.id, display);
            address.navigator.go(&path);
        }
        store.reload_shell().await
    });
    let close = Callback::new(move |()| is_open.set(false));
    view! {
        <Button class="quiet small" on:click=move |_| is_open.set(true)>
            "Save view"
        </Button>
        <Dialog open=is_open on_close=close title="Save view">
            <Form save verb="Save" cancel=close>
                <TextInput
                    field=name
                    autofocus=true
                    hint="The view keeps these filters, the layout and the order. It is listed in the sidebar."
                />
                <Checkbox label="Share with the company" checked=shared hint=SHARING_HINT />
            </Form>
        </Dialog>
    }
}

fn queries_for(filter: &TaskFilter) -> Vec<CardQuery> {
    let mut queries = filter.to_queries();
    // A tree shows all that is below a parent, and not just its subtasks.
    if filter.nested {
        for query in &mut queries {
            query.descendant_of = std::mem::take(&mut query.parent_id);
        }
    }
    queries
}

/// Offers to keep a layout or an order that is not the view's own.
#[component]
pub fn SaveDisplay(list: TaskList, view: Signal<Option<SavedView>>) -> impl IntoView {
    let differs = move || {
        let view = view.get();
        view.is_some_and(|view| view.can_change && view.display != list.address.display())
    };
    let save = use_command(move |_| async move {
        let Some(view) = view.get_untracked() else {
            return Ok(());
        };
        let input = UpdateStatusCard {
            display: Some(untrack(|| list.address.display())),
            ..unchanged(view.id)
        };
        update_status_card(input).await?;
        list.store.reload_shell().await
    });
    view! {
        <Show when=differs>
            <Button class="quiet small" on:click=move |_| save.run()>
                "Save layout and order"
            </Button>
        </Show>
    }
}

/// What a view filters by, as chips that cannot be changed.
#[component]
pub fn ViewFilters(view: Signal<Option<SavedView>>) -> impl IntoView {
    let store = use_store();
    move || {
        let queries = view.get()?.queries;
        let chips = queries.iter().enumerate().map(|(index, query)| {
            let text = describe(store, query);
            view! {
                {(index > 0).then(|| view! { <span class="hint">"or"</span> })}
                <span class="chip h-auto min-h-6.5 bg-shade py-1 font-normal whitespace-normal text-soft shadow-none">
                    <Icon glyph=LuLayers class="size-3.5" />
                    <span class="min-w-0 wrap-anywhere">{text}</span>
                </span>
            }
        });
        Some(chips.collect_view())
    }
}

fn describe(store: AppStore, query: &CardQuery) -> String {
    let mut parts = Vec::new();
    for filter in Filter::ALL {
        let values = filter.values_in(query);
        if !values.is_empty() {
            parts.push(format!(
                "{}: {}",
                filter.label(),
                filter.describe(store, &values)
            ));
        }
    }
    parts.extend(query.due_from.map(|day| format!("Due from {day}")));
    parts.extend(query.due_to.map(|day| format!("Due by {day}")));
    parts.extend(query.q.as_ref().map(|words| format!("“{words}”")));
    if parts.is_empty() {
        "Every task".into()
    } else {
        parts.join(" · ")
    }
}

#[component]
pub fn ViewControls(view: Signal<Option<SavedView>>) -> impl IntoView {
    let audience = move || {
        let (glyph, text) = if view.get()?.shared {
            (LuUsers, "Shared")
        } else {
            (LuUser, "Only you")
        };
        Some(view! {
            <span class="badge">
                <Icon glyph />
                {text}
            </span>
        })
    };
    let changeable = move || {
        view.get()
            .filter(|view| view.can_change)
            .map(|view| view.id)
    };
    view! {
        {audience}
        <For each=changeable key=|id| *id let:id>
            <ViewMenu id view />
        </For>
    }
}

fn unchanged(id: CardId) -> UpdateStatusCard {
    UpdateStatusCard {
        id,
        title: None,
        interest_prompt: None,
        queries: None,
        display: None,
        shared: None,
    }
}

#[component]
fn ViewMenu(id: CardId, view: Signal<Option<SavedView>>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let title = part(view, |view| {
        view.as_ref()
            .map(|view| view.title.clone())
            .unwrap_or_default()
    });
    let is_shared = part(view, |view| view.as_ref().is_some_and(|view| view.shared));

    let is_renaming = RwSignal::new(false);
    let name = Field::following("Name", title);
    let rename = use_save(move |_| async move {
        update_status_card(UpdateStatusCard {
            title: Some(name.parse()?),
            ..unchanged(id)
        })
        .await?;
        is_renaming.try_set(false);
        store.reload_shell().await
    });
    let share = use_command(move |_| async move {
        let shares = !is_shared.get_untracked();
        let title = title.get_untracked();
        let question = if shares {
            Question::new(format!("Share “{title}” with the company?"), "Share").text(SHARING_HINT)
        } else {
            Question::new(format!("Stop sharing “{title}”?"), "Stop sharing")
                .text("Only whoever made it will see it.")
        };
        if overlays.confirm(question).await {
            update_status_card(UpdateStatusCard {
                shared: Some(shares),
                ..unchanged(id)
            })
            .await?;
        }
        Ok(())
    });
    let delete = use_command(move |_| async move {
        let question = Question::new(
            format!("Delete the view “{}”?", title.get_untracked()),
            "Delete",
        );
        if overlays
            .confirm(question.text("Its tasks stay as they are.").dangerous())
            .await
        {
            delete_status_card(RecordPath { id }).await?;
            navigator.go(&store.path("issues"));
            store.reload_shell().await?;
        }
        Ok(())
    });
    let close = Callback::new(move |()| is_renaming.set(false));
    view! {
        <Menu label="View actions">
            <MenuItem glyph=LuPencil on:click=move |_| is_renaming.set(true)>
                "Rename"
            </MenuItem>
            <MenuItem glyph=LuUsers on:click=move |_| share.run()>
                {move || if is_shared.get() { "Stop sharing" } else { "Share" }}
            </MenuItem>
            <hr />
            <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                "Delete view"
            </MenuItem>
        </Menu>
        <Dialog open=is_renaming on_close=close title="Rename view">
            <Form save=rename verb="Save" cancel=close>
                <TextInput field=name autofocus=true />
            </Form>
        </Dialog>
    }
}
