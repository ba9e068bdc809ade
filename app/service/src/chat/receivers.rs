//! Slack workspaces and webhooks.

use std::collections::HashMap;

use foldback_model::{
    ApiError, ApiResult, Channel, ChatIdentity, CreateReceiver, Done, ErrorCode, GetCompany,
    MessageKind, NewReceiver, Receiver, ReceiverKind, RecordPath, UpdateReceiver,
};
use serde_json::json;
use sqlx::PgConnection;
use url::Url;
use uuid::Uuid;

use crate::access::{Change, Lock, Member, Need};
use crate::{Caller, idempotency, outbound, tokens};

const MAX_RECEIVERS: i64 = 100;
const SLACK_API: &str = "https://slack.com/api";
/// What a receiver's secret is sealed under.
pub(crate) const SECRET_NAME: &str = "receiver";

pub(crate) struct Draft<'a> {
    pub id: Uuid,
    pub kind: ReceiverKind,
    pub name: &'a str,
    pub url: &'a str,
    pub token: Option<&'a str>,
    pub plugin_id: Option<Uuid>,
}

pub async fn create_receiver(caller: &Caller, input: CreateReceiver) -> ApiResult<NewReceiver> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Admin)
        .await?;
    let id = idempotency::claim(
        &mut change.tx,
        caller,
        ("receiver", input.company_id),
        &input.idempotency_key,
        &input,
    )
    .await?
    .unrepeatable()?;
    let url = input
        .url
        .as_deref()
        .or((input.kind == ReceiverKind::Slack).then_some(SLACK_API));
    let url = url.ok_or_else(|| ApiError::invalid("url", "is required for a webhook"))?;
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
    let url: Url = draft
        .url
        .parse()
        .map_err(|problem| ApiError::invalid("url", format!("is not a URL: {problem}")))?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err(ApiError::invalid("url", "must start with https://"));
    }
    if draft.kind == ReceiverKind::Slack && url.query().or(url.fragment()).is_some() {
        return Err(ApiError::invalid(
            "url",
            format!("must be the base of Slack's API, such as {SLACK_API}"),
        ));
    }
    let listed = outbound::may_be_private(&url, caller.settings())
        .map_err(|why| ErrorCode::Unsupported.because(why))?;
    if url.scheme() == "http" && !listed {
        return Err(ApiError::invalid(
            "url",
            "must start with https://, unless the operator has listed it with --allow-origin",
        ));
    }
    // Hexadecimal digits are base64 too, which is how Standard Webhooks reads a secret.
    let secret = (draft.kind == ReceiverKind::Webhook && draft.token.is_none())
        .then(|| tokens::generate("whsec_"))
        .transpose()?;
    let sealed = match &secret {
        Some(secret) => seal(caller, change, draft.id, secret).await?,
        None => {
            seal(
                caller,
                change,
                draft.id,
                bot_token(draft.kind, draft.token)?,
            )
            .await?
        }
    };
    let inserted = sqlx::query!(
        "INSERT INTO receivers (id, company_id, kind, name, url, sealed_secret, plugin_id) SELECT $1, $2, $3, $4, $5, $6, $7
         WHERE $7::uuid IS NOT NULL OR (SELECT count(*) FROM receivers WHERE company_id = $2 AND plugin_id IS NULL) < $8",
        draft.id,
        change.member.company_id(),
        draft.kind,
        draft.name,
        url.as_str(),
        sealed,
        draft.plugin_id,
        MAX_RECEIVERS,
    );
    if inserted.execute(&mut *change.tx).await?.rows_affected() == 0 {
        return Err(
            ErrorCode::TooMany.because(format!("A company has at most {MAX_RECEIVERS} receivers"))
        );
    }
    change.audit("receiver.created", draft.id, json!({ "kind": draft.kind }));
    Ok(secret)
}

fn bot_token(kind: ReceiverKind, token: Option<&str>) -> ApiResult<&str> {
    match (kind, token) {
        (ReceiverKind::Webhook, _) => Err(ApiError::invalid(
            "token",
            "is for Slack; a webhook is given its secret",
        )),
        (_, Some(token)) if token.chars().all(|c| c.is_ascii_graphic()) => Ok(token),
        _ => Err(ApiError::invalid(
            "token",
            "must be a Slack bot token, such as xoxb-…",
        )),
    }
}

async fn seal(caller: &Caller, change: &mut Change, id: Uuid, secret: &str) -> ApiResult<String> {
    let key = caller
        .settings()
        .secret_key
        .as_ref()
        .ok_or_else(crate::agents::SecretKey::absent)?;
    key.claim_database(&mut *change.tx).await?;
    key.seal(id, SECRET_NAME, secret)
}

pub async fn list_receivers(caller: &Caller, input: GetCompany) -> ApiResult<Vec<Receiver>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let mut receivers = load(&mut *caller.pool().acquire().await?, &member, None).await?;
    receivers
        .retain(|receiver| receiver.plugin_id.is_none() || member.require(Need::Admin).is_ok());
    Ok(receivers)
}

pub async fn update_receiver(caller: &Caller, input: UpdateReceiver) -> ApiResult<Receiver> {
    let (mut change, before) = change_receiver(caller, input.id, Need::Admin).await?;
    let sealed = match input.token.as_deref() {
        Some(token) => Some(
            seal(
                caller,
                &mut change,
                input.id,
                bot_token(before.kind, Some(token))?,
            )
            .await?,
        ),
        None => None,
    };
    let enabled = input.enabled.unwrap_or(before.enabled);
    sqlx::query!(
        "UPDATE receivers SET enabled = $2, sealed_secret = coalesce($3, sealed_secret) WHERE id = $1",
        input.id,
        enabled,
        sealed
    )
    .execute(&mut *change.tx)
    .await?;
    let fields: Vec<_> = (enabled != before.enabled)
        .then_some("enabled")
        .into_iter()
        .chain(sealed.map(|_| "token"))
        .collect();
    if !fields.is_empty() {
        change.audit("receiver.updated", input.id, json!({ "fields": fields }));
    }
    change.commit().await?;
    Ok(Receiver { enabled, ..before })
}

pub async fn delete_receiver(caller: &Caller, RecordPath { id }: RecordPath) -> ApiResult<Done> {
    remove(change_receiver(caller, id, Need::Admin).await?.0, id).await
}

pub(crate) async fn remove(mut change: Change, id: Uuid) -> ApiResult<Done> {
    sqlx::query!("DELETE FROM receivers WHERE id = $1", id)
        .execute(&mut *change.tx)
        .await?;
    change.audit("receiver.deleted", id, json!({}));
    change.commit().await?;
    Ok(Done::OK)
}

pub(crate) async fn change_receiver(
    caller: &Caller,
    id: Uuid,
    need: Need,
) -> ApiResult<(Change, Receiver)> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM receivers WHERE id = $1", id)
        .fetch_optional(caller.pool())
        .await?;
    let mut change = caller
        .change_holding(company_id, "Receiver", Lock::Exclusive, need)
        .await?;
    let receiver = find(&mut change, id).await?;
    Ok((change, receiver))
}

pub(crate) fn missing() -> ApiError {
    ApiError::not_found("Receiver")
}

pub(crate) async fn find(change: &mut Change, id: Uuid) -> ApiResult<Receiver> {
    load(&mut change.tx, &change.member, Some(id))
        .await?
        .pop()
        .ok_or_else(missing)
}

pub(crate) async fn load(
    db: &mut PgConnection,
    member: &Member,
    only: Option<Uuid>,
) -> ApiResult<Vec<Receiver>> {
    let all = sqlx::query_as!(
        Channel,
        r#"SELECT id, receiver_id, address, events AS "events: Vec<MessageKind>", digest, digest_hour, next_digest_at FROM channels
           WHERE company_id = $1 AND receiver_id = coalesce($2, receiver_id) ORDER BY created_at"#,
        member.company_id(),
        only,
    );
    let mut channels = HashMap::<_, Vec<_>>::new();
    for channel in all.fetch_all(&mut *db).await? {
        channels
            .entry(channel.receiver_id)
            .or_default()
            .push(channel);
    }
    let rows = sqlx::query!(
        r#"SELECT id, kind, name, url, plugin_id, enabled, created_at, own.address AS "address?", own.verified_at,
               ARRAY(SELECT user_id FROM known_recipients WHERE receiver_id = r.id ORDER BY 1) AS "linked!"
           FROM receivers r LEFT JOIN chat_identities own ON own.receiver_id = r.id AND own.user_id = $3
           WHERE r.company_id = $1 AND id = coalesce($2, id) ORDER BY created_at"#,
        member.company_id(),
        only,
        member.person_id(),
    );
    let receivers = rows.fetch_all(db).await?.into_iter().map(|row| Receiver {
        id: row.id,
        company_id: member.company_id(),
        kind: row.kind,
        name: row.name,
        origin: Url::parse(&row.url)
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default(),
        plugin_id: row.plugin_id,
        enabled: row.enabled,
        channels: channels.remove(&row.id).unwrap_or_default(),
        linked_user_ids: row.linked,
        identity: row.address.map(|address| ChatIdentity {
            address,
            verified: row.verified_at.is_some(),
        }),
        created_at: row.created_at,
    });
    Ok(receivers.collect())
}
