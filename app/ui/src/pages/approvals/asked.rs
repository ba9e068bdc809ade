//! What an approval asks for: its prose as Markdown, and its other fields as rows.

use foldback_model::approvals::{ApprovalPageData, ApprovalType, RenderedField};
use foldback_model::{AgentId, Subject};
use icondata_lu::{LuArrowRight, LuCodeXml};
use leptos::prelude::*;
use serde_json::Value;

use super::page::Shown;
use crate::components::fields::{FieldRows, field_name};
use crate::components::{Avatar, Button, Icon, Section};
use crate::data::part;
use crate::pages::agents::with_plain_way;
use crate::store::use_store;

#[component]
pub(super) fn Asked(shown: Shown) -> impl IntoView {
    let store = use_store();
    // Rendering can tuck text away, such as a link's target, and the board may want to see all that it approves.
    let as_sent = RwSignal::new(false);
    let texts = part(shown.data, |data| data.texts.clone());
    let fields = part(shown.data, move |data| {
        if as_sent.get() {
            data.approval.payload.clone()
        } else {
            other_fields(data)
        }
    });
    let has_texts = move || !as_sent.get() && !texts.read().is_empty();
    let has_fields = move || {
        fields
            .read()
            .as_object()
            .is_none_or(|fields| !fields.is_empty())
    };
    let actions = move || {
        view! {
            <Show when=move || !texts.read().is_empty()>
                <Button
                    class="quiet small -mr-2 aria-pressed:bg-hover"
                    attr:aria-pressed=move || as_sent.get().to_string()
                    on:click=move |_| as_sent.update(|as_sent| *as_sent = !*as_sent)
                >
                    <Icon glyph=LuCodeXml class="size-3.5" />
                    "Show as sent"
                </Button>
            </Show>
        }
    };
    let approval = shown.approval.get_untracked();
    let hired_agent = approval
        .hired_agent_id()
        .map(|id| view! { <HiredAgent id /> });
    let costs = (approval.r#type == ApprovalType::BudgetOverrideRequired).then(|| {
        view! {
            <a class="row px-4 font-medium" href=store.path("costs")>
                "See the costs, or raise it by another amount"
                <Icon glyph=LuArrowRight class="ml-auto text-soft" />
            </a>
        }
    });
    view! {
        <Section title="What is asked" actions>
            <div class="rows">
                <Show when=has_texts>
                    <dl class="grid grid-cols-1 gap-4 p-4">
                        {move || texts.get().into_iter().map(text).collect_view()}
                    </dl>
                </Show>
                <Show when=has_fields>
                    <div class="p-4">
                        <FieldRows fields />
                    </div>
                </Show>
                <Show when=move || !has_texts() && !has_fields()>
                    <p class="p-4 text-soft">"The request has only its title."</p>
                </Show>
                {hired_agent}
                {costs}
            </div>
        </Section>
    }
}

fn text(rendered: RenderedField) -> impl IntoView {
    let is_summary = rendered.field == "summary";
    let name = field_name(&[rendered.field]);
    view! {
        <div>
            <dt class="mb-1 text-soft wrap-anywhere" class:sr-only=is_summary>
                {name}
            </dt>
            <dd class="prose" inner_html=rendered.html />
        </div>
    }
}

/// The payload without what the page shows in another way.
fn other_fields(data: &ApprovalPageData) -> Value {
    let approval = &data.approval;
    let is_hire = approval.hired_agent_id().is_some();
    let mut payload = approval.payload.clone();
    if is_hire {
        payload = with_plain_way(payload);
    }
    let Value::Object(mut fields) = payload else {
        return approval.payload.clone();
    };
    fields.retain(|_, value| !value.is_null());
    for text in &data.texts {
        fields.remove(&text.field);
    }
    if is_hire {
        fields.remove("agentId");
    }
    if approval.payload["title"] == approval.title() {
        fields.remove("title");
    }
    Value::Object(fields)
}

#[component]
fn HiredAgent(id: AgentId) -> impl IntoView {
    view! {
        <a class="row px-4 font-medium" href=format!("/agents/{id}")>
            <Avatar subject=Subject::Agent(id) />
            "Open the agent's page"
            <Icon glyph=LuArrowRight class="ml-auto text-soft" />
        </a>
    }
}
