//! Keeps `search_entries`, and asks it which tasks hold some words.

use std::collections::BTreeSet;

use foldback_model::{ApiResult, IssueQuery, IssueRef};
use uuid::Uuid;

use super::words::{prefix_query, words};
use crate::Caller;
use crate::access::Change;

/// A title's words are indexed a second time behind this mark, which no word holds.
pub(super) const IN_TITLE: &str = "^";
/// A `tsvector` holds less than a megabyte.
const MAX_INDEXED_BYTES: usize = 900_000;
const FEW_MATCHES: i64 = 4000;

/// What a `q` matches, hidden tasks included. It only narrows a query on the predicate's relation.
pub(crate) struct Matches {
    pub words: String,
    /// The tasks, unless they are so many that walking the list in order finds a page sooner.
    pub few: Option<Vec<Uuid>>,
    pub reference: Option<IssueRef>,
}

impl Matches {
    pub async fn of(caller: &Caller, input: &IssueQuery) -> ApiResult<Option<Self>> {
        match Self::unprobed(input) {
            Some(matches) => matches.probed(caller, input.company_id).await.map(Some),
            None => Ok(None),
        }
    }

    /// Leaves the plan to PostgreSQL, and saves a query.
    pub fn unprobed(input: &IssueQuery) -> Option<Self> {
        input.q.as_ref()?.content().map(|text| Self::new(text, ""))
    }

    pub(super) fn new(text: &str, mark: &str) -> Self {
        Self { words: prefix_query(text, mark), few: None, reference: text.parse().ok() }
    }

    /// Asks the index first, because the planner cannot tell a rare prefix from a common one.
    pub(super) async fn probed(self, caller: &Caller, company_id: Uuid) -> ApiResult<Self> {
        let ids = sqlx::query_scalar!(
            "WITH found AS MATERIALIZED (SELECT issue_id, company_id FROM search_entries WHERE words @@ $2::text::tsquery)
             SELECT issue_id FROM found WHERE company_id = $1 LIMIT $3",
            company_id,
            self.words,
            FEW_MATCHES + 1,
        )
        .fetch_all(caller.pool())
        .await?;
        Ok(Self { few: (ids.len() as i64 <= FEW_MATCHES).then_some(ids), ..self })
    }
}

/// In a task's own entry, the first text is the title.
pub(crate) async fn index(change: &mut Change, issue_id: Uuid, source_id: Uuid, texts: &[&str]) -> ApiResult<()> {
    let title = texts.first().filter(|_| source_id == issue_id).map(|title| words(title)).unwrap_or_default();
    let (mut seen, mut bytes) = (BTreeSet::new(), 0);
    for word in title.iter().map(|word| format!("{IN_TITLE}{word}")).chain(texts.iter().flat_map(|text| words(text))) {
        let size = word.len();
        if bytes < MAX_INDEXED_BYTES && seen.insert(word) {
            bytes += size;
        }
    }
    sqlx::query!(
        "INSERT INTO search_entries (source_id, company_id, issue_id, words) VALUES ($1, $2, $3, array_to_tsvector($4))
         ON CONFLICT (source_id) DO UPDATE SET words = excluded.words",
        source_id,
        change.member.company_id(),
        issue_id,
        &Vec::from_iter(seen),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}
