//! Roles, and joining and leaving.

use foldback_model::{
    ApiError, ApiResult, Done, ErrorCode, ListMembers, Members, Membership, RemoveMember, Role,
    SubjectType, UpdateMember, User,
};
use serde_json::json;
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use crate::access::{Change, Lock, Member, Need, reasons};
use crate::audit::{self, Actor, Entry};
use crate::{Caller, agents};

pub async fn list_members(caller: &Caller, input: ListMembers) -> ApiResult<Members> {
    let member = caller.member(input.company_id, Need::Reader)?;
    Ok(Members {
        members: memberships(caller.pool(), &member, None).await?,
    })
}

pub async fn update_member(caller: &Caller, input: UpdateMember) -> ApiResult<Membership> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Admin)
        .await?;
    let mut target = find(&mut change, &input.member_id).await?;
    require_rank(
        &change.member,
        target.membership_role.max(input.membership_role),
    )?;
    if target.membership_role != input.membership_role {
        require_another_owner(&mut change, &target).await?;
        sqlx::query!(
            "UPDATE memberships SET role = $3 WHERE company_id = $1 AND user_id = $2",
            input.company_id,
            target.id,
            input.membership_role,
        )
        .execute(&mut *change.tx)
        .await?;
        target.membership_role = input.membership_role;
        change.audit(
            "member.role_changed",
            &target.id,
            json!({ "role": input.membership_role }),
        );
    }
    change.commit().await?;
    Ok(target)
}

pub async fn remove_member(caller: &Caller, input: RemoveMember) -> ApiResult<Done> {
    let need = if *input.member_id == *caller.user_id() {
        Need::Person
    } else {
        Need::Admin
    };
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, need)
        .await?;
    let target = find(&mut change, &input.member_id).await?;
    require_rank(&change.member, target.membership_role)?;
    require_another_owner(&mut change, &target).await?;
    agents::stop_timers_of(&mut change, &target.id).await?;
    sqlx::query!(
        "WITH agent_keys AS (
             UPDATE agent_keys SET revoked_at = now()
             WHERE company_id = $1 AND responsible_user_id = $2 AND revoked_at IS NULL
         ), invitations AS (
             UPDATE invitations SET closed_at = now()
             WHERE company_id = $1 AND invited_by_user_id = $2 AND closed_at IS NULL
         )
         UPDATE memberships SET removed_at = now() WHERE company_id = $1 AND user_id = $2",
        input.company_id,
        target.id,
    )
    .execute(&mut *change.tx)
    .await?;
    reasons::revoke_all_given_to(&mut change, &target.id).await?;
    change.audit("member.removed", &target.id, json!({}));
    change.commit().await?;
    Ok(Done::OK)
}

pub(crate) async fn admit(
    db: &mut PgConnection,
    actor: Actor<'_>,
    company_id: Uuid,
    user_id: &str,
    role: Role,
) -> ApiResult<()> {
    let admitted = sqlx::query!(
        "INSERT INTO memberships AS m (company_id, user_id, role) VALUES ($1, $2, $3)
         ON CONFLICT (company_id, user_id) DO UPDATE SET role = $3, removed_at = NULL, created_at = now()
         WHERE m.removed_at IS NOT NULL",
        company_id,
        user_id,
        role,
    )
    .execute(&mut *db)
    .await?;
    if admitted.rows_affected() == 0 {
        return Err(ErrorCode::AlreadyExists.because("You are a member of this company already"));
    }
    audit::record(
        db,
        company_id,
        actor,
        vec![Entry::new("member.added", user_id, json!({ "role": role }))],
    )
    .await
}

pub(super) async fn role_of(
    db: &mut PgConnection,
    company_id: Uuid,
    user_id: &str,
) -> ApiResult<Option<Role>> {
    let query = sqlx::query_scalar!(
        r#"SELECT role AS "role!" FROM active_memberships WHERE company_id = $1 AND user_id = $2"#,
        company_id,
        user_id,
    );
    Ok(query.fetch_optional(db).await?)
}

pub(super) fn require_rank(member: &Member, role: Role) -> ApiResult<()> {
    if role > member.role() {
        return Err(
            ErrorCode::Forbidden.because("Nobody gives or takes away a role above their own")
        );
    }
    Ok(())
}

async fn require_another_owner(change: &mut Change, leaving: &Membership) -> ApiResult<()> {
    let remains = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM active_memberships WHERE company_id = $1 AND role = 'owner' AND user_id <> $2
           ) AS "found!""#,
        leaving.company_id,
        leaving.id,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if remains {
        Ok(())
    } else {
        Err(ErrorCode::LastOwner.because("A company keeps an owner; appoint another first"))
    }
}

async fn find(change: &mut Change, user_id: &str) -> ApiResult<Membership> {
    memberships(&mut *change.tx, &change.member, Some(user_id))
        .await?
        .pop()
        .ok_or_else(|| ApiError::not_found("Member"))
}

async fn memberships(
    db: impl PgExecutor<'_>,
    member: &Member,
    only: Option<&str>,
) -> ApiResult<Vec<Membership>> {
    let rows = sqlx::query!(
        r#"SELECT u.id, u.name, u.email, m.role AS "role!", m.created_at AS "created_at!"
           FROM active_memberships m JOIN users u ON u.id = m.user_id
           WHERE m.company_id = $1 AND ($2::text IS NULL OR u.id = $2) ORDER BY m.created_at, u.id"#,
        member.company_id(),
        only,
    )
    .fetch_all(db)
    .await?;
    let memberships = rows.into_iter().map(|row| Membership {
        id: row.id.clone(),
        company_id: member.company_id(),
        principal_type: SubjectType::User,
        principal_id: row.id.clone(),
        membership_role: row.role,
        status: "active".into(),
        user: User {
            id: row.id,
            name: row.name,
            email: row.email,
        },
        grants: Vec::new(),
        created_at: row.created_at,
    });
    Ok(memberships.collect())
}
