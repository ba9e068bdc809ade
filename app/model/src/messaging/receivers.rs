//! Where messages go: Slack workspaces and webhooks, their channels, and people's identities there.

use macro_rules_attribute::apply;

use crate::messaging::MessageKind;
use crate::{
    Bounded, ChannelId, CompanyId, IdempotencyKey, Line, Name, PluginId, ReceiverId, Time, Token,
};

choice! {
    ReceiverKind in "receiver_kind" {
        Slack = "slack" "Slack",
        Webhook = "webhook" "Webhook",
    }
}

choice! {
    DigestPeriod in "digest_period" {
        Daily = "daily" "Every day",
        Weekly = "weekly" "Every Monday",
    }
}

#[apply(Output!)]
pub struct Receiver {
    pub id: ReceiverId,
    pub company_id: CompanyId,
    pub kind: ReceiverKind,
    pub name: String,
    /// Its URL without the path, which may be a secret.
    pub origin: String,
    /// Set if a plugin has subscribed it.
    pub plugin_id: Option<PluginId>,
    pub enabled: bool,
    pub channels: Vec<Channel>,
    /// The members who can be sent direct messages.
    pub linked_user_ids: Vec<String>,
    /// Your own.
    pub identity: Option<ChatIdentity>,
    pub created_at: Time,
}

#[apply(Output!)]
pub struct NewReceiver {
    #[serde(flatten)]
    pub receiver: Receiver,
    /// What a webhook checks signatures with. Shown only now.
    pub secret: Option<String>,
}

#[apply(Input!)]
pub struct CreateReceiver {
    pub company_id: CompanyId,
    pub kind: ReceiverKind,
    pub name: Name,
    /// For Slack, the base of its API, by default `https://slack.com/api`. It cannot be changed later.
    pub url: Option<Line<2000>>,
    /// Slack's bot token.
    pub token: Option<Token>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct UpdateReceiver {
    pub id: ReceiverId,
    pub enabled: Option<bool>,
    /// A new bot token for Slack.
    pub token: Option<Token>,
}

#[apply(Output!)]
pub struct Channel {
    pub id: ChannelId,
    pub receiver_id: ReceiverId,
    pub address: String,
    pub events: Vec<MessageKind>,
    pub digest: Option<DigestPeriod>,
    pub digest_hour: i32,
    pub next_digest_at: Option<Time>,
}

#[apply(Input!)]
pub struct PutChannel {
    pub id: ReceiverId,
    /// A Slack channel's id or name. For a webhook, any label, which is sent with each message.
    pub address: Name,
    /// What is posted there as it happens to open work.
    #[serde(default)]
    pub events: Vec<MessageKind>,
    pub digest: Option<DigestPeriod>,
    /// In UTC. Defaults to 8.
    pub digest_hour: Option<Bounded<0, 23>>,
}

impl PutChannel {
    pub const DEFAULT_DIGEST_HOUR: i32 = 8;
}

#[apply(Input!)]
pub struct SendDigest {
    pub id: ChannelId,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Output!)]
pub struct ChatIdentity {
    pub address: String,
    pub verified: bool,
}

#[apply(Input!)]
pub struct LinkIdentity {
    pub id: ReceiverId,
    /// Your Slack member id, or whatever the webhook knows you by.
    pub address: Name,
}

#[apply(Input!)]
pub struct ConfirmIdentity {
    pub id: ReceiverId,
    pub code: Token,
}
