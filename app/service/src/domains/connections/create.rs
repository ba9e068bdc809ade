//! Adding a connection.

use foldback_model::connections::{
    CreateConnection, ModelConnection, ModelPrice, Provider, ProviderKey,
};
use foldback_model::{ApiError, ApiResult, ConnectionId, ErrorCode, Event};
use serde_json::json;
use url::Url;

use super::opening::SECRET_NAME;
use super::{address, list_prices, prices, read};
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Created, Lock, Permission, SecretKey};

const MAX_CONNECTIONS: i64 = 100;

/// A connection that is about to be created.
pub(super) struct Draft<'a> {
    pub id: ConnectionId,
    pub name: &'a str,
    pub provider: Provider,
    pub base_url: &'a Url,
    pub key: Option<&'a ProviderKey>,
    pub subscription: bool,
    pub prices: &'a [ModelPrice],
}

pub async fn create_model_connection(
    caller: &Caller,
    input: CreateConnection,
) -> ApiResult<Created<ModelConnection>> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Permission::Admin)
        .await?;
    let scope = ("model_connection", Some(input.company_id.uuid()));
    let key = &input.idempotency_key;
    let id = match idempotency::claim(&mut change.tx, caller, scope, key, &input).await? {
        Claim::New(id) => id,
        Claim::Replay(id) => return earlier(caller, change, id).await,
    };

    let provider = input.provider;
    let subscription = input.subscription.unwrap_or(false);
    if subscription && provider == Provider::Gemini {
        let problem = "is for anthropic and openai only";
        return Err(ApiError::invalid("subscription", problem));
    }
    let own_url = provider.own_url(subscription);
    let base_url = address::base_url(provider, input.base_url.as_deref().unwrap_or(own_url))?;
    let prices = match &input.prices {
        Some(sent) => prices::checked(sent)?,
        None if base_url.as_str() == own_url && !subscription => list_prices::of(provider),
        None => Vec::new(),
    };
    let draft = Draft {
        id,
        name: &input.name,
        provider,
        base_url: &base_url,
        key: input.api_key.as_ref(),
        subscription,
        prices: &prices,
    };
    insert(caller, &mut change, draft).await?;
    let connection = read::find(caller, &mut change, id).await?;
    change.commit().await?;
    Ok(Created::fresh(connection))
}

/// Answers a retry with what the first request made.
pub(super) async fn earlier(
    caller: &Caller,
    mut change: Change,
    id: ConnectionId,
) -> ApiResult<Created<ModelConnection>> {
    let connection = read::find(caller, &mut change, id).await?;
    change.discard().await?;
    Ok(Created::earlier(connection))
}

pub(super) async fn insert(
    caller: &Caller,
    change: &mut Change,
    draft: Draft<'_>,
) -> ApiResult<()> {
    let sealed_key = seal_key(caller, change, &draft).await?;
    let inserted = sqlx::query!(
        "INSERT INTO model_connections (id, company_id, name, provider, base_url, sealed_key, subscription, prices)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8
         WHERE (SELECT count(*) FROM model_connections WHERE company_id = $2) < $9",
        draft.id as _,
        change.company_id() as _,
        draft.name,
        draft.provider as _,
        draft.base_url.as_str(),
        sealed_key,
        draft.subscription,
        json!(draft.prices),
        MAX_CONNECTIONS,
    )
    .execute(&mut *change.tx)
    .await?;
    if inserted.rows_affected() == 0 {
        return Err(ErrorCode::TooMany.because(format!(
            "A company has at most {MAX_CONNECTIONS} model connections, replaced ones included"
        )));
    }
    change.emit(Event::ConnectionCreated { id: draft.id });
    Ok(())
}

async fn seal_key(
    caller: &Caller,
    change: &mut Change,
    draft: &Draft<'_>,
) -> ApiResult<Option<String>> {
    let Some(key) = draft.key.and_then(ProviderKey::content) else {
        if draft.subscription || draft.provider.is_own_url(draft.base_url.as_str()) {
            return Err(ApiError::invalid("apiKey", "is required"));
        }
        return Ok(None);
    };
    let secret_key = caller.settings().secret_key.as_ref();
    let secret_key = secret_key.ok_or_else(SecretKey::absent)?;
    secret_key.claim_database(&mut *change.tx).await?;
    secret_key.seal(draft.id, SECRET_NAME, key).map(Some)
}
