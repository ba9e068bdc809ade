//! Reading cards, and trying their queries one by one.

use foldback_model::companies::GetCompany;
use foldback_model::issues::IssueEdge;
use foldback_model::status_cards::{CardDryRun, QueryOutcome, StatusCard};
use foldback_model::{ApiResult, CardId, IssueRef, RecordPath};
use sqlx::PgPool;

use super::{evaluate, rows};
use crate::domains::{companies, issues};
use crate::kernel::{Caller, Member, Permission, markdown};

const TASKS_IN_A_DRY_RUN: i32 = 20;

pub async fn list_status_cards(caller: &Caller, input: GetCompany) -> ApiResult<Vec<StatusCard>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let mut cards = rows::readable(caller.pool(), &member).await?;
    evaluate::fill(caller.pool(), &member, &mut cards).await?;
    Ok(cards)
}

pub async fn get_status_card(caller: &Caller, input: RecordPath<CardId>) -> ApiResult<StatusCard> {
    let (member, mut card) = rows::find(caller, input.id).await?;
    evaluate::fill(caller.pool(), &member, std::slice::from_mut(&mut card)).await?;
    Ok(card)
}

pub async fn dry_run_status_card(
    caller: &Caller,
    input: RecordPath<CardId>,
) -> ApiResult<CardDryRun> {
    let (member, card) = rows::find(caller, input.id).await?;
    let each_alone: Vec<_> = card.queries.chunks(1).collect();
    let results = evaluate::run(caller.pool(), &member, &each_alone, TASKS_IN_A_DRY_RUN).await?;
    let mentioned_issues = mentioned_in(caller.pool(), &member, &card.interest_prompt).await?;

    let mut queries = Vec::new();
    for (query, found) in card.queries.into_iter().zip(results) {
        queries.push(QueryOutcome {
            query,
            count: found.count,
            issues: found.latest,
        });
    }
    Ok(CardDryRun {
        card_id: card.id,
        query_version: card.query_version,
        queries,
        mentioned_issues,
    })
}

/// The tasks that a prompt names and that the member can read.
async fn mentioned_in(db: &PgPool, member: &Member, prompt: &str) -> ApiResult<Vec<IssueEdge>> {
    let company = companies::load(db, member.company_id()).await?;
    let named = tasks_named_in(prompt, &company.issue_prefix);
    let readable = member.readable_among(db, &named).await?;
    let ids: Vec<_> = readable.iter().map(|task| task.id).collect();
    let mut edges = issues::readable_edges(db, member, &ids).await?;
    Ok(ids.iter().filter_map(|id| edges.remove(id)).collect())
}

pub(super) fn tasks_named_in(text: &str, issue_prefix: &str) -> Vec<IssueRef> {
    markdown::identifiers(text, issue_prefix)
        .filter_map(|identifier| identifier.parse().ok())
        .collect()
}
