//! Shows a text in place of its form from the moment that it is sent. Only the server renders Markdown, so it is plain
//! until the server has answered.

use chrono::Utc;
use leptos::prelude::*;

use super::Uploads;
use crate::components::comments::CommentCard;
use crate::data::Save;
use crate::store::use_store;

/// Put the form inside it. The form comes back if the save fails, or if its author types on.
#[component]
pub fn ShownWhenSent(
    save: Save,
    text: RwSignal<String>,
    #[prop(optional)] uploads: Option<Uploads>,
    /// Draws the text as a new comment.
    #[prop(optional)]
    as_comment: bool,
    children: Children,
) -> impl IntoView {
    let store = use_store();
    let sent = Memo::new(move |last: Option<&Option<String>>| {
        let is_uploading = uploads.is_some_and(|uploads| uploads.count() > 0);
        if !save.is_pending() || is_uploading {
            return None;
        }
        let earlier = last.cloned().flatten();
        Some(earlier.unwrap_or_else(|| text.get_untracked()))
    });
    let is_shown = Memo::new(move |_| sent.get() == Some(text.get()));

    let plain_text = move || {
        view! {
            <div aria-busy="true" class="prose whitespace-pre-wrap">
                {text.get_untracked()}
            </div>
        }
    };
    let stand_in = move || {
        if !as_comment {
            return plain_text().into_any();
        }
        view! {
            <CommentCard author=store.me() on_behalf_of=None created_at=Utc::now()>
                {plain_text()}
            </CommentCard>
        }
        .into_any()
    };
    view! {
        {move || is_shown.get().then(stand_in)}
        // Out of sight, the form keeps the focus, so that the next key is not taken for a shortcut.
        <div class:sr-only=move || is_shown.get()>{children()}</div>
    }
}
