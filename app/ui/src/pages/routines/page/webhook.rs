//! How to call a webhook: its URL, its secret while that is new, and an example.

use foldback_model::routines::{SigningMode, Trigger};
use icondata_lu::LuCopy;
use leptos::html::Code;
use leptos::prelude::*;

use crate::components::IconButton;
use crate::components::keys::Secret;
use crate::data::part;
use crate::dom;
use crate::overlays::use_overlays;
use crate::store::use_store;

pub(super) fn explain(mode: SigningMode) -> &'static str {
    match mode {
        SigningMode::Bearer => "The sender puts the secret itself in the Authorization header.",
        SigningMode::HmacSha256 => {
            "The sender signs the time and the body, so the secret never travels and an old request is refused."
        }
        SigningMode::GithubHmac => {
            "Give GitHub the URL and the secret, and choose the content type application/json."
        }
    }
}

/// A shell script that reads the secret from `SECRET`.
fn example(mode: SigningMode, url: &str) -> String {
    const DIGEST: &str = r#"openssl dgst -sha256 -hmac "$SECRET" | sed 's/.* //'"#;
    let mut lines = vec![r#"BODY='{"note":"Hello"}'"#.to_owned()];
    let headers: &[&str] = match mode {
        SigningMode::Bearer => &["Authorization: Bearer $SECRET"],
        SigningMode::HmacSha256 => {
            lines.push("TIME=$(date +%s)".into());
            lines.push(format!(
                r#"SIGNATURE=$(printf %s "$TIME.$BODY" | {DIGEST})"#
            ));
            &[
                "X-Paperclip-Timestamp: $TIME",
                "X-Paperclip-Signature: sha256=$SIGNATURE",
            ]
        }
        SigningMode::GithubHmac => {
            lines.push(format!(r#"SIGNATURE=$(printf %s "$BODY" | {DIGEST})"#));
            &["X-Hub-Signature-256: sha256=$SIGNATURE"]
        }
    };
    lines.push(format!(r"curl '{url}' \"));
    lines.extend(headers.iter().map(|header| format!(r#"  -H "{header}" \"#)));
    lines.push(r#"  -H "Content-Type: application/json" -d "$BODY""#.into());
    lines.join("\n")
}

#[component]
pub(super) fn Webhook(trigger: Signal<Trigger>, secret: Signal<Option<String>>) -> impl IntoView {
    let store = use_store();
    let public_id = part(trigger, |trigger| trigger.public_id.clone());
    let mode = part(trigger, |trigger| {
        trigger.signing_mode.unwrap_or(SigningMode::Bearer)
    });
    let url = Signal::derive(move || {
        let origin = store.hydrated().then(|| location().origin().ok());
        let origin = origin.flatten().unwrap_or_default();
        let id = public_id.get().unwrap_or_default();
        format!("{origin}/api/routine-triggers/public/{id}/fire")
    });
    let script = Signal::derive(move || example(mode.get(), &url.get()));
    let shown_secret = RwSignal::new(secret.get_untracked());
    Effect::new(move || shown_secret.set(secret.get()));
    view! {
        <div class="grid grid-cols-1 gap-2 pb-1 sm:pl-7">
            <Copyable label="Webhook URL" text=url />
            <Secret label="Webhook secret" text=shown_secret />
            <details>
                <summary class="link w-fit cursor-pointer text-xs max-md:py-2.5">
                    "How to call it"
                </summary>
                <p class="hint my-2">
                    {move || explain(mode.get())}
                    " To try it from a shell, set SECRET to the secret and run this."
                </p>
                <Copyable label="Example" text=script />
            </details>
        </div>
    }
}

#[component]
fn Copyable(label: &'static str, text: Signal<String>) -> impl IntoView {
    let overlays = use_overlays();
    let code = NodeRef::<Code>::new();
    let copy = move |_| {
        let select = || {
            let element = code.get_untracked()?;
            dom::select_text(&element)
        };
        overlays.copy(&text.get_untracked(), select);
    };
    view! {
        <div
            role="group"
            aria-label=label
            class="flex items-start gap-1 rounded-md border bg-shade p-0.5"
        >
            <code
                node_ref=code
                class="min-w-0 grow self-center px-2 py-1.5 font-mono text-xs break-all whitespace-pre-wrap"
            >
                {text}
            </code>
            <IconButton glyph=LuCopy label="Copy" on:click=copy />
        </div>
    }
}
