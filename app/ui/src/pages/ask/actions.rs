//! What can be done to a conversation as a whole.

use foldback_api::{cancel_run, turn_into_task};
use foldback_model::conversations::{Conversation, TurnIntoTask};
use foldback_model::{RecordPath, RunId};
use icondata_lu::{LuListTodo, LuSquare, LuTrash2, LuUsers};
use leptos::prelude::*;

use super::conversation::OpenConversation;
use crate::address::use_navigator;
use crate::components::{
    ActionButton, Button, Dialog, Field, Form, Icon, Menu, MenuItem, MenuLink, TextInput,
};
use crate::data::{use_command, use_save};
use crate::overlays::use_overlays;
use crate::pages::bin::delete_task;
use crate::store::use_store;

/// For the conversation's managers.
#[component]
pub(super) fn Actions(conversation: Signal<Conversation>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let Conversation { id, identifier, .. } = conversation.get_untracked();
    let is_turning = RwSignal::new(false);
    let close = Callback::new(move |()| is_turning.set(false));
    let delete = use_command(move |_| {
        let page = location().pathname();
        async move {
            if delete_task(overlays, id).await? && location().pathname() == page {
                navigator.go(&store.path("ask"));
            }
            Ok(())
        }
    });
    let task_path = format!("/issues/{identifier}");
    view! {
        <Button on:click=move |_| is_turning.set(true)>
            <Icon glyph=LuListTodo class="size-3.5" />
            <span class="max-sm:sr-only">"Turn into a task"</span>
        </Button>
        <Menu label="Conversation actions">
            <MenuLink glyph=LuUsers href=task_path>
                "Sharing and details"
            </MenuLink>
            <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                "Delete"
            </MenuItem>
        </Menu>
        <Dialog open=is_turning on_close=close title="Turn into a task">
            <TaskForm conversation=conversation.get_untracked() close />
        </Dialog>
    }
}

#[component]
fn TaskForm(conversation: Conversation, close: Callback<()>) -> impl IntoView {
    let navigator = use_navigator();
    let id = conversation.id;
    let title = Field::holding("Title", conversation.title);
    let save = use_save(move |_| {
        let title = title.parse();
        async move {
            let request = TurnIntoTask {
                id: id.into(),
                title: Some(title?),
            };
            let task = turn_into_task(request).await?;
            navigator.go(&format!("/issues/{}", task.identifier));
            Ok(())
        }
    });
    view! {
        <Form save verb="Turn into a task" cancel=close>
            <TextInput field=title autofocus=true />
            <p class="text-soft">
                "The task keeps these messages, and stays private. It waits in the backlog until you move it to To do, which wakes the agent."
            </p>
        </Form>
    }
}

/// `runs` has the newest first, so that stopping one does not let the next begin.
#[component]
pub(super) fn Stop(runs: Signal<Vec<RunId>>, open: OpenConversation) -> impl IntoView {
    let action = use_command(move |_| {
        let runs = runs.get_untracked();
        async move {
            for id in runs {
                cancel_run(RecordPath { id }).await?;
            }
            open.query.refresh().await;
            Ok(())
        }
    });
    view! {
        <Show when=move || !runs.read().is_empty()>
            <ActionButton action class="small ml-auto">
                <Icon glyph=LuSquare class="size-3" />
                "Stop"
            </ActionButton>
        </Show>
    }
}
