//! Slack workspaces and webhooks.

use std::collections::HashMap;

use foldback_model::companies::GetCompany;
use foldback_model::messaging::{
    Channel, ChatIdentity, CreateReceiver, MessageKind, NewReceiver, Receiver, ReceiverKind,
    UpdateReceiver,
};
use foldback_model::{
    ApiError, ApiResult, CompanyId, Done, ErrorCode, Event, PluginId, ReceiverId, RecordPath,
};
use sqlx::PgConnection;
use url::Url;

use super::credentials;
use crate::kernel::{Caller, Change, Lock, Member, Permission, Settings, idempotency, outbound};

/// Plugins' receivers do not count. They have a limit of their own.
const MAX_RECEIVERS: i64 = 100;
const SLACK_API: &str = "https://slack.com/api";

/// A receiver that is about to be created.
pub(crate) struct Draft<'a> {
    pub id: ReceiverId,
    pub kind: ReceiverKind,
    pub name: &'a str,
    pub url: &'a str,
    pub token: Option<&'a str>,
    pub plugin_id: Option<PluginId>,
}

pub async fn create_receiver(caller: &Caller, input: CreateReceiver) -> ApiResult<NewReceiver> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Permission::Admin)
        .await?;
    let scope = ("receiver", Some(input.company_id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id = claim.unrepeatable()?;
    let url = match input.url.as_deref() {
        Some(url) => url,
        None if input.kind == ReceiverKind::Slack => SLACK_API,
        None => return Err(ApiError::invalid("url", "is required for a webhook")),
    };
    let draft = Draft {
        id,
        kind: input.kind,
        name: &input.name,
        url,
        token: input.token.as_deref(),
        plugin_id: None,
    };
    let secret = insert(caller, &mut change, draft).await?;
    let receiver = find(&mut change, id).await?;
    change.commit().await?;
    Ok(NewReceiver { receiver, secret })
}

/// Returns a webhook's signing secret.
pub(crate) async fn insert(
    caller: &Caller,
    change: &mut Change,
    draft: Draft<'_>,
) -> ApiResult<Option<String>> {
    let url = checked_url(draft.kind, draft.url, caller.settings())?;
    let mut signing_secret = None;
    if draft.kind == ReceiverKind::Webhook && draft.token.is_none() {
        signing_secret = Some(credentials::new_signing_secret()?);
    }
    let secret = match &signing_secret {
        Some(secret) => secret,
        None => credentials::bot_token(draft.kind, draft.token)?,
    };
    let sealed_secret =
        credentials::seal(&mut change.tx, caller.settings(), draft.id, secret).await?;

    let inserted = sqlx::query!(
        "INSERT INTO receivers (id, company_id, kind, name, url, sealed_secret, plugin_id)
         SELECT $1, $2, $3, $4, $5, $6, $7
         WHERE $7::uuid IS NOT NULL
             OR (SELECT count(*) FROM receivers WHERE company_id = $2 AND plugin_id IS NULL) < $8",
        draft.id as _,
        change.company_id() as _,
        draft.kind,
        draft.name,
        url.as_str(),
        sealed_secret,
        draft.plugin_id as _,
        MAX_RECEIVERS,
    )
    .execute(&mut *change.tx)
    .await?;
    if inserted.rows_affected() == 0 {
        return Err(
            ErrorCode::TooMany.because(format!("A company has at most {MAX_RECEIVERS} receivers"))
        );
    }
    change.emit(Event::ReceiverCreated {
        id: draft.id,
        kind: draft.kind,
    });
    Ok(signing_secret)
}

fn checked_url(kind: ReceiverKind, text: &str, settings: &Settings) -> ApiResult<Url> {
    let url = Url::parse(text)
        .map_err(|problem| ApiError::invalid("url", format!("is not a URL: {problem}")))?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err(ApiError::invalid("url", "must start with https://"));
    }
    let is_base = url.query().is_none() && url.fragment().is_none();
    if kind == ReceiverKind::Slack && !is_base {
        let problem = format!("must be the base of Slack's API, such as {SLACK_API}");
        return Err(ApiError::invalid("url", problem));
    }
    let is_listed = outbound::may_be_private(&url, settings)
        .map_err(|why| ErrorCode::Unsupported.because(why))?;
    if url.scheme() == "http" && !is_listed {
        let problem =
            "must start with https://, unless the operator has listed it with --allow-origin";
        return Err(ApiError::invalid("url", problem));
    }
    Ok(url)
}

pub async fn list_receivers(caller: &Caller, input: GetCompany) -> ApiResult<Vec<Receiver>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let mut db = caller.pool().acquire().await?;
    let mut receivers = load(&mut db, &member, None).await?;
    let is_admin = member.require(Permission::Admin).is_ok();
    if !is_admin {
        receivers.retain(|receiver| receiver.plugin_id.is_none());
    }
    Ok(receivers)
}

pub async fn update_receiver(caller: &Caller, input: UpdateReceiver) -> ApiResult<Receiver> {
    let id = input.id;
    let (mut change, before) = change_receiver(caller, id, Permission::Admin).await?;
    let mut fields = Vec::new();
    let enabled = input.enabled.unwrap_or(before.enabled);
    if enabled != before.enabled {
        fields.push("enabled".into());
    }
    let mut sealed_secret = None;
    if input.token.is_some() {
        let token = credentials::bot_token(before.kind, input.token.as_deref())?;
        let sealed = credentials::seal(&mut change.tx, caller.settings(), id, token).await?;
        sealed_secret = Some(sealed);
        fields.push("token".into());
    }
    if fields.is_empty() {
        change.discard().await?;
        return Ok(before);
    }

    sqlx::query!(
        "UPDATE receivers SET enabled = $2, sealed_secret = coalesce($3, sealed_secret) WHERE id = $1",
        id as _,
        enabled,
        sealed_secret,
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::ReceiverUpdated { id, fields });
    change.commit().await?;
    Ok(Receiver { enabled, ..before })
}

pub async fn delete_receiver(caller: &Caller, path: RecordPath<ReceiverId>) -> ApiResult<Done> {
    let (change, receiver) = change_receiver(caller, path.id, Permission::Admin).await?;
    remove(change, receiver.id).await
}

/// Deletes the receiver, and commits.
pub(crate) async fn remove(mut change: Change, id: ReceiverId) -> ApiResult<Done> {
    sqlx::query!("DELETE FROM receivers WHERE id = $1", id as _)
        .execute(&mut *change.tx)
        .await?;
    change.emit(Event::ReceiverDeleted { id });
    change.commit().await?;
    Ok(Done::OK)
}

/// Begins a change in the receiver's company.
pub(super) async fn change_receiver(
    caller: &Caller,
    id: ReceiverId,
    permission: Permission,
) -> ApiResult<(Change, Receiver)> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM receivers WHERE id = $1", id as _)
        .fetch_optional(caller.pool())
        .await?;
    let mut change = caller
        .change_holding(company_id, "Receiver", Lock::Exclusive, permission)
        .await?;
    let receiver = find(&mut change, id).await?;
    Ok((change, receiver))
}

pub(crate) fn missing() -> ApiError {
    ApiError::not_found("Receiver")
}

pub(super) fn disabled() -> ApiError {
    ErrorCode::Unsupported.because("This receiver is disabled")
}

pub(crate) async fn find(change: &mut Change, id: ReceiverId) -> ApiResult<Receiver> {
    let mut found = load(&mut change.tx, &change.member, Some(id)).await?;
    found.pop().ok_or_else(missing)
}

/// The receivers of the member's company, or `only` one of them.
pub(crate) async fn load(
    db: &mut PgConnection,
    member: &Member,
    only: Option<ReceiverId>,
) -> ApiResult<Vec<Receiver>> {
    let mut channels = channels_by_receiver(db, member.company_id(), only).await?;
    let rows = sqlx::query!(
        r#"SELECT id, kind, name, url, plugin_id, enabled, created_at, own.address AS "address?", own.verified_at,
               ARRAY(SELECT user_id FROM known_recipients WHERE receiver_id = r.id ORDER BY 1) AS "linked_user_ids!"
           FROM receivers r LEFT JOIN chat_identities own ON own.receiver_id = r.id AND own.user_id = $3
           WHERE r.company_id = $1 AND id = coalesce($2, id) ORDER BY created_at"#,
        member.company_id() as _,
        only as _,
        member.person_id(),
    )
    .fetch_all(db)
    .await?;

    let mut receivers = Vec::new();
    for row in rows {
        let identity = row.address.map(|address| ChatIdentity {
            address,
            verified: row.verified_at.is_some(),
        });
        receivers.push(Receiver {
            id: row.id,
            company_id: member.company_id(),
            kind: row.kind,
            name: row.name,
            origin: origin_of(&row.url),
            plugin_id: row.plugin_id,
            enabled: row.enabled,
            channels: channels.remove(&row.id).unwrap_or_default(),
            linked_user_ids: row.linked_user_ids,
            identity,
            created_at: row.created_at,
        });
    }
    Ok(receivers)
}

async fn channels_by_receiver(
    db: &mut PgConnection,
    company_id: CompanyId,
    only: Option<ReceiverId>,
) -> ApiResult<HashMap<ReceiverId, Vec<Channel>>> {
    let channels = sqlx::query_as!(
        Channel,
        r#"SELECT id, receiver_id, address, events AS "events: Vec<MessageKind>", digest, digest_hour, next_digest_at
           FROM channels WHERE company_id = $1 AND receiver_id = coalesce($2, receiver_id) ORDER BY created_at"#,
        company_id as _,
        only as _,
    )
    .fetch_all(db)
    .await?;
    let mut by_receiver = HashMap::<_, Vec<_>>::new();
    for channel in channels {
        by_receiver
            .entry(channel.receiver_id)
            .or_default()
            .push(channel);
    }
    Ok(by_receiver)
}

fn origin_of(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) => url.origin().ascii_serialization(),
        Err(_) => String::new(),
    }
}
