//! What an approval's payload may hold, and the payloads and notes that it had before.

use foldback_model::{
    ApiResult, ApprovalRevision, ErrorCode, JsonObject, ListApprovalRevisions, SECRET_MASK, clipped,
};
use serde_json::{Value, json};

use crate::access::drop_settings;
use crate::agents::is_secret;
use crate::paging::Window;
use crate::{Caller, Page};

/// The board must see just what it approves, so a secret is refused rather than masked.
pub(super) fn checked_payload(payload: JsonObject) -> ApiResult<Value> {
    let payload = Value::Object(payload);
    let Some(path) = find_secret("payload", &payload) else {
        return Ok(payload);
    };
    let problem = format!(
        "{} looks like a secret, and every reader of an approval sees its payload. Leave it out, or describe it under another name.",
        path.join(".")
    );
    Err(ErrorCode::HoldsSecret
        .because(problem)
        .with_details(json!({ "path": path })))
}

/// The path to the first secret.
fn find_secret(name: &str, value: &Value) -> Option<Vec<String>> {
    let below = match value {
        // As a variable's value is written in an agent's settings.
        Value::Object(_) if value["type"] == "plain" && value["value"].is_string() => {
            return find_secret(name, &value["value"]);
        }
        Value::Object(fields) => fields
            .iter()
            .find_map(|(name, item)| find_secret(name, item))?,
        Value::Array(items) => return items.iter().find_map(|item| find_secret(name, item)),
        _ if value != SECRET_MASK && is_secret(name, value) => Vec::new(),
        _ => return None,
    };
    Some([vec![clipped(name).to_string()], below].concat())
}

pub async fn list_approval_revisions(
    caller: &Caller,
    input: ListApprovalRevisions,
) -> ApiResult<Page<ApprovalRevision>> {
    let window = Window::new(input.limit, input.offset, &input.cursor, i32::MAX)?;
    let approval = caller.approval(input.id).await?;
    let revisions = sqlx::query_as!(
        ApprovalRevision,
        "SELECT approval_id, revision_number, payload, decision_note, decided_by_user_id, decided_at, replaced_at
         FROM approval_revisions WHERE approval_id = $1 AND revision_number < $2 ORDER BY revision_number DESC LIMIT $3 OFFSET $4",
        approval.id,
        window.after,
        window.fetch,
        window.offset,
    );
    let mut page = window
        .bounded_page(revisions.fetch(caller.pool()), |revision| {
            revision.revision_number
        })
        .await?;
    if approval.member().is_peer_of_hire(&approval) {
        page.items
            .iter_mut()
            .for_each(|revision| drop_settings(&mut revision.payload));
    }
    Ok(page)
}
