//! Your conversations, the latest first.

use foldback_model::Subject;
use foldback_model::conversations::Conversation;
use leptos::prelude::*;

use crate::components::{Ago, Pager, Person, Rows, Section};
use crate::data::{Records, Shows, part};

impl Shows for Conversation {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
        records.company_id = Some(self.company_id);
        records.name(&None, self.agent_id);
    }
}

#[component]
pub(super) fn Earlier(
    conversations: Signal<Vec<Conversation>>,
    has_more: Signal<bool>,
) -> impl IntoView {
    view! {
        <Show when=move || !conversations.read().is_empty()>
            <Section title="Earlier conversations">
                <ul class="rows">
                    <Rows each=conversations key=|listed: &Conversation| listed.id children=row />
                </ul>
            </Section>
        </Show>
        <Pager has_more />
    }
}

fn row(conversation: Signal<Conversation>) -> AnyView {
    let href = format!("/conversations/{}", conversation.read_untracked().id);
    let agent = move || {
        let subject = Subject::Agent(conversation.read().agent_id?);
        Some(view! { <Person subject /> })
    };
    view! {
        <li>
            <a class="row gap-y-0.5 max-sm:flex-wrap max-sm:py-2.5" href=href>
                <span class="min-w-0 grow truncate font-medium max-sm:w-full">
                    {move || conversation.read().title.clone()}
                </span>
                <span class="flex max-w-40 shrink-0 text-soft">{agent}</span>
                <span class="hint ml-auto w-20 shrink-0 text-right">
                    <Ago time=part(conversation, |conversation| conversation.updated_at) />
                </span>
            </a>
        </li>
    }
    .into_any()
}
