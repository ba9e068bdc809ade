//! The frame of the pages outside any company, and the way out.

use foldback_api::sign_out;
use foldback_model::ErrorCode;
use foldback_model::accounts::SignOut;
use leptos::prelude::*;

use crate::components::ActionButton;
use crate::data::{Save, use_command};
use crate::store::use_store;

#[component]
pub fn Doorway(#[prop(optional)] wide: bool, children: Children) -> impl IntoView {
    let store = use_store();
    Effect::new(move || store.clear());
    let width = if wide { "max-w-2xl" } else { "max-w-sm" };
    view! {
        <main class="grid min-h-dvh grid-cols-1 content-center justify-items-center gap-6 bg-shade p-4">
            <p class="flex items-center gap-2 text-lg font-semibold tracking-tight">
                <img src="/favicon.svg" alt="" class="size-7" />
                "Foldback"
            </p>
            <div class=format!(
                "card grid w-full grid-cols-1 gap-4 rounded-xl p-6 shadow-sm {width}",
            )>{children()}</div>
        </main>
    }
}

pub(super) fn use_sign_out() -> Save {
    let store = use_store();
    use_command(move |_| async move {
        if let Err(error) = sign_out(SignOut {}).await
            && error.code != ErrorCode::Unauthenticated
        {
            return Err(error);
        }
        store.discard_all_drafts();
        // A page from the server leaves nothing of this person in memory.
        let _ = location().assign("/sign-in");
        Ok(())
    })
}

#[component]
pub fn SignOutButton() -> impl IntoView {
    let action = use_sign_out();
    view! { <ActionButton action>"Sign out"</ActionButton> }
}
