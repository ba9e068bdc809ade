//! Opens the picker of labels, of the due date or of the goal, whose code is fetched with the dialogs.

use std::sync::Arc;

use foldback_model::ApiResult;
use futures::FutureExt;
use icondata_lu::LuCircleDashed;
use web_sys::HtmlElement;

use super::due_picker::due_prompt;
use super::label_picker::label_prompt;
use crate::components::task_edits::{Edit, Property};
use crate::lazy::work_on_demand;
use crate::overlays::{Item, Mark, Overlays, Picker, Prompt};
use crate::store::AppStore;

/// What a picker edits: some tasks, or the draft of one.
#[derive(Clone)]
pub struct Target {
    pub store: AppStore,
    pub overlays: Overlays,
    /// Whether an edit would change nothing. It reads signals, so that the ticks follow.
    pub has: Arc<dyn Fn(&Edit) -> bool + Send + Sync>,
    pub apply: Arc<dyn Fn(Edit) + Send + Sync>,
}

pub fn open_picker(property: Property, target: Target, anchor: Option<HtmlElement>) {
    let overlays = target.overlays;
    let prompt = prompt(property, target).boxed_local();
    overlays.pick_when_ready(property.label(), anchor, prompt);
}

work_on_demand!(
    async fn prompt(property: Property, target: Target) -> ApiResult<Prompt> {
        Ok(match property {
            Property::Labels => label_prompt(target),
            Property::Due => due_prompt(target),
            _ => goal_prompt(target),
        })
    }
);

fn goal_prompt(target: Target) -> Prompt {
    let none = Item::new(Edit::Goal(None), "No goal").mark(Mark::Icon(LuCircleDashed));
    Picker::goals(Property::Goal.label(), target.store)
        .filter_map(|id| Some(Edit::Goal(Some(id))))
        .first(none)
        .ticked(move |edit| (target.has)(edit))
        .for_one(move |edit| (target.apply)(edit))
}
