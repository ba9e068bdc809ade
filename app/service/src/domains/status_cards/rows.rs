//! Loads cards as they are stored. What a card finds is filled in by `evaluate`.

use foldback_model::status_cards::{CardQuery, StatusCard};
use foldback_model::task_list::ListDisplay;
use foldback_model::{ApiError, ApiResult, CardId, CompanyId};
use sqlx::PgExecutor;
use sqlx::types::Json;

use crate::kernel::{Caller, Change, Member, Permission};

/// Returns a `StatusCard` for each row `card`.
macro_rules! query_cards {
    ($from:literal, $($parameters:tt)*) => {
        sqlx::query!(
            r#"SELECT card.id AS "id!: CardId", card.company_id AS "company_id!: CompanyId", title AS "title!",
                   interest_prompt AS "interest_prompt!", queries AS "queries!: Json<Vec<CardQuery>>",
                   query_version AS "query_version!", responsible_user_id AS "responsible_user_id!",
                   display AS "display!: Json<ListDisplay>",
                   shared AS "shared!", created_at AS "created_at!", updated_at AS "updated_at!"
            "# + $from,
            $($parameters)*
        )
        .map(|row| StatusCard {
            id: row.id,
            company_id: row.company_id,
            title: row.title,
            interest_prompt: row.interest_prompt,
            paperclip: Default::default(),
            queries: row.queries.0,
            query_version: row.query_version,
            display: row.display.0,
            responsible_user_id: row.responsible_user_id,
            shared: row.shared,
            created_at: row.created_at,
            updated_at: row.updated_at,
            watched_issue_count: 0,
            issues: Vec::new(),
        })
    };
}

/// Oldest first.
pub(super) async fn readable(
    db: impl PgExecutor<'_>,
    member: &Member,
) -> ApiResult<Vec<StatusCard>> {
    let query = query_cards!(
        "FROM readable_status_cards($1) card ORDER BY created_at, card.id",
        member.reader() as _,
    );
    Ok(query.fetch_all(db).await?)
}

/// A card that a request named by its id, and the caller's standing in its company.
pub(super) async fn find(caller: &Caller, id: CardId) -> ApiResult<(Member, StatusCard)> {
    let card = query_cards!(
        "FROM unnest($1::reader[]) r, readable_status_cards(r) card WHERE card.id = $2",
        &caller.readers(None) as _,
        id as _,
    )
    .fetch_optional(caller.pool())
    .await?;
    let card = card.ok_or_else(|| ApiError::not_found("Status card"))?;
    let member = caller.member(card.company_id, Permission::Reader)?;
    Ok((member, card))
}

/// A card of the member's company, without what it finds.
pub(crate) async fn find_in_company(
    db: impl PgExecutor<'_>,
    member: &Member,
    id: CardId,
) -> ApiResult<StatusCard> {
    let query = query_cards!(
        "FROM readable_status_cards($1) card WHERE card.id = $2",
        member.reader() as _,
        id as _,
    );
    let card = query.fetch_optional(db).await?;
    card.ok_or_else(|| ApiError::not_found("View"))
}

/// A card that this change has written. Its writer may no longer be able to read it, as when an admin unshares it.
pub(super) async fn just_written(change: &mut Change, id: CardId) -> ApiResult<StatusCard> {
    let query = query_cards!("FROM status_cards card WHERE id = $1", id as _);
    Ok(query.fetch_one(&mut *change.tx).await?)
}
