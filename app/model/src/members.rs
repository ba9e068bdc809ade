//! A company's people, and the invitations that bring them in.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{Cursor, Email, IdempotencyKey, Limit, Offset, SubjectType, Time, Token, User, UserId};

choice! {
    /// In rising order of authority.
    Role in "member_role" {
        Viewer = "viewer" "Viewer",
        Member = "member" "Member",
        Admin = "admin" "Admin",
        Owner = "owner" "Owner",
    }
}

#[apply(Output!)]
pub struct Membership {
    /// The same as `principalId`.
    pub id: String,
    pub company_id: Uuid,
    pub principal_type: SubjectType,
    pub principal_id: String,
    pub membership_role: Role,
    pub status: String,
    pub user: User,
    /// Always empty: a role is all that a member holds.
    pub grants: Vec<String>,
    pub created_at: Time,
}

#[apply(Output!)]
pub struct Members {
    pub members: Vec<Membership>,
}

#[apply(Input!)]
pub struct ListMembers {
    pub company_id: Uuid,
}

#[apply(Input!)]
pub struct UpdateMember {
    pub company_id: Uuid,
    pub member_id: UserId,
    pub membership_role: Role,
}

#[apply(Input!)]
pub struct RemoveMember {
    pub company_id: Uuid,
    pub member_id: UserId,
}

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Invitation {
    pub id: Uuid,
    pub company_id: Uuid,
    pub role: Role,
    pub email: Option<String>,
    pub invited_by_user_id: String,
    pub created_at: Time,
    pub expires_at: Time,
}

#[apply(Output!)]
pub struct NewInvitation {
    #[serde(flatten)]
    pub invitation: Invitation,
    /// Shown only now.
    pub token: String,
    /// The page to send to the invited person.
    pub invite_path: String,
}

#[apply(Input!)]
pub struct CreateInvitation {
    pub company_id: Uuid,
    /// Defaults to `member`.
    pub role: Option<Role>,
    /// If given, the link works for this address only.
    pub email: Option<Email>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
#[derive(Default)]
pub struct ListInvitations {
    pub company_id: Uuid,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct RevokeInvitation {
    pub company_id: Uuid,
    pub invite_id: Uuid,
}

#[apply(Input!)]
pub struct GetInvitation {
    pub token: Token,
}

#[apply(Output!)]
pub struct InvitationOffer {
    pub company_name: String,
    pub role: Role,
    pub email: Option<String>,
}

#[apply(Input!)]
pub struct AcceptInvitation {
    pub token: Token,
}
