//! What the holder of an inspection permit reads. Unlike its neighbours it reads text, and no predicate applies.

use foldback_model::InspectedResource::{
    self, Activity, Approvals, Assets, Comments, Documents, Projects, RunEvents, Runs, Tasks,
};
use foldback_model::InspectionOperation::{AssetContent, Get, List, RunLog};
use foldback_model::{
    ApiError, ApiResult, Attachment, ErrorCode, InspectionQuery, JsonObject, Offset,
};
use futures::TryStreamExt;
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, QueryBuilder};
use uuid::Uuid;

use crate::Service;

const MAX_REPLY_BYTES: usize = 2 << 20;
const DEFAULT_LIMIT: i32 = 25;
const LOG_BYTES: i64 = 256_000;

/// The caller must have checked and consumed the permit.
pub async fn inspect(service: &Service, query: InspectionQuery) -> ApiResult<Value> {
    let mut tx = service.pool.begin_with("BEGIN READ ONLY").await?;
    let importing = sqlx::query!(
        "SELECT FROM imports WHERE company_id = $1 AND finished_at IS NULL",
        query.company_id
    );
    if importing.execute(&mut *tx).await?.rows_affected() > 0 {
        return Err(missing());
    }
    let reply = match (query.operation, query.resource, query.resource_id) {
        (List, Some(resource), None) => {
            let limit = query.limit.map_or(DEFAULT_LIMIT, |limit| limit.get());
            let offset = query.offset.map_or(0, Offset::get);
            let (items, more) = rows(&mut tx, resource, &query, limit, offset).await?;
            json!({ "items": items, "nextOffset": more.then(|| i64::from(offset) + i64::from(limit)) })
        }
        (Get, Some(resource), Some(_)) if resource != RunEvents => {
            rows(&mut tx, resource, &query, 1, 0)
                .await?
                .0
                .pop()
                .ok_or_else(missing)?
        }
        (RunLog, None | Some(Runs), Some(id)) => run_log(&mut tx, id, &query).await?,
        (AssetContent, None | Some(Assets), Some(id)) => {
            let sql = concat!(
                "SELECT ",
                asset_columns!(),
                " FROM assets WHERE company_id = $1 AND id = $2"
            );
            let file: Attachment = sqlx::query_as(sql)
                .bind(query.company_id)
                .bind(id)
                .fetch_optional(&mut *tx)
                .await?
                .ok_or_else(missing)?;
            require_small(file.byte_size.try_into().unwrap_or(usize::MAX))?;
            json!(service.settings.files.encoded(&file).await?)
        }
        (List, ..) => {
            return Err(ErrorCode::BadQuery.because("list takes a resource, and no resourceId"));
        }
        (Get, ..) => {
            return Err(ErrorCode::BadQuery
                .because("get takes a resourceId, and a resource other than runEvents"));
        }
        (RunLog | AssetContent, ..) => {
            return Err(ErrorCode::BadQuery.because(
                "This operation takes the resourceId of a run or a file, and no other resource",
            ));
        }
    };
    require_small(reply.to_string().len()).map(|()| reply)
}

fn missing() -> ApiError {
    ApiError::not_found("Record")
}

fn require_small(bytes: usize) -> ApiResult<()> {
    if bytes > MAX_REPLY_BYTES {
        Err(ErrorCode::BadQuery.because("The reply would be larger than 2 MiB"))
    } else {
        Ok(())
    }
}

/// The relation, the column that `parentId` matches, and the columns that are shown: never a token or a secret.
fn source(resource: InspectedResource) -> (&'static str, Option<&'static str>, &'static str) {
    match resource {
        Tasks => ("issues i", Some("parent_id"), concat!(issue_columns!(), ", description")),
        Comments => ("issue_comments", Some("issue_id"), comment_columns!()),
        Documents => ("current_documents", Some("issue_id"), "*"),
        Projects => ("projects p", None, project_columns!()),
        Runs => (
            "runs",
            Some("issue_id"),
            "id, company_id, agent_id, responsible_user_id, issue_id, status, invocation_source, wake_reason, adapter_type, exit_code, error,
             error_code, result, stdout_excerpt, stderr_excerpt, log_bytes, started_at, finished_at, created_at",
        ),
        RunEvents => ("run_events", Some("run_id"), "*"),
        Approvals => ("approvals a", None, approval_columns!()),
        Activity => ("audit_events", Some("entity_id"), "id, company_id, action, actor_type, actor_id, entity_type, entity_id, details, created_at"),
        Assets => ("assets", Some("issue_id"), "id, company_id, issue_id, run_id, original_filename, content_type, byte_size, sha256, created_at"),
    }
}

/// Oldest first, and whether more follow.
async fn rows(
    db: &mut PgConnection,
    resource: InspectedResource,
    query: &InspectionQuery,
    limit: i32,
    offset: i32,
) -> ApiResult<(Vec<Value>, bool)> {
    let (relation, parent, columns) = source(resource);
    let mut sql = QueryBuilder::new(format!(
        "SELECT to_jsonb(shown) FROM (SELECT {columns} FROM {relation} WHERE company_id = "
    ));
    sql.push_bind(query.company_id);
    if let Some(id) = query.resource_id {
        sql.push(" AND id = ").push_bind(id);
    }
    if let Some(id) = query.parent_id {
        let column = parent
            .ok_or_else(|| ErrorCode::BadQuery.because(format!("{resource} have no parentId")))?;
        sql.push(format_args!(" AND {column} = "))
            .push_bind(id)
            .push(if resource == Activity { "::text" } else { "" });
    }
    sql.push(if matches!(resource, RunEvents | Activity) {
        " ORDER BY created_at, seq"
    } else {
        " ORDER BY created_at, id"
    });
    sql.push(" LIMIT ")
        .push_bind(limit + 1)
        .push(" OFFSET ")
        .push_bind(offset)
        .push(") shown");
    let mut found = sql.build_query_scalar::<Json<JsonObject>>().fetch(db);
    let mut items = Vec::new();
    let mut bytes = 0;
    while let Some(Json(row)) = found.try_next().await? {
        if items.len() as i64 == i64::from(limit) {
            return Ok((items, true));
        }
        let item = Value::Object(
            row.into_iter()
                .map(|(name, value)| (camel_case(&name), value))
                .collect(),
        );
        bytes += item.to_string().len();
        require_small(bytes)?;
        items.push(item);
    }
    Ok((items, false))
}

fn camel_case(column: &str) -> String {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    column
        .split('_')
        .enumerate()
        .map(|(place, word)| {
            if place == 0 {
                word.into()
            } else {
                capital(word)
            }
        })
        .collect()
}

async fn run_log(db: &mut PgConnection, id: Uuid, query: &InspectionQuery) -> ApiResult<Value> {
    let size = sqlx::query_scalar!(
        "SELECT log_bytes FROM runs WHERE company_id = $1 AND id = $2",
        query.company_id,
        id
    );
    let size = size.fetch_optional(&mut *db).await?.ok_or_else(missing)?;
    let from = i64::from(query.offset.map_or(0, Offset::get));
    let lines = crate::runs::log_lines(db, id, from, from + LOG_BYTES).await?;
    let next = lines.last().map(|(end, _)| *end).filter(|end| *end < size);
    Ok(
        json!({ "content": lines.into_iter().map(|(_, line)| line).collect::<String>(), "nextOffset": next }),
    )
}
