//! The picker that adds and removes labels, and makes one of what was typed.

use foldback_api::create_label;
use foldback_model::labels::{CreateLabel, LabelEntry};
use foldback_model::{ApiError, ApiResult, ErrorCode, LabelId};
use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::Target;
use crate::components::task_edits::{Edit, Property};
use crate::overlays::{Item, Mark, Picker, Prompt, narrowed};

const AUDIENCE: &str = "Type a new name to create a label. Everyone in the company sees the names of labels, even of \
    one that only a private task has.";

#[derive(Clone, PartialEq)]
enum Offer {
    Label(LabelId),
    NewLabel(String),
}

pub(super) fn label_prompt(target: Target) -> Prompt {
    let store = target.store;
    // Those that are ticked at the start come first, and then no option moves under the pointer.
    let labels = untrack(|| store.shell().labels.clone());
    let mut first = Vec::from_iter(labels.iter().map(|label| label.id));
    first.retain(|id| untrack(|| target.has_label(*id)));

    let offer = move |typed: &str| {
        let mut labels = store.shell().labels.clone();
        labels.sort_by_key(|label| !first.contains(&label.id));
        offers(labels, typed)
    };
    let ticks = target.clone();
    let is_ticked = move |offer: &Offer| matches!(offer, Offer::Label(id) if ticks.has_label(*id));
    let toggle = move |offer| match offer {
        Offer::Label(id) if untrack(|| target.has_label(id)) => {
            (target.apply)(Edit::RemoveLabel(id));
        }
        Offer::Label(id) => (target.apply)(Edit::AddLabels(vec![id])),
        Offer::NewLabel(name) => target.overlays.spawn(add_new(target.clone(), name)),
    };
    Picker::new(Property::Labels.label(), Vec::new())
        .offering(offer)
        .ticked(is_ticked)
        .for_several(toggle)
        .footer(|| view! { <p class="hint">{AUDIENCE}</p> })
}

impl Target {
    fn has_label(&self, id: LabelId) -> bool {
        (self.has)(&Edit::AddLabels(vec![id]))
    }
}

fn offers(labels: Vec<LabelEntry>, typed: &str) -> Vec<Item<Offer>> {
    let name = Vec::from_iter(typed.split_whitespace()).join(" ");
    let lowered = name.to_lowercase();
    let is_taken = labels
        .iter()
        .any(|label| label.name.to_lowercase() == lowered);
    let item = |label: LabelEntry| {
        Item::new(Offer::Label(label.id), label.name).mark(Mark::Color(label.color))
    };
    let mut items = narrowed(labels.into_iter().map(item).collect(), typed);
    if !name.is_empty() && !is_taken {
        let text = format!("Create label “{name}”");
        items.push(Item::new(Offer::NewLabel(name), text).mark(Mark::Icon(LuPlus)));
    }
    items
}

async fn add_new(target: Target, name: String) -> ApiResult<()> {
    let name = name.parse();
    let input = CreateLabel {
        company_id: target.store.company_id(),
        name: name.map_err(|problem| ApiError::invalid("Label", problem))?,
        color: None,
        idempotency_key: None,
    };
    let id = match create_label(input).await {
        Ok(label) => label.id,
        // A colleague, or a second press, has just made it.
        Err(error) => existing_label(&error).ok_or(error)?,
    };
    (target.apply)(Edit::AddLabels(vec![id]));
    target.store.reload_shell().await
}

fn existing_label(error: &ApiError) -> Option<LabelId> {
    if error.code != ErrorCode::AlreadyExists {
        return None;
    }
    error.details.as_ref()?["labelId"].as_str()?.parse().ok()
}
