//! Accounts and sessions.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{Email, Name, NewPassword, Password, Role, Time, Token};

#[apply(Output!)]
pub struct User {
    pub id: String,
    pub name: String,
    pub email: String,
}

#[apply(Output!)]
pub struct Done {
    pub ok: bool,
}

impl Done {
    pub const OK: Self = Self { ok: true };
}

#[apply(Input!)]
pub struct GetHealth {}

#[apply(Output!)]
pub struct Health {
    pub status: String,
    pub deployment_mode: String,
    pub deployment_exposure: String,
    /// `bootstrap_pending` until the first owner exists, then `ready`.
    pub bootstrap_status: String,
}

#[apply(Output!)]
pub struct Readiness {
    /// `ready`; a server that is not answers 503.
    pub status: String,
}

#[apply(Input!)]
pub struct SetUp {
    pub token: Token,
    pub name: Name,
    pub email: Email,
    pub password: NewPassword,
    pub company_name: Name,
}

#[apply(Input!)]
pub struct SignIn {
    pub email: Email,
    pub password: Password,
}

#[apply(Input!)]
pub struct SignUp {
    pub token: Token,
    pub name: Name,
    pub email: Email,
    pub password: NewPassword,
}

#[apply(Input!)]
pub struct SetPassword {
    /// From the link that the operator gave you.
    pub token: Token,
    pub password: NewPassword,
}

#[apply(Input!)]
pub struct SignOut {}

#[apply(Input!)]
pub struct ChangePassword {
    /// May be left out only by an account that has no password yet.
    pub current_password: Option<Password>,
    pub new_password: NewPassword,
}

#[apply(Input!)]
pub struct GetSession {}

#[apply(Output!)]
pub struct SignedIn {
    pub session: Session,
    pub user: User,
}

#[apply(Output!)]
pub struct Session {
    pub id: Uuid,
    pub user_id: String,
    pub expires_at: Option<Time>,
}

#[apply(Input!)]
pub struct GetMe {}

#[apply(Output!)]
pub struct Me {
    pub user: User,
    pub user_id: String,
    /// Always false: Foldback has no instance-wide admin.
    pub is_instance_admin: bool,
    pub company_ids: Vec<Uuid>,
    pub memberships: Vec<MyMembership>,
    /// `session` or `board_key`.
    pub source: String,
    pub key_id: Option<Uuid>,
}

#[apply(Output!)]
pub struct MyMembership {
    pub company_id: Uuid,
    pub membership_role: Role,
    pub status: String,
}
