//! What an edit of an agent ends with.

use leptos::prelude::*;

use crate::components::{Button, FormError, SubmitButton};
use crate::data::Save;

/// Its children are the field for the reason. `class` places it.
#[component]
pub(super) fn SaveBar(
    save: Save,
    on_discard: Callback<()>,
    class: &'static str,
    children: Children,
) -> impl IntoView {
    view! {
        <div class=format!("sticky flex flex-wrap items-end gap-2 {class}")>
            <FormError save />
            <div class="flex-1 basis-56">{children()}</div>
            <Button class="md:h-8" on:click=move |_| on_discard.run(())>
                "Discard"
            </Button>
            <SubmitButton save class="md:h-8">
                "Save"
            </SubmitButton>
        </div>
    }
}
