//! The record of what was sent, and of what is still waiting.

use foldback_model::issues::ListOnIssue;
use foldback_model::messaging::{Delivery, ListDeliveries};
use foldback_model::{ApiResult, DeliveryId, Done, ErrorCode, Event, IssueId, RecordPath};
use uuid::Uuid;

use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Change, Lock, Page, Permission};

/// Selects a `Delivery` for each row `d` of the company `$2`. It names a task only if the reader `$1` can read it.
/// `$rest` continues the `WHERE` clause.
macro_rules! query_deliveries {
    ($rest:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            Delivery,
            r#"SELECT d.id AS "id!", d.receiver_id AS "receiver_id!", r.name AS "receiver_name!",
                   c.address AS "channel?", recipient_user_id, d.kind AS "kind!",
                   task.id AS "issue_id?: IssueId", task.identifier AS "issue_identifier?",
                   d.status AS "status!", attempts AS "attempts!", problem, d.created_at AS "created_at!",
                   CASE d.status WHEN 'pending' THEN greatest(due_at, free_at) END AS next_attempt_at
               FROM deliveries d
               JOIN receivers r ON r.id = d.receiver_id
               LEFT JOIN channels c ON c.id = channel_id
               LEFT JOIN LATERAL (
                   SELECT id, identifier FROM readable_issues($1) WHERE id = d.issue_id OFFSET 0
               ) task ON true
               WHERE d.company_id = $2 "# + $rest,
            $($parameters)*
        )
    };
}

/// The messages that one call of `publish` queued.
pub(super) async fn of_publication(
    change: &mut Change,
    issue_id: IssueId,
    publication_id: Uuid,
) -> ApiResult<Vec<Delivery>> {
    let deliveries = query_deliveries!(
        "AND d.issue_id = $3 AND publication_id = $4 ORDER BY d.created_at",
        change.reader() as _,
        change.company_id() as _,
        issue_id as _,
        publication_id,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(deliveries)
}

pub async fn list_publications(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Delivery>> {
    let issue = caller.issue(&input.id).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let deliveries = query_deliveries!(
        "AND publication_id IS NOT NULL AND d.issue_id = $3 AND (d.created_at, d.id) < ($4, $5)
         ORDER BY d.created_at DESC, d.id DESC LIMIT $6 OFFSET $7",
        issue.member().reader() as _,
        issue.company_id as _,
        issue.id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(deliveries, age))
}

pub async fn list_deliveries(caller: &Caller, input: ListDeliveries) -> ApiResult<Page<Delivery>> {
    let member = caller.member(input.company_id, Permission::Admin)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let deliveries = query_deliveries!(
        "AND ($3::delivery_status IS NULL OR d.status = $3) AND (d.created_at, d.id) < ($4, $5)
         ORDER BY d.created_at DESC, d.id DESC LIMIT $6 OFFSET $7",
        member.reader() as _,
        member.company_id() as _,
        input.status as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(deliveries, age))
}

fn age(delivery: &Delivery) -> Age {
    Age::new(delivery.created_at, delivery.id)
}

pub async fn retry_delivery(caller: &Caller, path: RecordPath<DeliveryId>) -> ApiResult<Done> {
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM deliveries WHERE id = $1",
        path.id as _
    )
    .fetch_optional(caller.pool())
    .await?;
    let mut change = caller
        .change_holding(company_id, "Delivery", Lock::Shared, Permission::Admin)
        .await?;
    let retried = sqlx::query!(
        "UPDATE deliveries SET status = 'pending', due_at = now(),
             attempts = CASE status WHEN 'failed' THEN 0 ELSE attempts END,
             failures = CASE status WHEN 'failed' THEN 0 ELSE failures END
         WHERE id = $1 AND status IN ('pending', 'failed')",
        path.id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    if retried.rows_affected() == 0 {
        return Err(ErrorCode::AlreadyDecided
            .because("Only a message that is waiting or has failed can be tried again"));
    }
    change.emit(Event::DeliveryRetried { id: path.id });
    change.commit().await?;
    Ok(Done::OK)
}
