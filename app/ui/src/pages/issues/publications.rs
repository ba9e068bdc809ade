//! Sending a task, its latest comment or its latest run's output to chat.

use foldback_api::publish;
use foldback_model::issues::{Comment, Issue};
use foldback_model::messaging::{Delivery, Publish, Receiver};
use foldback_model::overview::Workspace;
use foldback_model::runs::Run;
use foldback_model::{ApiError, ApiResult, IssueId, Subject};
use leptos::prelude::*;

use crate::components::{Disclosure, Fields, Form, Section, Select, delivery_rows};
use crate::directory::{Directory, Options, or_none};
use crate::screen::Then;

/// What can be sent: the task, and the first of these comments and runs that will do.
pub fn subjects(comments: &[Comment], runs: &[Run]) -> Options {
    let comment = comments.iter().find(|comment| comment.deleted_at.is_none());
    let run = runs
        .iter()
        .find(|run| !run.status.is_live() && run.content.is_some());
    [(String::new(), "The task".into())]
        .into_iter()
        .chain(comment.map(|comment| {
            (
                format!("comment:{}", comment.id),
                "The latest comment".into(),
            )
        }))
        .chain(run.map(|run| (format!("run:{}", run.id), "The latest run's output".into())))
        .collect()
}

pub fn view(
    workspace: &Workspace,
    issue: &Issue,
    subjects: Options,
    receivers: &[Receiver],
    sent: Vec<Delivery>,
) -> AnyView {
    let id = issue.id;
    let destinations = destinations(workspace, issue, receivers);
    let is_private = issue.visibility.is_private();
    let form = (workspace.may_write() && !destinations.is_empty()).then(|| {
        view! {
            <Disclosure label="Send to chat">
                <Form verb="Send" inline=true submit=move |fields| send(id, fields)>
                    <Select label="What" options=subjects />
                    <Select label="To" options=or_none("Choose…", destinations) />
                </Form>
                {is_private
                    .then(|| {
                        view! {
                            <p class="hint mt-2">
                                "This task is private, so the message holds only its identifier and a link."
                            </p>
                        }
                    })}
            </Disclosure>
        }
    });
    let rows = (!sent.is_empty()).then(|| delivery_rows(workspace, sent));
    if rows.is_none() && form.is_none() {
        return ().into_any();
    }
    view! { <Section title="Chat">{rows} {form}</Section> }.into_any()
}

/// A channel's id, or a receiver's id and a user's.
fn destinations(workspace: &Workspace, issue: &Issue, receivers: &[Receiver]) -> Options {
    let mut options = Options::new();
    for receiver in receivers
        .iter()
        .filter(|receiver| receiver.enabled && receiver.plugin_id.is_none())
    {
        let channels = receiver
            .channels
            .iter()
            .filter(|_| !issue.visibility.is_private());
        let channels = channels.map(|channel| (channel.id.to_string(), channel.address.clone()));
        let people = receiver.linked_user_ids.iter();
        let people = people.map(|id| {
            (
                format!("{} {id}", receiver.id),
                workspace.name_of(&Subject::User(id.clone())),
            )
        });
        options.extend(
            channels
                .chain(people)
                .map(|(value, name)| (value, format!("{name} · {}", receiver.name))),
        );
    }
    options
}

async fn send(id: IssueId, fields: Fields) -> ApiResult<Then> {
    let what = fields.text("What");
    let to = fields.text("To");
    if to.is_empty() {
        return Err(ApiError::invalid("To", "choose where to send it first"));
    }
    let direct = to.split_once(' ');
    let recipient = direct
        .map(|(_, user)| user.parse())
        .transpose()
        .map_err(|problem| ApiError::invalid("To", problem))?;
    let message = Publish {
        id: id.into(),
        channel_id: to.parse().ok(),
        receiver_id: direct.and_then(|(receiver, _)| receiver.parse().ok()),
        recipient_user_ids: Vec::from_iter(recipient),
        comment_id: what.strip_prefix("comment:").and_then(|id| id.parse().ok()),
        run_id: what.strip_prefix("run:").and_then(|id| id.parse().ok()),
        idempotency_key: None,
    };
    publish(message).await.map(|_| Then::Refresh)
}
