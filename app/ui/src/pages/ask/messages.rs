//! What people write. Yours stand on the right, and everyone else's under their name.

use foldback_model::Subject;
use foldback_model::issues::Comment;
use leptos::prelude::*;

use crate::components::{Ago, Person};
use crate::shell::use_kept;
use crate::store::use_store;

const BUBBLE: &str =
    "prose ml-auto w-fit max-w-[85%] rounded-2xl rounded-br-md bg-accent-wash px-3.5 py-2";

/// Carries a first question to its conversation's page, which shows it while it loads.
#[derive(Clone, Copy)]
pub(super) struct FirstQuestion(StoredValue<Option<String>>);

pub(super) fn use_first_question() -> FirstQuestion {
    use_kept(|| FirstQuestion(StoredValue::new(None)))
}

impl FirstQuestion {
    pub fn keep(self, text: String) {
        self.0.try_set_value(Some(text));
    }

    pub fn take(self) -> Option<String> {
        self.0.try_update_value(Option::take).flatten()
    }
}

/// Your message, until the server has rendered it.
#[component]
pub(super) fn Sending(text: String) -> impl IntoView {
    view! {
        <div data-sending="" class=format!("{BUBBLE} whitespace-pre-wrap opacity-70")>
            {text}
        </div>
    }
}

pub(super) fn message(comment: Comment) -> AnyView {
    let Some(author) = comment.author() else {
        return view! { <p class="notice">{comment.body}</p> }.into_any();
    };
    if author == use_store().me() {
        return view! { <div class=BUBBLE inner_html=comment.body_html.unwrap_or_default() /> }
            .into_any();
    }
    view! {
        <div class="grid grid-cols-1 gap-2">
            <Byline author time=comment.created_at />
            <div class="prose" inner_html=comment.body_html.unwrap_or_default() />
        </div>
    }
    .into_any()
}

#[component]
pub(super) fn Byline(author: Subject, time: foldback_model::Time) -> impl IntoView {
    view! {
        <div class="flex items-center gap-2 font-medium">
            <Person subject=author />
            <span class="hint">
                <Ago time />
            </span>
        </div>
    }
}
