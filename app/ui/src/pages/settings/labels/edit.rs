//! The form that renames and recolours a label.

use foldback_api::update_label;
use foldback_model::ApiResult;
use foldback_model::labels::{Color, LabelEntry, UpdateLabel};
use leptos::prelude::*;

use super::Labels;
use crate::components::tracking::LabelDot;
use crate::components::{Field, Form, TextInput};
use crate::data::{part, use_save};

#[component]
pub(super) fn EditLabel(
    query: Labels,
    label: Signal<LabelEntry>,
    close: Callback<()>,
) -> impl IntoView {
    let name = Field::following("Name", part(label, |label| label.name.clone()));
    let color = Field::following("Colour", part(label, |label| label.color.clone()));
    let save = use_save(move |_| {
        let update = changes(&label.read(), name, color);
        async move {
            update_label(update?).await?;
            query.refresh().await;
            close.try_run(());
            Ok(())
        }
    });
    let swatch = move |(value, color_name): (&'static str, &'static str)| {
        view! {
            <button
                type="button"
                class="icon-button aria-pressed:bg-hover aria-pressed:ring-1 aria-pressed:ring-edge"
                aria-label=color_name
                aria-pressed=move || (color.text.get() == value).to_string()
                title=color_name
                on:click=move |_| color.text.set(value.into())
            >
                <span class="flex scale-175">
                    <LabelDot color=value.to_owned() />
                </span>
            </button>
        }
    };
    view! {
        <Form save verb="Save" cancel=close>
            <TextInput field=name hint="Everyone in the company sees it." autofocus=true />
            <div class="grid grid-cols-1 gap-2">
                <TextInput field=color />
                <div role="group" aria-label="Colours" class="flex flex-wrap gap-1">
                    {Color::PALETTE.into_iter().map(swatch).collect_view()}
                </div>
            </div>
        </Form>
    }
}

/// Only what differs is sent, so that a colleague's change to the other field stays.
fn changes(label: &LabelEntry, name: Field, color: Field) -> ApiResult<UpdateLabel> {
    let mut update = UpdateLabel {
        id: label.id,
        name: None,
        color: None,
    };
    if name.text.get_untracked() != label.name {
        update.name = Some(name.parse()?);
    }
    if color.text.get_untracked() != label.color {
        update.color = Some(color.parse()?);
    }
    Ok(update)
}
