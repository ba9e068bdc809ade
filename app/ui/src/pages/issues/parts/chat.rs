//! Sending a task, its latest comment or its latest run's output to chat, and what became of such messages.

use foldback_api::{find_people, list_comments, list_receivers, publish};
use foldback_model::companies::GetCompany;
use foldback_model::issue_views::TaskSections;
use foldback_model::issues::ListComments;
use foldback_model::messaging::{Publish, Receiver};
use foldback_model::overview::FindPeople;
use foldback_model::{
    ApiError, ApiResult, ChannelId, CommentId, CompanyId, IdempotencyKey, IssueId, Limit,
    ReceiverId, RunId, Subject, SubjectType, UserId,
};
use icondata_lu::{LuHash, LuSend};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use crate::components::deliveries::DeliveryRows;
use crate::components::{Empty, Form, ItemLabel, PickerButton, Section, Select};
use crate::data::{Loaded, part, use_query, use_save};
use crate::dom;
use crate::lazy::on_demand;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::{AppStore, fetch_names, use_store};

/// How far back the latest comment that is not deleted is looked for.
const COMMENTS_READ: i32 = 20;
/// Of each receiver, before anything is typed.
const PEOPLE_OFFERED: usize = 20;

#[component]
pub fn Deliveries(sections: Signal<TaskSections>, on_change: Callback<()>) -> impl IntoView {
    let store = use_store();
    let has_any = part(sections, |sections| !sections.publications.is_empty());
    view! {
        <Show when=move || store.hydrated() && has_any.get()>
            <Section title="Chat">{delivery_rows(sections, on_change)}</Section>
        </Show>
    }
}

on_demand!(
    fn delivery_rows(sections: Signal<TaskSections>, on_change: Callback<()>) {
        let deliveries = part(sections, |sections| sections.publications.clone());
        view! { <DeliveryRows deliveries on_change /> }
    }
);

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Task,
    Comment(CommentId),
    Run(RunId),
}

#[derive(Clone, PartialEq)]
enum Destination {
    Channel(ChannelId),
    Person(ReceiverId, UserId),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Choices {
    receivers: Vec<Receiver>,
    latest_comment_id: Option<CommentId>,
}

shows!(Choices);

async fn load_choices(company_id: CompanyId, id: IssueId) -> ApiResult<Choices> {
    let newest_first = ListComments {
        limit: Some(Limit::clamped(COMMENTS_READ)),
        ..ListComments::of(id)
    };
    let (mut receivers, comments) = futures::try_join!(
        list_receivers(GetCompany { company_id }),
        list_comments(newest_first)
    )?;
    receivers.retain(|receiver| receiver.enabled && receiver.plugin_id.is_none());
    let latest_comment = comments.iter().find(|comment| comment.deleted_at.is_none());
    Ok(Choices {
        receivers,
        latest_comment_id: latest_comment.map(|comment| comment.id),
    })
}

#[component]
pub fn SendToChat(
    sections: Signal<TaskSections>,
    on_saved: Callback<()>,
    cancel: Callback<()>,
) -> impl IntoView {
    let id = sections.read_untracked().detail.issue.id;
    let is_private = part(sections, |sections| {
        sections.detail.issue.visibility.is_private()
    });
    let query = use_query(|| (), move |shell, ()| load_choices(shell.company.id, id));
    let form = move |choices: Signal<Choices>| {
        let can_send = move || {
            let reaches_someone = |receiver: &Receiver| {
                !receiver.linked_user_ids.is_empty()
                    || (!is_private.get() && !receiver.channels.is_empty())
            };
            choices.read().receivers.iter().any(reaches_someone)
        };
        let nowhere = move || {
            let reason = if is_private.get() {
                "A private task goes only to people, and nobody has linked their chat account yet."
            } else {
                "No channel is set up yet. An admin can add one in Settings, under Integrations."
            };
            view! { <Empty glyph=LuSend>{reason}</Empty> }
        };
        view! {
            <Show when=can_send fallback=nowhere>
                <ChatForm sections choices is_private on_saved cancel />
            </Show>
        }
    };
    view! { <Loaded query children=form /> }
}

#[component]
fn ChatForm(
    sections: Signal<TaskSections>,
    choices: Signal<Choices>,
    is_private: Signal<bool>,
    on_saved: Callback<()>,
    cancel: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let id = sections.read_untracked().detail.issue.id;
    let content = RwSignal::new(Content::Task);
    let contents = Signal::derive(move || contents(&sections.read(), &choices.read()));
    let destination = RwSignal::new(None::<Item<Destination>>);
    let choose_destination = move |click: MouseEvent| {
        let picker = destinations(
            store,
            choices.get_untracked().receivers,
            is_private.get_untracked(),
        );
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(choice) = choice.await {
                destination.try_set(Some(choice));
            }
        });
    };
    let chosen = move || {
        let item = destination
            .get()
            .map_or_else(|| Item::new((), "Choose…"), |item| item.map(drop));
        view! { <ItemLabel item /> }.into_any()
    };
    let save = use_save(move |key| async move {
        let Some(destination) = destination.get_untracked() else {
            return Err(ApiError::invalid("To", "choose where to send it first"));
        };
        publish(message(id, content.get_untracked(), destination.value, key)).await?;
        on_saved.try_run(());
        Ok(())
    });
    view! {
        <Form save verb="Send" cancel>
            <Select label="What" value=content options=contents />
            <div class="field">
                "To" <PickerButton label="To" on:click=choose_destination>
                    {chosen}
                </PickerButton>
            </div>
            <Show when=move || is_private.get()>
                <p class="notice">
                    "This task is private, so the message holds only its identifier and a link."
                </p>
            </Show>
        </Form>
    }
}

fn contents(sections: &TaskSections, choices: &Choices) -> Vec<Item<Content>> {
    let mut items = vec![Item::new(Content::Task, "The task")];
    if let Some(id) = choices.latest_comment_id {
        items.push(Item::new(Content::Comment(id), "The latest comment"));
    }
    let mut runs = sections.runs.iter();
    if let Some(run) = runs.find(|run| !run.status.is_live() && run.content.is_some()) {
        items.push(Item::new(Content::Run(run.id), "The latest run's output"));
    }
    items
}

/// Its values are whole items, so that the form can show the choice.
fn destinations(
    store: AppStore,
    receivers: Vec<Receiver>,
    is_private: bool,
) -> Picker<Item<Destination>> {
    let mut channels = Vec::new();
    // Anyone may be in a channel, so private work goes only to people.
    if !is_private {
        for receiver in &receivers {
            for channel in &receiver.channels {
                let item = Item::new(Destination::Channel(channel.id), &channel.address);
                channels.push(as_its_own_value(
                    item.hint(&receiver.name).mark(Mark::Icon(LuHash)),
                ));
            }
        }
    }
    Picker::new("To", channels).search(move |typed| linked_people(store, receivers.clone(), typed))
}

async fn linked_people(
    store: AppStore,
    receivers: Vec<Receiver>,
    typed: String,
) -> ApiResult<Vec<Item<Item<Destination>>>> {
    let people = if typed.trim().is_empty() {
        let first_few = receivers
            .iter()
            .flat_map(|receiver| receiver.linked_user_ids.iter().take(PEOPLE_OFFERED));
        fetch_names(
            store.company_id(),
            &Vec::from_iter(first_few.cloned().map(Subject::User)),
        )
        .await?
    } else {
        let request = FindPeople {
            q: typed.parse().ok(),
            kind: Some(SubjectType::User),
            ..FindPeople::of(store.company_id())
        };
        find_people(request).await?
    };
    let mut items = Vec::new();
    for person in &people {
        let id = person.subject.id();
        let Ok(user_id) = id.parse::<UserId>() else {
            continue;
        };
        for receiver in receivers
            .iter()
            .filter(|receiver| receiver.linked_user_ids.contains(&id))
        {
            let hint = format!(
                "{} · {}",
                receiver.name,
                person.detail.as_deref().unwrap_or_default()
            );
            let item = Item::new(
                Destination::Person(receiver.id, user_id.clone()),
                &person.name,
            );
            items.push(as_its_own_value(
                item.hint(hint).mark(Mark::Avatar(person.subject.clone())),
            ));
        }
    }
    store.learn_names(people);
    Ok(items)
}

fn as_its_own_value(item: Item<Destination>) -> Item<Item<Destination>> {
    item.clone().map(|_| item)
}

fn message(
    id: IssueId,
    content: Content,
    destination: Destination,
    idempotency_key: Option<IdempotencyKey>,
) -> Publish {
    let mut message = Publish {
        id: id.into(),
        channel_id: None,
        receiver_id: None,
        recipient_user_ids: Vec::new(),
        comment_id: None,
        run_id: None,
        idempotency_key,
    };
    match content {
        Content::Task => {}
        Content::Comment(id) => message.comment_id = Some(id),
        Content::Run(id) => message.run_id = Some(id),
    }
    match destination {
        Destination::Channel(id) => message.channel_id = Some(id),
        Destination::Person(receiver_id, user_id) => {
            message.receiver_id = Some(receiver_id);
            message.recipient_user_ids.push(user_id);
        }
    }
    message
}
