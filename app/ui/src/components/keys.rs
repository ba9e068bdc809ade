//! Keys, and secrets that are shown once.

use chrono::Utc;
use foldback_model::{ApiError, ErrorCode, KeyId, Time};
use icondata_lu::{LuCopy, LuKeyRound};
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Ago, Button, Icon, Rows};
use crate::dom;
use crate::overlays::{Question, use_overlays};

/// Shows nothing while `text` is None.
#[component]
pub fn Secret(label: &'static str, text: RwSignal<Option<String>>) -> impl IntoView {
    let overlays = use_overlays();
    let input = NodeRef::<Input>::new();
    // It may appear far from the button that made it.
    Effect::new(move || {
        if let Some(input) = input.get()
            && text.read().is_some()
        {
            dom::reveal(&input);
        }
    });
    let copy = move |_| {
        let select = || input.get_untracked().map(|input| input.select());
        overlays.copy(&text.get_untracked().unwrap_or_default(), select);
    };
    view! {
        <Show when=move || text.read().is_some()>
            <div class="grid grid-cols-1 gap-2 rounded-lg bg-good-wash p-3">
                <p class="font-medium text-good">{label} ". Copy it now: it is not shown again."</p>
                <div class="flex gap-2">
                    <input
                        node_ref=input
                        class="control font-mono text-xs"
                        readonly
                        aria-label=label
                        prop:value=move || text.get().unwrap_or_default()
                    />
                    <Button on:click=copy>
                        <Icon glyph=LuCopy class="size-3.5" />
                        "Copy"
                    </Button>
                </div>
            </div>
        </Show>
    }
}

/// Rewords the refusal that a retry gets when the first reply, which held the secret, was lost.
pub fn explain_lost_secret(error: ApiError) -> ApiError {
    let names_first_try = error
        .details
        .as_ref()
        .is_some_and(|details| details["id"].is_string());
    if error.code != ErrorCode::AlreadyExists || !names_first_try {
        return error;
    }
    ErrorCode::AlreadyExists
        .because("Your first try was saved, but its secret cannot be shown again. End that one, and make another.")
}

#[derive(Clone, PartialEq)]
pub struct KeyRow {
    pub id: KeyId,
    pub name: String,
    pub note: Option<String>,
    pub expires_at: Option<Time>,
    pub last_used_at: Option<Time>,
    pub revoked: bool,
    pub may_revoke: bool,
}

#[component]
pub fn KeyRows(
    #[prop(into)] keys: Signal<Vec<KeyRow>>,
    /// Called once the person has confirmed.
    #[prop(into)]
    revoke: Callback<KeyId>,
) -> impl IntoView {
    view! {
        <ul class="rows">
            <Rows each=keys key=|key| key.id let:row>
                <Key row revoke />
            </Rows>
        </ul>
        <Show when=move || keys.read().is_empty()>
            <p class="notice plain">"No keys yet."</p>
        </Show>
    }
}

#[component]
fn Key(row: Signal<KeyRow>, revoke: Callback<KeyId>) -> impl IntoView {
    let overlays = use_overlays();
    let ask = move |_| {
        let key = row.get_untracked();
        let question = Question::new(format!("Revoke {}?", key.name), "Revoke")
            .text("Whatever uses it stops working at once.")
            .dangerous();
        spawn_local(async move {
            if overlays.confirm(question).await {
                revoke.try_run(key.id);
            }
        });
    };
    let ending = Memo::new(move |_| {
        let key = row.read();
        if key.revoked {
            return Some("Revoked");
        }
        key.expires_at
            .is_some_and(|end| end < Utc::now())
            .then_some("Expired")
    });
    let facts = move || {
        let key = row.get();
        let note = key.note.map(|note| note + " · ");
        let used = match key.last_used_at {
            Some(time) => view! {
                "Used "
                <Ago time />
            }
            .into_any(),
            None => "Never used".into_any(),
        };
        let end = if ending.get().is_none() {
            key.expires_at
        } else {
            None
        };
        view! {
            {note}
            {used}
            {end
                .map(|time| {
                    view! {
                        " · expires "
                        <Ago time />
                    }
                })}
        }
    };
    let label = format!("Revoke {}", row.read_untracked().name);
    view! {
        <li class="row py-2" class:bg-shade=move || ending.get().is_some()>
            <Icon glyph=LuKeyRound class="text-soft" />
            <div class="min-w-0 grow">
                <p class="truncate font-medium" class:text-soft=move || ending.get().is_some()>
                    {row.read_untracked().name.clone()}
                </p>
                <p class="hint">{facts}</p>
            </div>
            {move || ending.get().map(|ending| view! { <span class="badge">{ending}</span> })}
            <Show when=move || ending.get().is_none() && row.read().may_revoke>
                <Button class="quiet" label=label.clone() on:click=ask>
                    "Revoke"
                </Button>
            </Show>
        </li>
    }
}
