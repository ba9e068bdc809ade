//! Gives a connection a successor with a new key or address, and moves its agents there.

use foldback_model::connections::{ModelConnection, ReplaceConnection};
use foldback_model::{ApiResult, ErrorCode, Event};

use super::create::{self, Draft};
use super::{address, read};
use crate::domains::agents;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Created};

pub async fn replace_model_connection(
    caller: &Caller,
    input: ReplaceConnection,
) -> ApiResult<Created<ModelConnection>> {
    let (mut change, old) = read::change_connection(caller, input.id).await?;
    let scope = ("model_connection", Some(old.id.uuid()));
    let key = &input.idempotency_key;
    let id = match idempotency::claim(&mut change.tx, caller, scope, key, &input).await? {
        Claim::New(id) => id,
        Claim::Replay(id) => return create::earlier(caller, change, id).await,
    };
    // Otherwise the slower of two admins would believe that the agents use their key.
    if old.replaced_by_id.is_some() && old.agent_ids.is_empty() {
        let problem = "This connection has been replaced already, and its agents have moved";
        return Err(ErrorCode::AlreadyExists.because(problem));
    }

    let pasted = input.base_url.as_deref().unwrap_or(&old.base_url);
    let base_url = address::base_url(old.provider, pasted)?;
    // The old key stays behind, or an admin could have it sent to an address of their own.
    let draft = Draft {
        id,
        name: &old.name,
        provider: old.provider,
        base_url: &base_url,
        key: input.api_key.as_ref(),
        subscription: old.subscription,
        prices: &old.prices,
    };
    create::insert(caller, &mut change, draft).await?;
    sqlx::query!(
        "UPDATE model_connections SET replaced_by_id = $2 WHERE id = $1",
        old.id as _,
        id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::ConnectionReplaced {
        id: old.id,
        replacement_id: id,
    });

    let origin = base_url.origin().ascii_serialization();
    let reason = format!("Replaced its model connection with a new one to {origin}.");
    for agent_id in old.agent_ids {
        agents::move_to_connection(&mut change, agent_id, id, &reason).await?;
    }
    let successor = read::find(caller, &mut change, id).await?;
    change.commit().await?;
    Ok(Created::fresh(successor))
}
