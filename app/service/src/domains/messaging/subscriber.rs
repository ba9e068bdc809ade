//! Queues messages for the channels that subscribe to what has happened.

use foldback_model::issues::Visibility;
use foldback_model::messaging::MessageKind;
use foldback_model::{ApiResult, CommentId, Event, IssueId, RunId};

use crate::kernel::Context;

/// What a message is about.
struct Topic {
    kind: MessageKind,
    issue_id: IssueId,
    comment_id: Option<CommentId>,
    run_id: Option<RunId>,
}

impl Topic {
    /// None for an event that no channel is told of.
    fn of(event: &Event) -> Option<Self> {
        match *event {
            Event::IssueCreated {
                id,
                visibility: Visibility::Open,
            } => Some(Self::task(MessageKind::IssueCreated, id)),
            Event::IssueUpdated { id, .. }
            | Event::IssueCancelled { id }
            | Event::IssueRestored { id }
            | Event::IssueCheckedOut { id }
            | Event::IssueReleased { id } => Some(Self::task(MessageKind::IssueUpdated, id)),
            Event::CommentAdded { id, comment_id, .. } => Some(Self {
                comment_id: Some(comment_id),
                ..Self::task(MessageKind::CommentAdded, id)
            }),
            Event::RunEnded {
                id,
                issue_id: Some(issue_id),
                was_running: true,
            } => Some(Self {
                run_id: Some(id),
                ..Self::task(MessageKind::RunFinished, issue_id)
            }),
            _ => None,
        }
    }

    fn task(kind: MessageKind, issue_id: IssueId) -> Self {
        Self {
            kind,
            issue_id,
            comment_id: None,
            run_id: None,
        }
    }
}

pub(crate) async fn on_events(context: &mut Context<'_>, events: &[Event]) -> ApiResult<()> {
    let topics = Vec::from_iter(events.iter().filter_map(Topic::of));
    if topics.is_empty() {
        return Ok(());
    }
    let company_id = context.company_id();
    let kinds = Vec::from_iter(topics.iter().map(|topic| topic.kind));
    let issue_ids = Vec::from_iter(topics.iter().map(|topic| topic.issue_id));
    let comment_ids = Vec::from_iter(topics.iter().map(|topic| topic.comment_id));
    let run_ids = Vec::from_iter(topics.iter().map(|topic| topic.run_id));
    sqlx::query_file!(
        "src/domains/messaging/queue_for_channels.sql",
        company_id as _,
        &kinds as _,
        &issue_ids as _,
        &comment_ids as _,
        &run_ids as _,
    )
    .execute(&mut **context.tx())
    .await?;
    Ok(())
}
