//! Signing a command line in, with consent given in a browser.

use macro_rules_attribute::apply;

use crate::{ChallengeId, Line, Name, Time, Token};

choice! {
    RequestedAccess {
        Board = "board" "Board",
        InstanceAdmin = "instance_admin_required" "Instance admin",
    }
}

choice! {
    ChallengeStatus {
        Pending = "pending" "Waiting",
        Approved = "approved" "Approved",
        Cancelled = "cancelled" "Cancelled",
        Expired = "expired" "Expired",
    }
}

#[apply(Input!)]
pub struct CreateChallenge {
    /// Shown to the person who is asked.
    pub command: Line<2000>,
    pub client_name: Option<Name>,
    /// Only `board`: Foldback has no instance admin.
    pub requested_access: Option<RequestedAccess>,
}

#[apply(Output!)]
pub struct NewChallenge {
    pub id: ChallengeId,
    pub token: String,
    /// Becomes a board key once the challenge is approved.
    pub board_api_token: String,
    pub approval_path: String,
    pub approval_url: Option<String>,
    /// Under `/api`.
    pub poll_path: String,
    pub expires_at: Time,
    pub suggested_poll_interval_ms: i32,
}

#[apply(Input!)]
pub struct ChallengePath {
    pub id: ChallengeId,
    pub token: Token,
}

#[apply(Output!)]
pub struct Challenge {
    pub id: ChallengeId,
    pub status: ChallengeStatus,
    pub command: String,
    pub client_name: String,
    pub expires_at: Time,
}

#[apply(Input!)]
pub struct RevokeCurrentKey {}
