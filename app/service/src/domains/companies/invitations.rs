//! Links that admit one person.

use foldback_model::companies::{
    AcceptInvitation, Company, CreateInvitation, GetInvitation, Invitation, InvitationOffer,
    ListInvitations, NewInvitation, RevokeInvitation, Role,
};
use foldback_model::{ApiError, ApiResult, Done, ErrorCode, Event, InvitationId};
use sqlx::PgExecutor;

use super::{load, members};
use crate::kernel::paging::{Age, Window};
use crate::kernel::{
    Actor, Caller, Lock, Page, Permission, Service, Transaction, Visitor, idempotency, tokens,
};

/// Puts the columns of an `Invitation` between two pieces of SQL.
macro_rules! query_invitations {
    ($before:literal, $after:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            Invitation,
            $before + r#"
                id AS "id!", company_id AS "company_id!", role AS "role!", email,
                invited_by_user_id AS "invited_by_user_id!", created_at AS "created_at!", expires_at AS "expires_at!"
            "# + $after,
            $($parameters)*
        )
    };
}

pub async fn create_invitation(
    caller: &Caller,
    input: CreateInvitation,
) -> ApiResult<NewInvitation> {
    let mut change = caller
        .change(input.company_id, Lock::Shared, Permission::Admin)
        .await?;
    let role = input.role.unwrap_or(Role::Member);
    members::require_rank(&change.member, role)?;
    let scope = ("invitation", Some(input.company_id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id: InvitationId = claim.unrepeatable()?;

    let token = tokens::generate("")?;
    let invitation = query_invitations!(
        "INSERT INTO invitations (id, company_id, token_hash, role, email, invited_by_user_id, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, now() + interval '7 days') RETURNING",
        "",
        id as _,
        input.company_id as _,
        tokens::digest(&token),
        role,
        input.email.as_deref(),
        caller.user_id(),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.emit(Event::InvitationCreated { id, role });
    change.commit().await?;
    Ok(NewInvitation {
        invitation,
        invite_path: format!("/invite/{token}"),
        token,
    })
}

pub async fn list_invitations(
    caller: &Caller,
    input: ListInvitations,
) -> ApiResult<Page<Invitation>> {
    let member = caller.member(input.company_id, Permission::Admin)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let invitations = query_invitations!(
        "SELECT",
        "FROM open_invitations WHERE company_id = $1 AND (created_at, id) < ($2, $3)
         ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5",
        member.company_id() as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(invitations, |invitation| {
        Age::new(invitation.created_at, invitation.id)
    }))
}

pub async fn revoke_invitation(caller: &Caller, input: RevokeInvitation) -> ApiResult<Done> {
    let mut change = caller
        .change(input.company_id, Lock::Shared, Permission::Admin)
        .await?;
    let id = sqlx::query_scalar!(
        "UPDATE invitations SET closed_at = now() WHERE company_id = $1 AND id = $2 AND closed_at IS NULL RETURNING id",
        input.company_id as _,
        input.invite_id as _,
    )
    .fetch_optional(&mut *change.tx)
    .await?
    .ok_or_else(|| ApiError::not_found("Invitation"))?;
    change.emit(Event::InvitationRevoked { id });
    change.commit().await?;
    Ok(Done::OK)
}

pub async fn get_invitation(visitor: &Visitor, input: GetInvitation) -> ApiResult<InvitationOffer> {
    let db = &visitor.service.pool;
    let invitation = find_open(db, &input.token).await?;
    let company = load(db, invitation.company_id).await?;
    Ok(InvitationOffer {
        company_name: company.name,
        role: invitation.role,
        email: invitation.email,
    })
}

pub async fn accept_invitation(caller: &Caller, input: AcceptInvitation) -> ApiResult<Company> {
    let user = caller.person()?;
    let (mut tx, invitation) = spend(caller.service(), &input.token, &user.email).await?;
    let actor = Actor::User(user.id.clone());
    members::admit(
        &mut tx,
        actor,
        invitation.company_id,
        &user.id,
        invitation.role,
    )
    .await?;
    let company = load(&mut *tx, invitation.company_id).await?;
    tx.commit().await?;
    Ok(company)
}

pub(crate) async fn find_open(db: impl PgExecutor<'_>, token: &str) -> ApiResult<Invitation> {
    let invitation = query_invitations!(
        "SELECT",
        "FROM open_invitations WHERE token_hash = $1",
        tokens::digest(token)
    )
    .fetch_optional(db)
    .await?;
    invitation.ok_or_else(|| {
        ErrorCode::NotFound.because("This invitation is unknown, used, withdrawn or expired")
    })
}

/// Closes the invitation for the person with this email. The caller admits them in the returned transaction.
pub(crate) async fn spend(
    service: &Service,
    token: &str,
    email: &str,
) -> ApiResult<(Transaction, Invitation)> {
    let company_id = find_open(&service.pool, token).await?.company_id;
    let mut tx = Transaction::locked(service, company_id, Lock::Exclusive).await?;
    // Read it again under the lock, because someone else may have used it meanwhile.
    let invitation = find_open(&mut *tx, token).await?;
    if let Some(invited) = &invitation.email
        && invited != email
    {
        return Err(ErrorCode::Forbidden.because(format!("This invitation is for {invited}")));
    }
    sqlx::query!(
        "UPDATE invitations SET closed_at = now() WHERE id = $1",
        invitation.id as _
    )
    .execute(&mut *tx)
    .await?;
    Ok((tx, invitation))
}
