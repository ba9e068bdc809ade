//! Asks the index which tasks hold some words.

use foldback_model::issues::IssueQuery;
use foldback_model::{ApiResult, CompanyId, IssueId, IssueRef};
use unicode_normalization::UnicodeNormalization;

use super::words::prefix_query;
use crate::kernel::Caller;

const FEW_MATCHES: i64 = 8000;

/// What a `q` matches, hidden tasks included. Use it only to narrow a query on `readable_issues`.
pub(crate) struct Matches {
    /// A `tsquery`.
    pub words: String,
    pub plan: Plan,
    /// The task whose identifier or id was typed.
    pub reference: Option<IssueRef>,
}

/// How to find the matches. PostgreSQL's planner cannot choose, because it cannot tell a rare prefix from a common one.
pub(crate) enum Plan {
    /// Fetch these tasks.
    Few(Vec<IssueId>),
    /// Test each task in the list's order, until the page is full.
    Walk,
    /// Visit them all.
    Join,
}

impl Matches {
    /// For a query that visits every match. None if the input has no `q`.
    pub fn all(input: &IssueQuery) -> Option<Self> {
        let text = input.q.as_ref()?.content()?;
        Some(Self {
            words: prefix_query(text, ""),
            plan: Plan::Join,
            reference: named_task(text),
        })
    }

    pub async fn for_a_page(caller: &Caller, input: &IssueQuery) -> ApiResult<Option<Self>> {
        let Some(mut matches) = Self::all(input) else {
            return Ok(None);
        };
        matches.plan = plan_for_a_page(caller, input.company_id, &matches.words).await?;
        Ok(Some(matches))
    }

    pub async fn for_a_count(caller: &Caller, input: &IssueQuery) -> ApiResult<Option<Self>> {
        let matches = Self::for_a_page(caller, input).await?;
        Ok(matches.as_ref().map(Self::for_all_rows))
    }

    /// A count cannot stop early, so it joins where a page would walk.
    pub fn for_all_rows(&self) -> Self {
        let plan = match &self.plan {
            Plan::Few(ids) => Plan::Few(ids.clone()),
            Plan::Walk | Plan::Join => Plan::Join,
        };
        Self {
            words: self.words.clone(),
            plan,
            reference: self.reference.clone(),
        }
    }

    /// For a page of the tasks that match a `tsquery`.
    pub async fn of_words(caller: &Caller, company_id: CompanyId, words: &str) -> ApiResult<Self> {
        let plan = plan_for_a_page(caller, company_id, words).await?;
        Ok(Self {
            words: words.to_owned(),
            plan,
            reference: None,
        })
    }

    /// Matches this task and no other.
    pub fn of_reference(reference: IssueRef) -> Self {
        Self {
            words: String::new(),
            plan: Plan::Few(Vec::new()),
            reference: Some(reference),
        }
    }
}

/// The task that a query names, as people type or paste it: `#ACM-1`, `[ACM-1]`, `ＡＣＭ－１`.
pub(crate) fn named_task(query: &str) -> Option<IssueRef> {
    let narrow: String = query.nfkc().collect();
    let bare = narrow.trim_matches(|c: char| !c.is_alphanumeric());
    let with_hyphens = bare.replace(['\u{2010}', '\u{2013}', '\u{2212}'], "-");
    with_hyphens.parse().ok()
}

async fn plan_for_a_page(caller: &Caller, company_id: CompanyId, words: &str) -> ApiResult<Plan> {
    let query = sqlx::query_file_scalar!(
        "src/domains/search/few_matches.sql",
        company_id as _,
        words,
        FEW_MATCHES + 1,
    );
    match query.fetch_one(caller.pool()).await? {
        Some(ids) if ids.len() as i64 <= FEW_MATCHES => Ok(Plan::Few(ids)),
        _ => Ok(Plan::Walk),
    }
}
