//! The rest of a task's sources: hidden work above it, a seal, and the task that handed it off.

use foldback_model::issues::UpdateIssue;
use foldback_model::oversight::Audience;
use foldback_model::{IssueId, Patch};
use icondata_lu::{LuEyeOff, LuGitBranch, LuStamp};
use leptos::prelude::*;

use super::controls::Controls;
use super::readers::source_title;
use crate::components::Button;
use crate::data::part;
use crate::overlays::Question;

const HIDDEN: &str = "More people inherit access from work above it that you cannot read.";
const SEALED: &str = "Sealed: this task was private before the work above it was, so that work's readers cannot read it.";
const HANDED_OFF: &str = "An agent created this task while it worked on another.";

#[component]
pub(super) fn Ties(controls: Controls, audience: Signal<Audience>) -> impl IntoView {
    let private = part(audience, |audience| audience.visibility.is_private());
    let ties = part(audience, |audience| audience.ties);
    move || {
        if !private.get() {
            return None;
        }
        let ties = ties.get()?;
        let id = controls.scope.task_id()?;
        let hidden = ties.others_inherit.then(|| tie(LuEyeOff, HIDDEN, None));
        let seal = ties.sealed.then(|| {
            let lift = move |_| controls.run(controls.questions.lift_seal(id));
            let button = view! {
                <Button class="small" on:click=lift>
                    "Lift seal"
                </Button>
            };
            tie(LuStamp, SEALED, Some(button.into_any()))
        });
        let handoff = ties.handed_off.then(|| {
            let button = view! {
                <Button class="small" on:click=move |_| cut_handoff(controls, id)>
                    "Cut handoff"
                </Button>
            };
            tie(LuGitBranch, HANDED_OFF, Some(button.into_any()))
        });
        Some((hidden, seal, handoff))
    }
}

fn tie(glyph: icondata_core::Icon, words: &'static str, button: Option<AnyView>) -> AnyView {
    view! {
        <div class="source">
            {source_title(glyph, words.into_any())}
            {button.map(|button| view! { <div class="pt-1.5 pl-8.5">{button}</div> })}
        </div>
    }
    .into_any()
}

fn cut_handoff(controls: Controls, id: IssueId) {
    let question = Question::new("Cut the handoff?", "Cut handoff")
        .text("Whoever can read this task only through the one that it came from will lose it.");
    let update = UpdateIssue {
        handoff_from_id: Patch::Clear,
        ..UpdateIssue::of(id)
    };
    controls.run(controls.questions.update_if_confirmed(question, update));
}
