//! The page that takes a first question. Its address can fill the form in, but never sends it.

use foldback_api::{list_agents_to_ask, list_conversations, start_conversation};
use foldback_model::companies::{GetCompany, Role};
use foldback_model::conversations::{
    AgentToAsk, Conversation, ListConversations, StartConversation,
};
use foldback_model::{Action, AgentId, ApiResult, CompanyId, ErrorCode, IssueId, Subject};
use icondata_lu::{LuBot, LuChevronDown, LuLock, LuMessageCircle};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::composer::{Composer, Outcome, Unsent, use_unsent};
use super::earlier::Earlier;
use super::messages::{Sending, use_first_question};
use crate::address::{use_navigator, use_parameter};
use crate::components::sharing::use_access_questions;
use crate::components::{
    Empty, Icon, PageBody, PageHeader, PageNumber, Person, PickerButton, use_page_number,
};
use crate::data::{Change, Entity, Loaded, Records, Save, Shows, part, use_query};
use crate::dom;
use crate::overlays::{Item, Mark, Picker, Question, use_overlays};
use crate::store::use_store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct AskData {
    agents: Vec<AgentToAsk>,
    conversations: Vec<Conversation>,
    has_more: bool,
}

shows!(AskData: agents, conversations);

impl Shows for AgentToAsk {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
        records.name(&None, Some(self.id));
    }
}

async fn load(company_id: CompanyId, role: Role, page: PageNumber) -> ApiResult<AskData> {
    let agents = async {
        if role < Role::Member {
            return Ok(Vec::new());
        }
        list_agents_to_ask(GetCompany { company_id }).await
    };
    let request = ListConversations {
        company_id,
        agent_id: None,
        limit: page.limit(),
        offset: page.offset(),
        cursor: None,
    };
    let (agents, conversations) = futures::try_join!(agents, list_conversations(request))?;
    let (conversations, has_more) = PageNumber::cut(conversations);
    Ok(AskData {
        agents,
        conversations,
        has_more,
    })
}

fn may_bring_news(change: &Change, data: &AskData, me: &Subject) -> bool {
    let is_listed = |id: IssueId| data.conversations.iter().any(|listed| listed.id == id);
    match (change.entity(), change.activity()) {
        (Some(Entity::Agent(_)), _) => true,
        (Some(Entity::Task(_)), Some(activity))
            if change.action() == Some(Action::IssueCreated) =>
        {
            activity.actor_id == me.id()
        }
        (Some(Entity::Task(id)), _) => is_listed(id),
        _ => false,
    }
}

#[component]
pub fn AskPage() -> impl IntoView {
    let store = use_store();
    let page = use_page_number();
    let query = use_query(
        move || page.get(),
        |shell, page| load(shell.company.id, shell.role, page),
    )
    .refresh_on(move |change, data| may_bring_news(change, data, &store.me()));
    let children = move |data: Signal<AskData>| {
        let has_agents = part(data, |data| !data.agents.is_empty());
        view! {
            <PageBody class="narrow">
                <Show when=move || store.may_write() && has_agents.get() fallback=NobodyToAsk>
                    <FirstQuestion data />
                </Show>
                <Earlier
                    conversations=part(data, |data| data.conversations.clone())
                    has_more=part(data, |data| data.has_more)
                />
            </PageBody>
        }
    };
    view! {
        <PageHeader title="Ask" />
        <Loaded query children />
    }
}

#[component]
fn NobodyToAsk() -> impl IntoView {
    let store = use_store();
    if !store.may_write() {
        let empty = view! { <Empty glyph=LuMessageCircle>"A viewer cannot ask agents."</Empty> };
        return empty.into_any();
    }
    view! {
        <Empty glyph=LuBot>
            "There is no agent to ask yet." <a class="button primary" href=store.path("agents/new")>
                "Hire an agent"
            </a>
        </Empty>
    }
    .into_any()
}

/// The one that was asked last, or else the first that can answer.
fn usual_agent(data: &AskData) -> Option<AgentId> {
    let able = data.agents.iter().filter(|agent| agent.refusal.is_none());
    let able = Vec::from_iter(able.map(|agent| agent.id));
    let mut asked = data
        .conversations
        .iter()
        .filter_map(|listed| listed.agent_id);
    let fallback = able
        .first()
        .copied()
        .or(data.agents.first().map(|agent| agent.id));
    asked.find(|id| able.contains(id)).or(fallback)
}

#[component]
fn FirstQuestion(data: Signal<AskData>) -> impl IntoView {
    let navigator = use_navigator();
    // Chosen once, so that new data never sends a half-typed question to another agent.
    let usual = data.with_untracked(usual_agent);
    let named = use_parameter("agent");
    let agent = Memo::new(move |_| {
        let id = match named.read().trim() {
            "" => usual?,
            text => text.parse::<AgentId>().ok()?,
        };
        data.with(|data| data.agents.iter().find(|agent| agent.id == id).cloned())
    });

    let unsent = use_unsent(format!("ask {}", use_store().company_id()));
    let offered = use_parameter("q");
    Effect::new(move || {
        let text = offered.get();
        if !text.is_empty() {
            unsent.add(&text);
            navigator.replace_parameters(&[("q", "")]);
        }
    });
    let save = use_start(unsent, agent);
    let placeholder = Signal::derive(move || match agent.get() {
        Some(agent) => format!("Ask {} a question", agent.name),
        None => "Ask a question".to_owned(),
    });
    let refusal = move || {
        let why = match agent.get() {
            Some(agent) => agent.refusal?,
            None => NO_SUCH_AGENT.to_owned(),
        };
        // A refused attempt says the same.
        let is_said = save.error().is_some_and(|error| error.error == why);
        (!is_said).then(|| {
            view! {
                <p role="note" class="notice">
                    {why}
                    "."
                </p>
            }
        })
    };
    view! {
        <div class="grid grid-cols-1 gap-3 md:pt-[8vh]">
            <h2 class="mb-1 text-xl tracking-tight">"What would you like to know?"</h2>
            {move || unsent.sending.get().map(|text| view! { <Sending text /> })}
            <Composer unsent save placeholder>
                <AgentChoice agents=part(data, |data| data.agents.clone()) agent />
            </Composer>
            {refusal}
            <p class="hint flex items-center gap-1.5">
                <Icon glyph=LuLock class="size-3.5 text-private" />
                "A conversation is private to you and the agent, and stays out of the task lists."
            </p>
        </div>
    }
}

const NO_SUCH_AGENT: &str = "That agent does not exist, or has been terminated. Choose another";

fn use_start(unsent: Unsent, agent: Memo<Option<AgentToAsk>>) -> Save {
    let store = use_store();
    let overlays = use_overlays();
    let access = use_access_questions();
    let navigator = use_navigator();
    let first_question = use_first_question();
    let has_left = move || agent.try_get_untracked().is_none();
    unsent.use_send(move |body, idempotency_key| {
        let chosen = agent.get_untracked();
        let company_id = store.company_id();
        async move {
            let chosen = chosen.ok_or_else(|| ErrorCode::AgentNotActive.because(NO_SUCH_AGENT))?;
            if let Some(why) = chosen.refusal {
                return Err(ErrorCode::AgentNotActive.because(why));
            }
            if let Some(warning) = access.agent_warning(chosen.id, None).await? {
                let question = Question::new(format!("Ask {} in private?", chosen.name), "Ask");
                if has_left() || !overlays.confirm(question.text(warning)).await {
                    return Ok(Outcome::Withdrawn);
                }
            }
            let text = body.to_string();
            let request = StartConversation {
                company_id,
                agent_id: chosen.id,
                body,
                idempotency_key,
            };
            let conversation = start_conversation(request).await?;
            if !has_left() {
                first_question.keep(text);
                navigator.go(&format!("/conversations/{}", conversation.id));
            }
            Ok(Outcome::Sent)
        }
    })
}

#[component]
fn AgentChoice(agents: Signal<Vec<AgentToAsk>>, agent: Memo<Option<AgentToAsk>>) -> impl IntoView {
    let overlays = use_overlays();
    let navigator = use_navigator();
    let option = |agent: AgentToAsk| {
        let hint = match agent.refusal {
            Some(_) => "Cannot answer".to_owned(),
            None => agent.title.unwrap_or_default(),
        };
        let mark = Mark::Avatar(Subject::Agent(agent.id));
        Item::new(agent.id, agent.name).hint(hint).mark(mark)
    };
    let open = move |click: MouseEvent| {
        let current = agent.get_untracked().map(|agent| agent.id);
        let options = agents.get_untracked().into_iter().map(option).collect();
        let picker = Picker::new("Agent", options).ticked(move |id: &AgentId| Some(*id) == current);
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(id) = choice.await {
                navigator.replace_parameters(&[("agent", &id.to_string())]);
            }
        });
    };
    let face = move || match agent.get() {
        Some(agent) => view! { <Person subject=Subject::Agent(agent.id) /> }.into_any(),
        None => "Choose an agent".into_any(),
    };
    view! {
        <PickerButton label="Agent" class="button quiet -ml-1 min-w-0 shrink" on:click=open>
            {face}
            <Icon glyph=LuChevronDown class="size-3.5" />
        </PickerButton>
    }
}
