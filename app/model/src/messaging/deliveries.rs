//! The outbox: messages that are to be sent, and what became of them.

use std::time::Duration;

use macro_rules_attribute::apply;

use crate::{
    ChannelId, CommentId, CompanyId, Cursor, DeliveryId, IdempotencyKey, IssueId, IssueRef, Limit,
    Offset, ReceiverId, RunId, Time, UserId,
};

/// After this, a message whose sender has vanished is taken again.
pub const DELIVERY_LEASE: Duration = Duration::from_secs(30);

choice! {
    MessageKind in "message_kind" {
        IssueCreated = "issue.created" "New task",
        IssueUpdated = "issue.updated" "Changed task",
        CommentAdded = "issue.comment_added" "Comment",
        RunFinished = "run.finished" "Run output",
        IssueSent = "issue.sent" "Task",
        Digest = "digest" "Digest",
        LinkCode = "identity.code" "Link code",
    }
}

impl MessageKind {
    /// Those that a channel can subscribe to.
    pub const EVENTS: [Self; 4] = [
        Self::IssueCreated,
        Self::IssueUpdated,
        Self::CommentAdded,
        Self::RunFinished,
    ];
}

choice! {
    DeliveryStatus in "delivery_status" {
        Pending = "pending" "Waiting",
        Sent = "sent" "Sent",
        Withheld = "withheld" "Withheld",
        Failed = "failed" "Failed",
    }
}

#[apply(Output!)]
pub struct Delivery {
    pub id: DeliveryId,
    pub receiver_id: ReceiverId,
    pub receiver_name: String,
    /// The channel's address; null for a direct message.
    pub channel: Option<String>,
    pub recipient_user_id: Option<String>,
    pub kind: MessageKind,
    /// Null if it is about no task that you can read.
    pub issue_id: Option<IssueId>,
    pub issue_identifier: Option<String>,
    pub status: DeliveryStatus,
    pub attempts: i32,
    /// Why it was withheld, or why the last attempt failed.
    pub problem: Option<String>,
    pub next_attempt_at: Option<Time>,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct ListDeliveries {
    pub company_id: CompanyId,
    pub status: Option<DeliveryStatus>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListDeliveries {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            status: None,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

/// Sends the task, or one of its comments or runs, to a channel or to people.
#[apply(Input!)]
pub struct Publish {
    pub id: IssueRef,
    pub channel_id: Option<ChannelId>,
    /// With `recipientUserIds`, in place of `channelId`.
    pub receiver_id: Option<ReceiverId>,
    #[serde(default)]
    pub recipient_user_ids: Vec<UserId>,
    pub comment_id: Option<CommentId>,
    pub run_id: Option<RunId>,
    pub idempotency_key: Option<IdempotencyKey>,
}
