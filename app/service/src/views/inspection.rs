//! What the holder of an inspection permit can read. No predicate applies, so this file names raw tables, and returns
//! the text of hidden work.

use foldback_model::files::Attachment;
use foldback_model::oversight::{InspectedResource, InspectionOperation, InspectionQuery};
use foldback_model::{
    ApiError, ApiResult, CompanyId, ErrorCode, FileId, JsonObject, Offset, RunId,
};
use futures::TryStreamExt;
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, Postgres, QueryBuilder};

use crate::domains::files::query_attachments;
use crate::domains::runs;
use crate::kernel::Service;

const MAX_REPLY_BYTES: usize = 2 << 20;
const DEFAULT_LIMIT: i32 = 25;
const LOG_BYTES: i64 = 256_000;

/// The caller must have checked and consumed the permit.
pub async fn inspect(service: &Service, query: InspectionQuery) -> ApiResult<Value> {
    use InspectedResource::{Assets, RunEvents, Runs};
    use InspectionOperation::{AssetContent, Get, List, RunLog};

    let mut tx = service.pool.begin_with("BEGIN READ ONLY").await?;
    refuse_during_import(&mut tx, query.company_id).await?;
    let reply = match (query.operation, query.resource, query.resource_id) {
        (List, Some(resource), None) => list(&mut tx, resource, &query).await?,
        (Get, Some(resource), Some(_)) if resource != RunEvents => {
            get(&mut tx, resource, &query).await?
        }
        (RunLog, None | Some(Runs), Some(id)) => run_log(&mut tx, id.into(), &query).await?,
        (AssetContent, None | Some(Assets), Some(id)) => {
            file_content(service, &mut tx, query.company_id, id.into()).await?
        }
        (operation, ..) => return Err(ErrorCode::BadQuery.because(usage(operation))),
    };
    require_small(reply.to_string().len())?;
    Ok(reply)
}

fn usage(operation: InspectionOperation) -> &'static str {
    match operation {
        InspectionOperation::List => "list takes a resource, and no resourceId",
        InspectionOperation::Get => "get takes a resourceId, and a resource other than runEvents",
        InspectionOperation::RunLog | InspectionOperation::AssetContent => {
            "This operation takes the resourceId of a run or a file, and no other resource"
        }
    }
}

fn missing() -> ApiError {
    ApiError::not_found("Record")
}

fn require_small(bytes: usize) -> ApiResult<()> {
    if bytes > MAX_REPLY_BYTES {
        return Err(ErrorCode::BadQuery.because("The reply would be larger than 2 MiB"));
    }
    Ok(())
}

async fn refuse_during_import(db: &mut PgConnection, company_id: CompanyId) -> ApiResult<()> {
    let imports = sqlx::query!(
        "SELECT FROM imports WHERE company_id = $1 AND finished_at IS NULL",
        company_id as _
    )
    .execute(db)
    .await?;
    if imports.rows_affected() > 0 {
        return Err(missing());
    }
    Ok(())
}

async fn list(
    db: &mut PgConnection,
    resource: InspectedResource,
    query: &InspectionQuery,
) -> ApiResult<Value> {
    let limit = query.limit.map_or(DEFAULT_LIMIT, |limit| limit.get());
    let offset = query.offset.map_or(0, Offset::get);
    let rows = fetch_rows(db, resource, query, limit, offset).await?;
    let next_offset = rows.has_more.then(|| i64::from(offset) + i64::from(limit));
    Ok(json!({ "items": rows.items, "nextOffset": next_offset }))
}

async fn get(
    db: &mut PgConnection,
    resource: InspectedResource,
    query: &InspectionQuery,
) -> ApiResult<Value> {
    let mut rows = fetch_rows(db, resource, query, 1, 0).await?;
    rows.items.pop().ok_or_else(missing)
}

async fn run_log(db: &mut PgConnection, id: RunId, query: &InspectionQuery) -> ApiResult<Value> {
    let log_bytes = sqlx::query_scalar!(
        "SELECT log_bytes FROM runs WHERE company_id = $1 AND id = $2",
        query.company_id as _,
        id as _,
    )
    .fetch_optional(&mut *db)
    .await?
    .ok_or_else(missing)?;
    let from = i64::from(query.offset.map_or(0, Offset::get));
    let lines = runs::log_lines(db, id, from, from + LOG_BYTES).await?;
    let end = lines.last().map(|(end, _)| *end);
    let next_offset = end.filter(|&end| end < log_bytes);
    let content: String = lines.into_iter().map(|(_, line)| line).collect();
    Ok(json!({ "content": content, "nextOffset": next_offset }))
}

async fn file_content(
    service: &Service,
    db: &mut PgConnection,
    company_id: CompanyId,
    id: FileId,
) -> ApiResult<Value> {
    let file = query_attachments!(
        "SELECT",
        "FROM assets WHERE company_id = $1 AND id = $2",
        company_id as _,
        id as _
    )
    .fetch_optional(db)
    .await?
    .ok_or_else(missing)?;
    require_small(file.byte_size.try_into().unwrap_or(usize::MAX))?;
    let content = service.settings.files.encoded(&file).await?;
    Ok(json!(content))
}

/// Where a resource's rows come from.
struct Source {
    relation: &'static str,
    /// The column that `parentId` matches.
    parent_column: Option<&'static str>,
    /// The columns that are shown: never a token or a secret.
    columns: &'static str,
}

fn source_of(resource: InspectedResource) -> Source {
    match resource {
        InspectedResource::Tasks => Source {
            relation: "issues i",
            parent_column: Some("parent_id"),
            columns: concat!(issue_columns!(), ", description"),
        },
        InspectedResource::Comments => Source {
            relation: "issue_comments",
            parent_column: Some("issue_id"),
            columns: "id, company_id, issue_id, body, author_type, author_user_id, author_agent_id,
                on_behalf_of_user_id, created_by_run_id, presentation, created_at, deleted_at",
        },
        InspectedResource::Documents => Source {
            relation: "current_documents",
            parent_column: Some("issue_id"),
            columns: "*",
        },
        InspectedResource::Projects => Source {
            relation: "projects",
            parent_column: None,
            columns: "id, company_id, name, url_key, description, status, lead_agent_id, target_date, color,
                visibility, privacy_owner_user_id, personal_owner_user_id, archived_at, created_at, updated_at",
        },
        InspectedResource::Runs => Source {
            relation: "runs",
            parent_column: Some("issue_id"),
            columns: "id, company_id, agent_id, responsible_user_id, issue_id, status, invocation_source, wake_reason,
                adapter_type, exit_code, error, error_code, result, stdout_excerpt, stderr_excerpt, log_bytes,
                started_at, finished_at, created_at",
        },
        InspectedResource::RunEvents => Source {
            relation: "run_events",
            parent_column: Some("run_id"),
            columns: "*",
        },
        InspectedResource::Approvals => Source {
            relation: "approvals",
            parent_column: None,
            columns: "id, company_id, type, status, payload, requested_by_agent_id, requested_by_user_id,
                responsible_user_id, decision_note, decided_by_user_id, decided_at, created_at, updated_at,
                visibility_of(id) AS visibility",
        },
        InspectedResource::Activity => Source {
            relation: "audit_events",
            parent_column: Some("entity_id"),
            columns: "id, company_id, action, actor_type, actor_id, entity_type, entity_id, details, created_at",
        },
        InspectedResource::Assets => Source {
            relation: "assets",
            parent_column: Some("issue_id"),
            columns: "id, company_id, issue_id, run_id, original_filename, content_type, byte_size, sha256, created_at",
        },
    }
}

#[derive(Default)]
struct Rows {
    items: Vec<Value>,
    has_more: bool,
}

/// Oldest first. It stops reading as soon as the reply would be too large.
async fn fetch_rows(
    db: &mut PgConnection,
    resource: InspectedResource,
    query: &InspectionQuery,
    limit: i32,
    offset: i32,
) -> ApiResult<Rows> {
    let mut sql = select_rows(resource, query, limit + 1, offset)?;
    let mut found = sql.build_query_scalar::<Json<JsonObject>>().fetch(db);
    let mut rows = Rows::default();
    let mut bytes = 0;
    while let Some(Json(row)) = found.try_next().await? {
        if rows.items.len() == limit as usize {
            rows.has_more = true;
            break;
        }
        let fields = row
            .into_iter()
            .map(|(column, value)| (camel_case(&column), value));
        let item = Value::Object(fields.collect());
        bytes += item.to_string().len();
        require_small(bytes)?;
        rows.items.push(item);
    }
    Ok(rows)
}

/// Gives each row as one JSON object.
fn select_rows(
    resource: InspectedResource,
    query: &InspectionQuery,
    limit: i32,
    offset: i32,
) -> ApiResult<QueryBuilder<Postgres>> {
    let Source {
        relation,
        parent_column,
        columns,
    } = source_of(resource);
    let mut sql = QueryBuilder::new(format!(
        "SELECT to_jsonb(shown) FROM (SELECT {columns} FROM {relation}"
    ));
    sql.push(" WHERE company_id = ").push_bind(query.company_id);
    if let Some(id) = query.resource_id {
        sql.push(" AND id = ").push_bind(id);
    }
    if let Some(id) = query.parent_id {
        let Some(column) = parent_column else {
            return Err(ErrorCode::BadQuery.because(format!("{resource} have no parentId")));
        };
        sql.push(format_args!(" AND {column} = ")).push_bind(id);
        if resource == InspectedResource::Activity {
            sql.push("::text");
        }
    }
    sql.push(match resource {
        InspectedResource::RunEvents | InspectedResource::Activity => " ORDER BY created_at, seq",
        _ => " ORDER BY created_at, id",
    });
    sql.push(" LIMIT ").push_bind(limit);
    sql.push(" OFFSET ").push_bind(offset);
    sql.push(") shown");
    Ok(sql)
}

fn camel_case(column: &str) -> String {
    let mut words = column.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        let (initial, rest) = word.split_at(1);
        name += &initial.to_uppercase();
        name += rest;
    }
    name
}
