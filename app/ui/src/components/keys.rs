//! Keys, and secrets that are shown once.

use chrono::Utc;
use foldback_model::{ApiResult, KeyId, Time};
use leptos::prelude::*;

use super::{Button, ago, empty, keyed_rows};
use crate::screen::{Question, Then, screen};

#[component]
pub fn Secret(label: &'static str) -> impl IntoView {
    let screen = screen();
    move || {
        let text = screen.secret.get()?;
        let copied = text.clone();
        let copy = move |_| {
            // The clipboard exists only over HTTPS and on localhost.
            if window().is_secure_context() {
                let _ = window().navigator().clipboard().write_text(&copied);
                screen.say("Copied");
            } else {
                screen.say("Select the text and copy it");
            }
        };
        Some(view! {
            <div class="grid gap-2 rounded-lg bg-good-wash p-3">
                <p class="font-medium text-good">{label} ". Copy it now: it is not shown again."</p>
                <div class="flex gap-2">
                    <input class="control font-mono text-xs" readonly aria-label=label value=text />
                    <button class="button" on:click=copy>
                        "Copy"
                    </button>
                </div>
            </div>
        })
    }
}

pub struct KeyRow {
    pub id: KeyId,
    pub name: String,
    pub note: Option<String>,
    pub expires_at: Option<Time>,
    pub last_used_at: Option<Time>,
    pub revoked: bool,
    pub may_revoke: bool,
}

pub fn key_rows<F>(
    keys: Vec<KeyRow>,
    revoke: impl Fn(KeyId) -> F + Copy + Send + 'static,
) -> AnyView
where
    F: Future<Output = ApiResult<Then>> + 'static,
{
    if keys.is_empty() {
        return empty("No keys yet.");
    }
    let screen = screen();
    let revoke = move |id| async move { revoke(id).await.inspect(|_| screen.secret.set(None)) };
    let row = |key: KeyRow| {
        let expired = key.expires_at.is_some_and(|end| end < Utc::now());
        let question = Question {
            title: format!("Revoke {}?", key.name),
            text: "Whatever uses it stops working at once.".into(),
            verb: "Revoke",
        };
        let label = format!("Revoke {}", key.name);
        let state = match (key.revoked, expired) {
            (true, _) => view! { <span class="badge">"Revoked"</span> }.into_any(),
            (_, true) => view! { <span class="badge">"Expired"</span> }.into_any(),
            _ if key.may_revoke => view! {
                <Button class="quiet" label question action=move || revoke(key.id)>
                    "Revoke"
                </Button>
            }
            .into_any(),
            _ => ().into_any(),
        };
        let used = key
            .last_used_at
            .map_or("Never used".into_any(), |at| ("Used ", ago(at)).into_any());
        let ends = key
            .expires_at
            .filter(|_| !expired && !key.revoked)
            .map(|end| (" · expires ", ago(end)));
        view! {
            <li class="row">
                <div class="min-w-0 grow">
                    <p class="truncate font-medium">{key.name}</p>
                    <p class="hint">{key.note.map(|note| note + " · ")} {used} {ends}</p>
                </div>
                {state}
            </li>
        }
    };
    view! { <ul class="rows">{keyed_rows(keys, |key| key.id, row)}</ul> }.into_any()
}
