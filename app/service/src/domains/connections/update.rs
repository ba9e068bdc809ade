//! Changing a connection's name and prices, and deleting it.

use foldback_model::connections::{ModelConnection, UpdateConnection};
use foldback_model::{ApiResult, ConnectionId, Done, ErrorCode, Event, RecordPath};
use serde_json::json;

use super::{prices, read};
use crate::kernel::{Caller, audit};

pub async fn update_model_connection(
    caller: &Caller,
    input: UpdateConnection,
) -> ApiResult<ModelConnection> {
    let id = input.id;
    let (mut change, before) = read::change_connection(caller, id).await?;
    let mut after = before.clone();
    if let Some(name) = &input.name {
        after.name = name.to_string();
    }
    if let Some(sent) = &input.prices {
        after.prices = prices::checked(sent)?;
    }
    let fields = audit::field_names(&audit::differences(&before, &after));
    if fields.is_empty() {
        change.discard().await?;
        return Ok(before);
    }

    sqlx::query!(
        "UPDATE model_connections SET name = $2, prices = $3 WHERE id = $1",
        id as _,
        after.name,
        json!(after.prices),
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::ConnectionUpdated { id, fields });
    change.commit().await?;
    Ok(after)
}

pub async fn delete_model_connection(
    caller: &Caller,
    path: RecordPath<ConnectionId>,
) -> ApiResult<Done> {
    let id = path.id;
    let (mut change, connection) = read::change_connection(caller, id).await?;
    if !connection.agent_ids.is_empty() {
        let refusal = ErrorCode::InUse.because(ModelConnection::IN_USE);
        let details = json!({ "agentIds": connection.agent_ids });
        return Err(refusal.with_details(details));
    }

    // What it replaced is now replaced by its successor, or is in service again.
    sqlx::query!(
        "UPDATE model_connections SET replaced_by_id = $3 WHERE company_id = $1 AND replaced_by_id = $2",
        change.company_id() as _,
        id as _,
        connection.replaced_by_id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    sqlx::query!("DELETE FROM model_connections WHERE id = $1", id as _)
        .execute(&mut *change.tx)
        .await?;
    change.emit(Event::ConnectionDeleted { id });
    change.commit().await?;
    Ok(Done::OK)
}
