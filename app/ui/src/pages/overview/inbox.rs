//! What waits for the reader, and why.

use foldback_api::{get_attention, try_again};
use foldback_model::issues::{IssuePath, IssueStatus};
use foldback_model::overview::{
    Attention, AttentionItem, AttentionKind, AttentionVerb, GetAttention,
};
use foldback_model::runs::RunStatus;
use foldback_model::{Action, Choice, IssueId};
use icondata_lu::{
    LuBot, LuCircleX, LuGitBranch, LuHourglass, LuInbox, LuMessageCircleQuestion, LuRepeat,
    LuShieldAlert, LuStamp,
};
use leptos::prelude::*;

use crate::components::{
    ActionButton, Ago, Empty, Icon, PageHeader, PageNumber, Pager, PrivateBadge, Rows, StatusIcon,
    use_page_number,
};
use crate::data::{Change, Entity, Loaded, Query, Records, Shows, part, use_command, use_query};
use crate::pages::agents::ChangedAgent;

shows!(Attention: items);

impl Shows for AttentionItem {
    fn shows(&self, records: &mut Records) {
        // The socket watches neither of these, so their task stands in for them.
        if !matches!(
            self.source_kind,
            AttentionKind::Interaction | AttentionKind::FailedPush
        ) {
            records.watch(self.subject.id);
        }
        self.related_issue.shows(records);
        self.trust.shows(records);
    }
}

/// Whether something may have come to wait for the reader, or have stopped waiting.
pub(super) fn changes_inbox(change: &Change) -> bool {
    match (change, change.action()) {
        // A new run clears an earlier failure.
        (Change::Run { status, .. }, _) => *status != RunStatus::Running,
        (_, Some(Action::ApprovalCommentAdded)) => false,
        (_, Some(Action::InteractionCreated | Action::InteractionResolved)) => true,
        _ if change.asks_for_a_person() => true,
        _ => {
            change.changes_task_row()
                || matches!(
                    change.entity(),
                    Some(Entity::Approval(_) | Entity::Agent(_) | Entity::Company)
                )
        }
    }
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let page = use_page_number();
    let query = use_query(
        move || page.get(),
        |shell, page| async move {
            let request = GetAttention {
                limit: page.limit(),
                offset: page.offset(),
                ..GetAttention::of(shell.company.id)
            };
            let mut attention = get_attention(request).await?;
            let (items, has_more) = PageNumber::cut(attention.items);
            attention.items = items;
            Ok((attention, has_more))
        },
    )
    .refresh_on(|change, _| changes_inbox(change));
    view! { <Loaded query children=move |data| view! { <Inbox data query /> } /> }
}

#[component]
fn Inbox(data: Signal<(Attention, bool)>, query: Query<(Attention, bool)>) -> impl IntoView {
    let items = part(data, |(attention, _)| attention.items.clone());
    let total = part(data, |(attention, _)| attention.total_count);
    let on_change = Callback::new(move |()| leptos::task::spawn_local(query.refresh()));
    let row = move |item: Signal<AttentionItem>| {
        let first_trust = item.get_untracked().trust;
        let change = first_trust.map(|first| {
            let trust = part(item, move |item| {
                item.trust.clone().unwrap_or_else(|| first.clone())
            });
            view! {
                <div class="col-span-full max-w-4xl px-4 pb-4 md:pr-5 md:pl-15">
                    <ChangedAgent trust on_change />
                </div>
            }
        });
        let stalled_task = part(item, task_to_try_again);
        view! {
            <li class="grid grid-cols-[minmax(0,1fr)_auto] items-center border-b">
                <WaitingLink item class="px-4 py-2.5 md:px-5" />
                {move || stalled_task.get().map(|id| view! { <TryAgain id query /> })}
                {change}
            </li>
        }
    };
    view! {
        <PageHeader title="Inbox">
            <span class="text-soft">{move || format!("{} waiting", total.get())}</span>
        </PageHeader>
        <ul aria-label="Waiting for you">
            <Rows each=items key=|item| item.id.clone() children=row />
        </ul>
        <Show when=move || items.read().is_empty()>
            <Empty glyph=LuInbox>
                <p class="font-medium text-ink">"Nothing needs you."</p>
                <p>
                    "Approvals, questions, failed runs, and your tasks that have stalled, are blocked or are ready for review arrive here."
                </p>
            </Empty>
        </Show>
        <Pager has_more=part(data, |(_, has_more)| *has_more) />
    }
}

fn task_to_try_again(item: &AttentionItem) -> Option<IssueId> {
    let mut verbs = item.decision_verbs.iter();
    let offers_it = verbs.any(|verb| verb.id == AttentionVerb::Retry.as_str());
    if item.cause.is_none() || !offers_it {
        return None;
    }
    item.related_issue.as_ref().map(|task| task.id)
}

#[component]
fn TryAgain(id: IssueId, query: Query<(Attention, bool)>) -> impl IntoView {
    let action = use_command(move |_| async move {
        let outcome = try_again(IssuePath { id: id.into() }).await;
        query.refresh().await;
        outcome.map(drop)
    });
    view! {
        <ActionButton action class="small mr-4 ml-1 md:mr-5">
            "Try again"
        </ActionButton>
    }
}

/// One thing that waits, as a link to where it is settled.
#[component]
pub(super) fn WaitingLink(item: Signal<AttentionItem>, class: &'static str) -> impl IntoView {
    let content = move || {
        let item = item.get();
        let reason = format!(
            "{} · {}{}",
            item.source_kind.label(),
            task_of(&item),
            item.why_now
        );
        view! {
            <span
                aria-hidden="true"
                class="grid size-7 shrink-0 place-items-center rounded-md border bg-shade"
            >
                {sign(item.source_kind)}
            </span>
            <span class="grid min-w-0 grow grid-cols-1">
                <span class="font-medium wrap-anywhere md:truncate">{item.subject.title}</span>
                <span class="hint wrap-anywhere md:truncate">{reason}</span>
            </span>
            {item.visibility.is_private().then(|| view! { <PrivateBadge compact=true /> })}
            <span class="hint shrink-0 max-sm:hidden">
                <Ago time=item.activity_at />
            </span>
        }
    };
    view! {
        <a class=format!("row {class}") href=move || item.get().subject.href>
            {content}
        </a>
    }
}

/// Names the item's task, without repeating a title that is the item's own.
fn task_of(item: &AttentionItem) -> String {
    match &item.related_issue {
        Some(task) if task.id.uuid() == item.subject.id => format!("{} · ", task.identifier),
        Some(task) => format!("{} {} · ", task.identifier, task.title),
        None => String::new(),
    }
}

fn sign(kind: AttentionKind) -> AnyView {
    let (glyph, class) = match kind {
        AttentionKind::Blocked => {
            return view! { <StatusIcon status=IssueStatus::Blocked /> }.into_any();
        }
        AttentionKind::Review => {
            return view! { <StatusIcon status=IssueStatus::InReview /> }.into_any();
        }
        AttentionKind::Approval | AttentionKind::Revision => (LuStamp, "text-accent"),
        AttentionKind::Stalled => (LuHourglass, "text-private"),
        AttentionKind::FailedPush => (LuGitBranch, "text-bad"),
        AttentionKind::FailedRoutine => (LuRepeat, "text-bad"),
        AttentionKind::Interaction => (LuMessageCircleQuestion, "text-accent"),
        AttentionKind::FailedRun => (LuCircleX, "text-bad"),
        AttentionKind::AgentError => (LuBot, "text-bad"),
        AttentionKind::AgentChanged => (LuShieldAlert, "text-private"),
    };
    view! { <Icon glyph class /> }.into_any()
}
