//! Messages in the outbox, and what became of them.

use chrono::Utc;
use foldback_api::retry_delivery;
use foldback_model::messaging::{DELIVERY_LEASE, Delivery, DeliveryStatus};
use foldback_model::{Choice, RecordPath, Subject};
use icondata_lu::LuSend;
use leptos::prelude::*;
use leptos_use_interval_fn::use_interval_fn;

use super::{ActionButton, Ago, Icon, Name, Rows};
use crate::data::{use_changes, use_command};
use crate::store::use_store;

const POLL_MILLISECONDS: u64 = 2000;

/// `on_change` should load the deliveries again.
#[component]
pub fn DeliveryRows(
    #[prop(into)] deliveries: Signal<Vec<Delivery>>,
    on_change: Callback<()>,
) -> impl IntoView {
    let changes = use_changes();
    // Sending changes no record, so the socket says nothing of it.
    let poll = move || {
        let is_any_due = deliveries.try_with_untracked(|deliveries| deliveries.iter().any(is_due));
        if is_any_due == Some(true) && untrack(|| changes.tab_is_visible()) {
            on_change.run(());
        }
    };
    use_interval_fn(poll, POLL_MILLISECONDS);
    view! {
        <ul class="rows">
            <Rows each=deliveries key=|delivery| delivery.id let:delivery>
                <DeliveryRow delivery on_change />
            </Rows>
        </ul>
    }
}

/// Also true of a message that is being sent, whose next attempt is at the end of its lease.
fn is_due(delivery: &Delivery) -> bool {
    delivery.status == DeliveryStatus::Pending
        && delivery
            .next_attempt_at
            .is_none_or(|time| time <= Utc::now() + DELIVERY_LEASE)
}

#[component]
fn DeliveryRow(delivery: Signal<Delivery>, on_change: Callback<()>) -> impl IntoView {
    let store = use_store();
    let id = delivery.read_untracked().id;
    let created_at = delivery.read_untracked().created_at;
    let retry = use_command(move |_| async move {
        retry_delivery(RecordPath { id }).await?;
        on_change.try_run(());
        Ok(())
    });
    let may_retry = move || {
        let delivery = delivery.read();
        let is_unsent = matches!(
            delivery.status,
            DeliveryStatus::Pending | DeliveryStatus::Failed
        );
        is_unsent && delivery.problem.is_some() && store.is_admin()
    };
    let badge = move || {
        let status = delivery.read().status;
        let class = match status {
            DeliveryStatus::Pending => "badge",
            DeliveryStatus::Sent => "badge good",
            DeliveryStatus::Withheld => "badge private",
            DeliveryStatus::Failed => "badge bad",
        };
        view! { <span class=class>{status.label()}</span> }
    };
    view! {
        <li class="row flex-wrap gap-y-1">
            <Icon glyph=LuSend class="text-soft" />
            <div class="min-w-0 flex-1 basis-40 wrap-anywhere">
                {move || summary(delivery.get())}
            </div>
            <Show when=may_retry>
                <ActionButton action=retry class="small">
                    "Retry"
                </ActionButton>
            </Show>
            {badge}
            <span class="hint">
                <Ago time=created_at />
            </span>
        </li>
    }
}

fn summary(delivery: Delivery) -> impl IntoView {
    let task = delivery.issue_identifier.map(|identifier| {
        let href = format!("/issues/{identifier}");
        view! {
            " "
            <a class="link" href=href>
                {identifier}
            </a>
        }
    });
    let recipient = match (delivery.channel, delivery.recipient_user_id) {
        (None, Some(id)) => view! { <Name subject=Subject::User(id) /> }.into_any(),
        (channel, _) => channel.into_any(),
    };
    let next_attempt = delivery.next_attempt_at.map(|time| {
        view! {
            " · next attempt "
            <Ago time />
        }
    });
    let problem = delivery
        .problem
        .map(|problem| view! { <p class="hint">{problem} {next_attempt}</p> });
    view! {
        <p>
            <span class="font-medium">{delivery.kind.label()}</span>
            {task}
            " to "
            {recipient}
            <span class="text-soft">" · " {delivery.receiver_name}</span>
        </p>
        {problem}
    }
}
