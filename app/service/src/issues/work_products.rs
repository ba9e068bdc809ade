//! A task's work products. Each is as readable as its task.

use foldback_model::{
    ApiError, ApiResult, CreateWorkProduct, ErrorCode, IssuePath, RecordPath, UpdateWorkProduct,
    WorkProduct,
};
use serde_json::{Value, json};
use sqlx::PgExecutor;
use url::Url;
use uuid::Uuid;

use crate::access::{Change, Lock, ReadableIssue};
use crate::idempotency::{self, Claim};
use crate::{Caller, Created, audit};

const NOUN: &str = "Work product";
/// Every read of the task lists them all.
const MAX_PRODUCTS: i64 = 200;
/// They keep no earlier versions.
const TEXT_FIELDS: [&str; 4] = ["title", "url", "summary", "metadata"];
const MAX_METADATA_BYTES: usize = 64 << 10;

pub(super) async fn of(
    db: impl PgExecutor<'_>,
    issue: &ReadableIssue,
) -> ApiResult<Vec<WorkProduct>> {
    let query = sqlx::query_as!(
        WorkProduct,
        "SELECT * FROM work_products WHERE issue_id = $1 ORDER BY is_primary DESC, created_at DESC",
        issue.id
    );
    Ok(query.fetch_all(db).await?)
}

pub async fn list_work_products(caller: &Caller, input: IssuePath) -> ApiResult<Vec<WorkProduct>> {
    of(caller.pool(), &caller.issue(&input.id).await?).await
}

pub async fn create_work_product(
    caller: &Caller,
    input: CreateWorkProduct,
) -> ApiResult<Created<WorkProduct>> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let id = match idempotency::claim(
        &mut change.tx,
        caller,
        ("work_product", issue.id),
        &input.idempotency_key,
        &input,
    )
    .await?
    {
        Claim::New(id) => id,
        Claim::Replay(id) => return find(&mut change, &issue, id).await.map(Created::earlier),
    };
    let count = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM work_products WHERE issue_id = $1"#,
        issue.id
    );
    if count.fetch_one(&mut *change.tx).await? >= MAX_PRODUCTS {
        return Err(
            ErrorCode::TooMany.because(format!("A task has at most {MAX_PRODUCTS} work products"))
        );
    }
    let product = WorkProduct {
        id,
        company_id: issue.company_id,
        issue_id: issue.id,
        r#type: input.r#type,
        provider: input.provider.to_string(),
        title: input.title.to_string(),
        url: input.url.as_deref().map(Into::into),
        external_id: input.external_id.as_deref().map(Into::into),
        status: input.status.as_deref().unwrap_or("active").to_lowercase(),
        review_state: input
            .review_state
            .as_deref()
            .unwrap_or("none")
            .to_lowercase(),
        is_primary: input.is_primary == Some(true),
        summary: input
            .summary
            .as_ref()
            .and_then(|text| text.content())
            .map(Into::into),
        metadata: input.metadata.map(Value::Object),
        created_by_agent_id: caller.agent_id(),
        responsible_user_id: Some(caller.user_id().into()),
        created_at: Default::default(),
        updated_at: Default::default(),
    };
    change.audit(
        "issue.work_product_created",
        issue.id,
        json!({ "workProductId": id }),
    );
    save(change, &product).await.map(Created::fresh)
}

pub async fn update_work_product(
    caller: &Caller,
    input: UpdateWorkProduct,
) -> ApiResult<WorkProduct> {
    let (mut change, issue, before) = change_product(caller, input.id).await?;
    let mut next = before.clone();
    next.r#type = input.r#type.unwrap_or(before.r#type);
    next.provider = input.provider.as_deref().unwrap_or(&before.provider).into();
    next.title = input.title.as_deref().unwrap_or(&before.title).into();
    next.status = input
        .status
        .as_deref()
        .unwrap_or(&before.status)
        .to_lowercase();
    next.review_state = input
        .review_state
        .as_deref()
        .unwrap_or(&before.review_state)
        .to_lowercase();
    next.is_primary = input.is_primary.unwrap_or(before.is_primary);
    input.url.apply(&mut next.url, |url| Some(url.to_string()));
    input
        .external_id
        .apply(&mut next.external_id, |id| Some(id.to_string()));
    input
        .summary
        .apply(&mut next.summary, |text| text.content().map(Into::into));
    input.metadata.apply(&mut next.metadata, |fields| {
        Some(Value::Object(fields.clone()))
    });
    let differences = audit::differences(&before, &next);
    if differences.is_empty() {
        return Ok(before);
    }
    let replaces = |field: &str| {
        differences
            .get(field)
            .is_some_and(|values| !values["from"].is_null())
    };
    if TEXT_FIELDS.into_iter().any(replaces) {
        // An agent's runs keep its products up to date, whoever woke it.
        let by_its_agent =
            caller.live_run_id().is_some() && caller.agent_id() == before.created_by_agent_id;
        issue.require_author_or_manager(by_its_agent || is_own(&issue, &before), "work product")?;
    }
    change.audit(
        "issue.work_product_updated",
        next.issue_id,
        json!({ "workProductId": next.id }),
    );
    save(change, &next).await
}

pub async fn delete_work_product(caller: &Caller, input: RecordPath) -> ApiResult<WorkProduct> {
    let (mut change, issue, product) = change_product(caller, input.id).await?;
    issue.require_author_or_manager(is_own(&issue, &product), "work product")?;
    sqlx::query!("DELETE FROM work_products WHERE id = $1", product.id)
        .execute(&mut *change.tx)
        .await?;
    change.audit(
        "issue.work_product_deleted",
        product.issue_id,
        json!({ "workProductId": product.id }),
    );
    change.commit().await?;
    Ok(product)
}

fn is_own(issue: &ReadableIssue, product: &WorkProduct) -> bool {
    issue.member().added(
        product.created_by_agent_id,
        product.responsible_user_id.as_deref(),
    )
}

async fn change_product(
    caller: &Caller,
    id: Uuid,
) -> ApiResult<(Change, ReadableIssue, WorkProduct)> {
    let issue_id = sqlx::query_scalar!("SELECT issue_id FROM work_products WHERE id = $1", id);
    let (mut change, issue) = caller
        .change_issue_holding(issue_id.fetch_optional(caller.pool()).await?, NOUN)
        .await?;
    let product = find(&mut change, &issue, id).await?;
    Ok((change, issue, product))
}

async fn find(change: &mut Change, issue: &ReadableIssue, id: Uuid) -> ApiResult<WorkProduct> {
    let query = sqlx::query_as!(
        WorkProduct,
        "SELECT * FROM work_products WHERE issue_id = $1 AND id = $2",
        issue.id,
        id
    );
    query
        .fetch_optional(&mut *change.tx)
        .await?
        .ok_or_else(|| ApiError::not_found(NOUN))
}

async fn save(mut change: Change, product: &WorkProduct) -> ApiResult<WorkProduct> {
    // The UI makes it a link.
    if product.url.as_ref().is_some_and(|url| {
        !Url::parse(url).is_ok_and(|url| ["http", "https"].contains(&url.scheme()))
    }) {
        return Err(ApiError::invalid("url", "must be an http or https URL"));
    }
    if product
        .metadata
        .as_ref()
        .is_some_and(|fields| fields.to_string().len() > MAX_METADATA_BYTES)
    {
        return Err(ApiError::invalid("metadata", "must be at most 64 KiB"));
    }
    let saved = sqlx::query_as!(
        WorkProduct,
        "WITH demoted AS (
             UPDATE work_products SET is_primary = false WHERE $11 AND is_primary AND issue_id = $3 AND type = $4 AND id <> $1
         )
         INSERT INTO work_products VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, DEFAULT, DEFAULT, $14, $15)
         ON CONFLICT (id) DO UPDATE SET type = $4, provider = $5, title = $6, url = $7, external_id = $8, status = $9,
             review_state = $10, is_primary = $11, summary = $12, metadata = $13, updated_at = clock_timestamp()
         RETURNING *",
        product.id,
        product.company_id,
        product.issue_id,
        product.r#type,
        product.provider,
        product.title,
        product.url,
        product.external_id,
        product.status,
        product.review_state,
        product.is_primary,
        product.summary,
        product.metadata,
        product.created_by_agent_id,
        product.responsible_user_id,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.commit().await?;
    Ok(saved)
}
