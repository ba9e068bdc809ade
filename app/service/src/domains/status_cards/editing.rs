//! Making, changing and deleting cards.

use foldback_model::companies::Role;
use foldback_model::status_cards::{CardQuery, CreateStatusCard, StatusCard, UpdateStatusCard};
use foldback_model::{
    ApiError, ApiResult, CardId, Done, ErrorCode, Event, RecordPath, first_chars,
};
use serde_json::json;

use super::reading::{get_status_card, tasks_named_in};
use super::{evaluate, rows};
use crate::domains::companies;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Created, Lock, Member, Permission, restrictions};

// The list works out every card, so these three bound its cost.
const MAX_CARDS: usize = 50;
const MAX_QUERIES: usize = 5;
const MAX_QUERY_BYTES: usize = 16 << 10;

/// For a title that is taken from the prompt.
const MAX_TITLE_CHARS: usize = 200;

pub async fn create_status_card(
    caller: &Caller,
    input: CreateStatusCard,
) -> ApiResult<Created<StatusCard>> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Permission::Writer)
        .await?;
    let queries = match &input.queries {
        Some(queries) => queries.clone(),
        None => search_for(&input.interest_prompt),
    };
    check_size(&queries)?;
    let scope = ("status_card", Some(input.company_id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id = match claim {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            change.discard().await?;
            let card = get_status_card(caller, RecordPath { id }).await?;
            return Ok(Created::earlier(card));
        }
    };
    require_room(&mut change).await?;

    insert(&mut change, id, &input, &queries).await?;
    let mut card = rows::just_written(&mut change, id).await?;
    restrict_to_named_work(&mut change, &card).await?;
    change.emit(Event::CardCreated { id });
    let member = change.member.clone();
    change.commit().await?;
    evaluate::fill(caller.pool(), &member, std::slice::from_mut(&mut card)).await?;
    Ok(Created::fresh(card))
}

async fn require_room(change: &mut Change) -> ApiResult<()> {
    let cards = rows::readable(&mut *change.tx, &change.member).await?;
    if cards.len() >= MAX_CARDS {
        return Err(ErrorCode::TooMany.because(format!(
            "You may have at most {MAX_CARDS} status cards, counting those shared with you"
        )));
    }
    Ok(())
}

async fn insert(
    change: &mut Change,
    id: CardId,
    input: &CreateStatusCard,
    queries: &[CardQuery],
) -> ApiResult<()> {
    let default_title = first_chars(&input.interest_prompt, MAX_TITLE_CHARS);
    sqlx::query!(
        "INSERT INTO status_cards
             (id, company_id, title, interest_prompt, queries, responsible_user_id, created_by_agent_id, shared, display)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        id as _,
        input.company_id as _,
        input.title.as_deref().unwrap_or(default_title),
        &*input.interest_prompt,
        json!(queries),
        change.member.user_id(),
        change.member.agent_id() as _,
        input.shared.unwrap_or(false),
        json!(input.display.unwrap_or_default()),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub async fn update_status_card(caller: &Caller, input: UpdateStatusCard) -> ApiResult<StatusCard> {
    let id = input.id;
    let (mut change, before) = change_card(caller, id).await?;
    let follows_prompt = before.queries == search_for(&before.interest_prompt);
    let queries = match (input.queries, &input.interest_prompt) {
        (Some(queries), _) => Some(queries),
        (None, Some(prompt)) if follows_prompt => Some(search_for(prompt)),
        (None, _) => None,
    };
    if let Some(queries) = &queries {
        check_size(queries)?;
    }
    sqlx::query!(
        "UPDATE status_cards SET title = coalesce($2, title), interest_prompt = coalesce($3, interest_prompt),
             queries = coalesce($4, queries),
             query_version = query_version + (coalesce($4, queries) <> queries)::integer,
             shared = coalesce($5, shared), display = coalesce($6, display), updated_at = clock_timestamp()
         WHERE id = $1",
        id as _,
        input.title.as_deref(),
        input.interest_prompt.as_deref(),
        queries.map(|queries| json!(queries)),
        input.shared,
        input.display.map(|display| json!(display)),
    )
    .execute(&mut *change.tx)
    .await?;

    let mut card = rows::just_written(&mut change, id).await?;
    restrict_to_named_work(&mut change, &card).await?;
    change.emit(Event::CardUpdated { id });
    let member = change.member.clone();
    change.commit().await?;
    evaluate::fill(caller.pool(), &member, std::slice::from_mut(&mut card)).await?;
    Ok(card)
}

pub async fn delete_status_card(caller: &Caller, input: RecordPath<CardId>) -> ApiResult<Done> {
    let id = input.id;
    let (mut change, _) = change_card(caller, id).await?;
    sqlx::query!("DELETE FROM status_cards WHERE id = $1", id as _)
        .execute(&mut *change.tx)
        .await?;
    change.emit(Event::CardDeleted { id });
    change.commit().await?;
    Ok(Done::OK)
}

async fn change_card(caller: &Caller, id: CardId) -> ApiResult<(Change, StatusCard)> {
    let (_, card) = rows::find(caller, id).await?;
    let change = caller
        .change(card.company_id, Lock::Shared, Permission::Writer)
        .await?;
    if can_change(&change.member, &card) {
        return Ok((change, card));
    }
    Err(ErrorCode::Forbidden.because("Only whoever made a card, or an admin, changes it"))
}

pub(crate) fn can_change(member: &Member, card: &StatusCard) -> bool {
    let is_maker = card.responsible_user_id == member.user_id();
    let needed = if is_maker { Role::Member } else { Role::Admin };
    member.role() >= needed
}

/// A card's readers must be able to read the tasks and projects that its filters or its words name, and the run that
/// wrote it. What the writer cannot read is ignored, just as an unused id is.
async fn restrict_to_named_work(change: &mut Change, card: &StatusCard) -> ApiResult<()> {
    let prefix = companies::load(&mut *change.tx, card.company_id)
        .await?
        .issue_prefix;
    let mut tasks = tasks_named_in(&card.title, &prefix);
    tasks.extend(tasks_named_in(&card.interest_prompt, &prefix));
    let mut project_ids = Vec::new();
    for query in &card.queries {
        if let Some(search) = &query.q {
            tasks.extend(tasks_named_in(search, &prefix));
        }
        tasks.extend_from_slice(&query.parent_id);
        tasks.extend_from_slice(&query.descendant_of);
        project_ids.extend_from_slice(&query.project_id);
    }

    let readable_tasks = change
        .member
        .readable_among(&mut *change.tx, &tasks)
        .await?;
    let mut work = sqlx::query_scalar!(
        r#"SELECT id AS "id!" FROM readable_projects($1) WHERE id = ANY ($2)"#,
        change.member.reader() as _,
        &project_ids as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    work.extend(readable_tasks.iter().map(|task| task.id.uuid()));
    if let Some(run_id) = change.member.live_run_id() {
        work.push(run_id.uuid());
    }
    restrictions::add(change, card.id.uuid(), &work).await
}

/// The queries of a card that was given none.
fn search_for(prompt: &str) -> Vec<CardQuery> {
    vec![CardQuery {
        q: prompt.parse().ok(),
        ..CardQuery::default()
    }]
}

fn check_size(queries: &[CardQuery]) -> ApiResult<()> {
    let bytes = json!(queries).to_string().len();
    if (1..=MAX_QUERIES).contains(&queries.len()) && bytes <= MAX_QUERY_BYTES {
        return Ok(());
    }
    let problem = format!("must hold 1 to {MAX_QUERIES} queries, of at most 16 KiB in all");
    Err(ApiError::invalid("queries", problem))
}
