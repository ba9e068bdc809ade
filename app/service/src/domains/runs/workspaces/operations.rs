//! What was done to a workspace's folder. An operation is as private as its run, or else as its workspace.

use foldback_model::runs::{GetLog, ListOperations, Log, LogLine, LogStream, WorkspaceOperation};
use foldback_model::{ApiError, ApiResult, Offset, RunId, WorkspaceId};
use uuid::Uuid;

use super::reading;
use crate::domains::runs::log::as_ndjson;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Member, Page};

const NOUN: &str = "Operation";

pub async fn list_run_operations(
    caller: &Caller,
    input: ListOperations,
) -> ApiResult<Page<WorkspaceOperation>> {
    let run = caller.run(RunId::from(input.id)).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    load(caller, run.member(), input.id, &window).await
}

pub async fn list_workspace_operations(
    caller: &Caller,
    input: ListOperations,
) -> ApiResult<Page<WorkspaceOperation>> {
    let (member, _) = reading::open(caller, WorkspaceId::from(input.id)).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    load(caller, &member, input.id, &window).await
}

/// An operation's log has one line.
pub async fn get_operation_log(caller: &Caller, input: GetLog) -> ApiResult<Log> {
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM workspace_operations WHERE id = $1",
        input.id
    )
    .fetch_optional(caller.pool())
    .await?;
    let member = caller.member_holding(company_id, NOUN)?;
    let mut found = load(caller, &member, input.id, &Window::latest()).await?;
    let operation = found.items.pop().ok_or_else(|| ApiError::not_found(NOUN))?;

    let mut content = as_ndjson(&LogLine {
        ts: operation.created_at,
        stream: LogStream::System,
        chunk: operation.stdout_excerpt,
        seq: 1,
    });
    let offset = input.offset.map_or(0, Offset::get);
    if offset as usize >= content.len() {
        content.clear();
    }
    Ok(Log {
        run_id: operation.heartbeat_run_id,
        paperclip: Default::default(),
        log_ref: operation.id.uuid(),
        content,
        next_offset: None,
    })
}

/// `id` names an operation, its run or its workspace.
async fn load(
    caller: &Caller,
    member: &Member,
    id: Uuid,
    window: &Window<Age>,
) -> ApiResult<Page<WorkspaceOperation>> {
    let operations = sqlx::query_as!(
        WorkspaceOperation,
        r#"SELECT id, company_id, workspace_id AS execution_workspace_id, run_id AS heartbeat_run_id, phase,
               log AS stdout_excerpt, CASE WHEN succeeded THEN 'succeeded' ELSE 'failed' END AS "status!", created_at
           FROM workspace_operations
           WHERE company_id = $2 AND meets_restrictions($1, coalesce(run_id, workspace_id))
               AND (id = $3 OR run_id = $3 OR workspace_id = $3) AND (created_at, id) < ($4, $5)
           ORDER BY created_at DESC, id DESC LIMIT $6 OFFSET $7"#,
        member.reader() as _,
        member.company_id() as _,
        id,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(operations, |operation| {
        Age::new(operation.created_at, operation.id)
    }))
}
