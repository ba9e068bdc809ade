//! One conversation: what has been said, and the box for the next message.

use foldback_api::{get_conversation, get_issue, get_thread, list_interactions, send_message};
use foldback_model::conversations::{ConversationDetail, SendMessage};
use foldback_model::issue_views::{GetThread, Thread};
use foldback_model::issues::{GetIssue, Interaction, Issue, IssuePath, ListOnIssue};
use foldback_model::{ApiResult, ErrorCode, IssueId, IssueRef, Limit, Subject, Time};
use icondata_lu::{LuChevronsUp, LuListTodo};
use leptos::html::Div;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::actions::{Actions, Stop};
use super::answer::AnswerTurn;
use super::composer::{Composer, Outcome, Unsent, use_unsent};
use super::messages::{Sending, message, use_first_question};
use super::turns::{Turn, turns};
use crate::address::use_segment;
use crate::components::{
    Button, Crumb, Empty, Icon, PageHeader, PageTitle, PrivateBadge, Rows, Skeleton, TopBar,
};
use crate::data::{Change, Entity, Loaded, Query, Save, part, use_query};
use crate::pages::issues::parts::QuestionCard;
use crate::pages::issues::task::mark_read_when_seen;
use crate::store::use_store;

/// How many entries of the thread are loaded at first, and how many more on request.
const ENTRIES: i32 = 100;
const MAX_ENTRIES: i32 = 1000;
const COLUMN: &str = "mx-auto grid w-full max-w-3xl grid-cols-1 px-4 md:px-8";

/// It has one of the two.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PageData {
    talk: Option<Talk>,
    /// What a conversation has been turned into.
    task: Option<Issue>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Talk {
    detail: ConversationDetail,
    thread: Thread,
    questions: Vec<Interaction>,
}

shows!(PageData: talk, task);
shows!(Talk: detail, thread, questions);
shows!(ConversationDetail: conversation);

/// What the parts of the page share.
#[derive(Clone, Copy)]
pub(super) struct OpenConversation {
    pub id: IssueId,
    pub may_send: Signal<bool>,
    pub query: Query<PageData>,
}

async fn load(id: IssueRef, entries: i32) -> ApiResult<PageData> {
    let thread = GetThread {
        limit: Some(Limit::clamped(entries)),
        ..GetThread::latest(id.clone())
    };
    let questions = ListOnIssue {
        id: id.clone(),
        limit: None,
        offset: None,
        cursor: None,
    };
    let loaded = futures::try_join!(
        get_conversation(IssuePath { id: id.clone() }),
        get_thread(thread),
        list_interactions(questions),
    );
    match loaded {
        Ok((detail, thread, questions)) => Ok(PageData {
            talk: Some(Talk {
                detail,
                thread,
                questions,
            }),
            task: None,
        }),
        Err(error) if error.code == ErrorCode::NotFound => {
            let found = get_issue(GetIssue::of(id)).await;
            let task = found.map_err(|error| error.about("Conversation"))?.issue;
            Ok(PageData {
                talk: None,
                task: Some(task),
            })
        }
        Err(error) => Err(error),
    }
}

fn affects(change: &Change, data: &PageData) -> bool {
    let Some(talk) = &data.talk else {
        return false;
    };
    let conversation = &talk.detail.conversation;
    // Pausing an agent or raising its budget changes what a run waits for.
    let is_about_agent =
        matches!(change.entity(), Some(Entity::Agent(id)) if Some(id) == conversation.agent_id);
    is_about_agent
        || change.entity() == Some(Entity::Company)
        || change.task_id() == Some(conversation.id)
}

#[component]
pub fn ConversationPage() -> impl IntoView {
    let id = use_segment::<IssueRef>("id", "Conversation");
    let entries = RwSignal::new(ENTRIES);
    let query = use_query(
        move || (id.clone(), entries.get()),
        |_, (id, entries)| async move { load(id?, entries).await },
    )
    .refresh_on(affects);
    let first_question = use_first_question().take();
    let fallback = move || match first_question.clone() {
        Some(text) => view! {
            <div class=format!("{COLUMN} pt-17")>
                <Sending text />
            </div>
        }
        .into_any(),
        None => Skeleton().into_any(),
    };
    let children = move |data: Signal<PageData>| {
        let talks = part(data, |data| Vec::from_iter(data.talk.clone()));
        let task = part(data, |data| data.task.clone());
        view! {
            <Rows each=talks key=|talk: &Talk| talk.detail.conversation.id let:talk>
                <Layout talk query entries />
            </Rows>
            {move || task.get().map(now_a_task)}
        }
    };
    view! { <Loaded query fallback children /> }
}

fn now_a_task(task: Issue) -> AnyView {
    view! {
        <PageHeader title=task.title />
        <Empty glyph=LuListTodo>
            "This is a task now."
            <a class="button primary" href=format!("/issues/{}", task.identifier)>
                "Open the task"
            </a>
        </Empty>
    }
    .into_any()
}

#[component]
fn Layout(talk: Signal<Talk>, query: Query<PageData>, entries: RwSignal<i32>) -> impl IntoView {
    let store = use_store();
    let conversation = part(talk, |talk| talk.detail.conversation.clone());
    let refusal = part(talk, |talk| talk.detail.refusal.clone());
    let can_manage = part(talk, |talk| talk.detail.can_manage);
    let open = OpenConversation {
        id: conversation.read_untracked().id,
        may_send: part(refusal, Option::is_none),
        query,
    };
    // The reply does not say whether any item is unread.
    mark_read_when_seen(open.id, Signal::stored(true));
    let scroller = NodeRef::<Div>::new();
    let unsent = use_unsent(format!("conversation {}", open.id));
    let (save, sending) = use_follow_up(talk, unsent, open, scroller);
    let live_runs = part(talk, |talk| {
        let newest_first = talk.thread.runs.iter().rev();
        let live = newest_first.filter(|run| run.status.is_live() && !run.redacted);
        Vec::from_iter(live.map(|run| run.id))
    });
    let placeholder = Signal::derive(move || match conversation.read().agent_id {
        Some(id) => format!("Reply to {}", store.name(&Subject::Agent(id))),
        None => "Reply".to_owned(),
    });
    let title = part(conversation, |conversation| conversation.title.clone());
    let turns = part(talk, |talk| turns(&talk.thread, &talk.questions));
    let row = move |turn: Signal<Turn>| turn_view(turn, open);
    view! {
        <div class="flex h-[calc(100dvh-3.25rem)] flex-col md:h-dvh">
            <PageTitle title />
            <TopBar>
                <Crumb href=store.path("ask")>"Ask"</Crumb>
                <h1 class="min-w-0 flex-1 truncate text-sm font-medium tracking-normal">{title}</h1>
                <span class="mr-1 flex max-sm:hidden">
                    <PrivateBadge />
                </span>
                <Show when=move || can_manage.get()>
                    <Actions conversation />
                </Show>
            </TopBar>
            // Reversed, so that the browser keeps the end in view as it grows.
            <div
                node_ref=scroller
                role="region"
                aria-label="Messages"
                tabindex="0"
                class="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto -outline-offset-2"
            >
                <div class=format!("{COLUMN} mb-auto gap-6 py-6")>
                    <EarlierMessages talk entries />
                    <ol class="grid grid-cols-1 gap-6">
                        <Rows each=turns key=Turn::id children=row />
                    </ol>
                    {move || sending.get().map(|text| view! { <Sending text /> })}
                </div>
            </div>
            <div class=format!(
                "{COLUMN} sticky bottom-0 gap-2 bg-canvas pb-4",
            )>
                {move || {
                    refusal
                        .get()
                        .map(|why| {
                            view! {
                                <p role="note" class="notice">
                                    {why}
                                    "."
                                </p>
                            }
                        })
                }} <Show when=move || store.may_write()>
                    <Composer unsent save placeholder>
                        <Stop runs=live_runs open />
                    </Composer>
                </Show>
            </div>
        </div>
    }
}

/// Returns the action, and the message to show until the thread has it.
fn use_follow_up(
    talk: Signal<Talk>,
    unsent: Unsent,
    open: OpenConversation,
    scroller: NodeRef<Div>,
) -> (Save, Memo<Option<String>>) {
    let last_before = StoredValue::new(None::<Time>);
    let save = unsent.use_send(move |body, idempotency_key| {
        let last = talk.with_untracked(|talk| Some(talk.thread.comments.last()?.created_at));
        last_before.set_value(last);
        if let Some(scroller) = scroller.get_untracked() {
            scroller.set_scroll_top(0);
        }
        let request = SendMessage {
            id: open.id.into(),
            body,
            idempotency_key,
        };
        async move {
            send_message(request).await?;
            open.query.refresh().await;
            Ok(Outcome::Sent)
        }
    });
    let sending = Memo::new(move |_| {
        let text = unsent.sending.get()?;
        let talk = talk.read();
        let mut comments = talk.thread.comments.iter();
        let has_arrived = comments.any(|comment| {
            Some(comment.created_at) > last_before.get_value() && comment.body == text
        });
        (!has_arrived).then_some(text)
    });
    (save, sending)
}

/// A turn never changes its kind, so the arms that fall back on `first` are not reached.
fn turn_view(turn: Signal<Turn>, open: OpenConversation) -> AnyView {
    match turn.get_untracked() {
        Turn::Message(first) => {
            let comment = part(turn, move |turn| match turn {
                Turn::Message(comment) => *comment.clone(),
                _ => *first.clone(),
            });
            view! { <li>{move || message(comment.get())}</li> }.into_any()
        }
        Turn::Answer(first) => {
            let answer = part(turn, move |turn| match turn {
                Turn::Answer(answer) => *answer.clone(),
                _ => *first.clone(),
            });
            view! {
                <li>
                    <AnswerTurn answer open />
                </li>
            }
            .into_any()
        }
        Turn::Question(first) => {
            let loaded = part(turn, move |turn| match turn {
                Turn::Question(asked) => *asked.clone(),
                _ => *first.clone(),
            });
            let on_change = Callback::new(move |()| open.query.refresh_soon());
            view! { <QuestionCard loaded on_change /> }.into_any()
        }
    }
}

#[component]
fn EarlierMessages(talk: Signal<Talk>, entries: RwSignal<i32>) -> impl IntoView {
    let has_earlier = part(talk, |talk| talk.thread.earlier.is_some());
    let task_path = format!(
        "/issues/{}",
        talk.read_untracked().detail.conversation.identifier
    );
    let on_task_page = move || {
        view! {
            <a class="link justify-self-center" href=task_path.clone()>
                "Earlier messages are on the task's page"
            </a>
        }
    };
    let has_room = move || entries.get() < MAX_ENTRIES;
    view! {
        <Show when=move || has_earlier.get()>
            <Show when=has_room fallback=on_task_page.clone()>
                <Button
                    class="small justify-self-center"
                    on:click=move |_| *entries.write() += ENTRIES
                >
                    <Icon glyph=LuChevronsUp class="size-3.5" />
                    "Show earlier messages"
                </Button>
            </Show>
        </Show>
    }
}
