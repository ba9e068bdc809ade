//! Messages in the outbox, and what became of them.

use std::time::Duration;

use foldback_api::retry_delivery;
use foldback_model::messaging::{Delivery, DeliveryStatus};
use foldback_model::overview::Workspace;
use foldback_model::{Choice, RecordPath, Subject};
use leptos::prelude::*;

use super::{Button, ago, keyed_rows};
use crate::directory::Directory;
use crate::screen::{Then, screen};

const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub fn delivery_rows(workspace: &Workspace, deliveries: Vec<Delivery>) -> AnyView {
    // Sending changes no record, so the socket says nothing of it.
    if deliveries
        .iter()
        .any(|delivery| delivery.status == DeliveryStatus::Pending)
    {
        let screen = screen();
        Effect::new(move || {
            let poll = set_interval_with_handle(move || screen.look_again(), POLL_INTERVAL).ok();
            on_cleanup(move || poll.iter().for_each(IntervalHandle::clear));
        });
    }
    let rows = keyed_rows(
        deliveries,
        |delivery| delivery.id,
        |delivery| row(workspace, delivery),
    );
    view! { <ul class="rows">{rows}</ul> }.into_any()
}

fn row(workspace: &Workspace, delivery: Delivery) -> AnyView {
    let Delivery { id, status, .. } = delivery;
    let person = delivery
        .recipient_user_id
        .map(|id| workspace.name_of(&Subject::User(id)));
    let to = format!(
        " to {} · {}",
        delivery.channel.or(person).unwrap_or_default(),
        delivery.receiver_name
    );
    let task = delivery.issue_identifier.map(|identifier| {
        let href = format!("/issues/{identifier}");
        view! {
            " "
            <a class="link" href=href>
                {identifier}
            </a>
        }
    });
    let colours = match status {
        DeliveryStatus::Sent => "bg-good-wash text-good",
        DeliveryStatus::Withheld => "bg-private-wash text-private",
        DeliveryStatus::Failed => "bg-bad-wash text-bad",
        _ => "",
    };
    let next = delivery
        .next_attempt_at
        .map(|at| (" · next attempt ", ago(at)));
    let stuck = delivery.problem.is_some()
        && matches!(status, DeliveryStatus::Pending | DeliveryStatus::Failed);
    let action = move || async move {
        retry_delivery(RecordPath { id })
            .await
            .map(|_| Then::Refresh)
    };
    let retry = (stuck && workspace.is_admin()).then(|| {
        view! {
            <Button class="quiet" action>
                "Retry"
            </Button>
        }
    });
    view! {
        <li class="row">
            <div class="min-w-0 grow wrap-anywhere">
                <p>
                    <span class="font-medium">{delivery.kind.label()}</span>
                    {task}
                    {to}
                </p>
                {delivery.problem.map(|problem| view! { <p class="hint">{problem} {next}</p> })}
            </div>
            {retry}
            <span class=format!("badge {colours}")>{status.label()}</span>
            <span class="hint">{ago(delivery.created_at)}</span>
        </li>
    }
    .into_any()
}
