//! Finding approvals by their titles, for the list and for the picker that links one.

use foldback_model::approvals::{ApprovalSummary, ApprovalType, SearchApprovals};
use foldback_model::{AgentId, ApiResult, ApprovalId, Choice, IssueId, Limit, Offset};

use crate::kernel::{Caller, Permission};

const DEFAULT_LIMIT: i32 = 50;

pub async fn search_approvals(
    caller: &Caller,
    input: SearchApprovals,
) -> ApiResult<Vec<ApprovalSummary>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let not_linked_to = match &input.not_linked_to {
        Some(reference) => Some(caller.issue(reference).await?.id),
        None => None,
    };
    member.require(Permission::Person)?;

    let words = input.q.as_deref().unwrap_or_default().split_whitespace();
    let patterns = Vec::from_iter(words.map(pattern_in_any_case));
    let type_labels = Vec::from_iter(ApprovalType::ALL.iter().map(|kind| kind.label().to_owned()));
    let found = sqlx::query_file_as!(
        ApprovalSummary,
        "src/domains/approvals/search.sql",
        member.reader() as _,
        &input.status as _,
        &patterns,
        not_linked_to as _,
        ApprovalType::ALL as _,
        &type_labels,
        i64::from(input.limit.map_or(DEFAULT_LIMIT, Limit::get)),
        i64::from(input.offset.map_or(0, Offset::get)),
    );
    Ok(found.fetch_all(caller.pool()).await?)
}

/// A regular expression for the word itself. It spells out both cases, because the database's locale may know only
/// those of ASCII.
fn pattern_in_any_case(word: &str) -> String {
    let mut pattern = String::new();
    for letter in word.chars() {
        if letter.is_ascii_punctuation() {
            pattern.extend(['\\', letter]);
        } else {
            let lower = letter.to_lowercase();
            let upper = letter.to_uppercase();
            pattern += &format!("(?:{letter}|{lower}|{upper})");
        }
    }
    pattern
}
