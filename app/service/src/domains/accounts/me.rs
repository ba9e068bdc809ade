//! Tells a client whose credential it holds.

use foldback_model::accounts::{CredentialSource, GetMe, Me, MyMembership};
use foldback_model::{ApiResult, ErrorCode};

use crate::kernel::{Caller, Credential};

pub async fn get_me(caller: &Caller, _: GetMe) -> ApiResult<Me> {
    let Ok(user) = caller.person() else {
        return Err(ErrorCode::Unauthenticated.because("This route needs a person's credential"));
    };
    let (source, key_id) = match caller.credential() {
        Credential::BoardKey(id) => (CredentialSource::BoardKey, Some(id)),
        _ => (CredentialSource::Session, None),
    };
    let mut memberships = Vec::new();
    for &(company_id, membership_role) in caller.roles() {
        memberships.push(MyMembership {
            company_id,
            membership_role,
            paperclip: Default::default(),
        });
    }
    Ok(Me {
        user: user.clone(),
        user_id: user.id.clone(),
        paperclip: Default::default(),
        company_ids: caller.company_ids(None),
        memberships,
        source,
        key_id,
    })
}
