//! Picks the tasks that a search ranks, and finds which of their texts hold its words.

use std::collections::HashMap;

use foldback_model::issues::IssueQuery;
use foldback_model::search::{Search, SearchScope, SearchSort};
use foldback_model::{ApiResult, IssueId, IssueRef};
use sqlx::{AssertSqlSafe, QueryBuilder};

use super::found::Found;
use super::scoring::{Candidate, Entry, score};
use crate::domains::issues;
use crate::domains::search::words::prefix_query;
use crate::domains::search::{IN_TITLE, Matches, named_task};
use crate::kernel::{Caller, Member};

/// The latest this many title matches are ranked, and as many matches of any kind.
const MAX_RANKED: usize = 250;
/// The search entries of task `i`. The offset keeps the planner off the word index, which is slow for a common word.
const ENTRIES: &str = "(SELECT * FROM search_entries WHERE issue_id = i.id OFFSET 0) e";
const IS_DOCUMENT: &str = "EXISTS (SELECT FROM documents WHERE id = e.source_id OFFSET 0)";
const IS_FILE: &str = "EXISTS (SELECT FROM assets WHERE id = e.source_id OFFSET 0)";

#[derive(Default)]
pub(super) struct RankedTasks {
    pub found: Vec<Found>,
    /// Whether more tasks match than were ranked.
    pub truncated: bool,
}

pub(super) async fn tasks(
    caller: &Caller,
    member: &Member,
    input: &Search,
    text: &str,
) -> ApiResult<RankedTasks> {
    let scope = input.scope.unwrap_or(SearchScope::All);
    if matches!(scope, SearchScope::Projects | SearchScope::Agents) {
        return Ok(RankedTasks::default());
    }
    let finder = Finder {
        caller,
        member,
        input,
        scope,
        sort: input.sort.unwrap_or(SearchSort::Relevance),
        words: prefix_query(text, ""),
        title_words: prefix_query(text, IN_TITLE),
    };

    let mut candidates = finder.with_words(&finder.words).await?;
    let truncated = candidates.len() > MAX_RANKED;
    candidates.truncate(MAX_RANKED);

    // A title match outranks the rest, so those that were cut off are looked for separately.
    let covers_titles = matches!(scope, SearchScope::All | SearchScope::Issues);
    if truncated && covers_titles && finder.sort == SearchSort::Relevance {
        let title_matches = finder.with_words(&finder.title_words).await?;
        candidates.extend(title_matches.into_iter().take(MAX_RANKED));
    }

    let mut named_id = None;
    if let Some(reference) = named_task(text)
        && let Some(task) = finder.with_reference(reference).await?
    {
        named_id = Some(task.issue.id);
        candidates.push(task);
    }

    // The three queries may have found the same task.
    let candidates: HashMap<IssueId, Candidate> = candidates
        .into_iter()
        .map(|task| (task.issue.id, task))
        .collect();
    let ids = Vec::from_iter(candidates.keys().copied());
    let mut entries = finder.matching_entries(&ids, truncated).await?;
    let mut found = Vec::new();
    for (id, candidate) in candidates {
        let own_entries = entries.remove(&id).unwrap_or_default();
        found.push(score(candidate, &own_entries, named_id == Some(id)));
    }
    Ok(RankedTasks { found, truncated })
}

/// Runs the queries of one search.
struct Finder<'a> {
    caller: &'a Caller,
    member: &'a Member,
    input: &'a Search,
    scope: SearchScope,
    sort: SearchSort,
    /// A `tsquery` for the words in any text.
    words: String,
    /// A `tsquery` for the words in a title.
    title_words: String,
}

impl Finder<'_> {
    async fn with_words(&self, words: &str) -> ApiResult<Vec<Candidate>> {
        let matches = Matches::of_words(self.caller, self.input.company_id, words).await?;
        self.first_candidates(&matches).await
    }

    async fn with_reference(&self, reference: IssueRef) -> ApiResult<Option<Candidate>> {
        let matches = Matches::of_reference(reference);
        let mut candidates = self.first_candidates(&matches).await?;
        Ok(candidates.pop())
    }

    /// A filter on status, priority or project asks for tasks.
    fn includes_conversations(&self) -> bool {
        !self.input.exclude_conversations && !self.input.has_task_filter()
    }

    /// Returns them in the search's order. It fetches one more than can be ranked, to learn whether some were left out.
    async fn first_candidates(&self, matches: &Matches) -> ApiResult<Vec<Candidate>> {
        let select = concat!(
            "SELECT ",
            edge_columns!(),
            ", i.is_conversation, i.created_at, i.updated_at FROM "
        );
        let mut query = QueryBuilder::new(select);
        self.member.push_relation(&mut query, "readable_issues");
        query.push(" i WHERE true");

        if self.scope != SearchScope::All && matches.reference.is_none() {
            let in_scope = in_scope(self.scope);
            query.push(format_args!(
                " AND EXISTS (SELECT FROM {ENTRIES} WHERE {in_scope} AND words @@ "
            ));
            query.push_bind(&matches.words).push("::tsquery)");
        }
        let filters = IssueQuery {
            status: self.input.status.clone(),
            priority: self.input.priority.clone(),
            project_id: self.input.project_id.clone(),
            include_conversations: self.includes_conversations(),
            ..IssueQuery::of(self.input.company_id)
        };
        issues::push_filters(&mut query, self.member, &filters, Some(matches));
        issues::push_no_conversations(&mut query, &filters);

        let order = match self.sort {
            SearchSort::Priority => "i.priority DESC, i.issue_number DESC",
            SearchSort::Created => "i.issue_number DESC",
            SearchSort::Relevance | SearchSort::Updated => "i.updated_at DESC, i.issue_number DESC",
        };
        query.push(format_args!(" ORDER BY {order} LIMIT {}", MAX_RANKED + 1));
        Ok(query.build_query_as().fetch_all(self.caller.pool()).await?)
    }

    /// The entries of these tasks that hold the words. Common words are looked for task by task, and rare ones in the
    /// word index.
    async fn matching_entries(
        &self,
        issue_ids: &[IssueId],
        words_are_common: bool,
    ) -> ApiResult<HashMap<IssueId, Vec<Entry>>> {
        let source = if words_are_common {
            format!("unnest($1::uuid[]) i (id), LATERAL {ENTRIES} WHERE words @@ $2::tsquery")
        } else {
            "(SELECT * FROM search_entries WHERE words @@ $2::tsquery OFFSET 0) e WHERE issue_id = ANY ($1)".into()
        };
        let in_scope = in_scope(self.scope);
        let sql = format!(
            "SELECT issue_id, source_id, words @@ $3::tsquery AS in_title,
                 source_id <> issue_id AND {IS_DOCUMENT} AS is_document,
                 source_id <> issue_id AND {IS_FILE} AS is_file
             FROM {source} AND {in_scope} ORDER BY source_id"
        );
        let query = sqlx::query_as::<_, Entry>(AssertSqlSafe(sql))
            .bind(issue_ids)
            .bind(&self.words)
            .bind(&self.title_words);
        let mut entries: HashMap<IssueId, Vec<Entry>> = HashMap::new();
        for entry in query.fetch_all(self.caller.pool()).await? {
            entries.entry(entry.issue_id).or_default().push(entry);
        }
        Ok(entries)
    }
}

/// The SQL condition that search entry `e` is within the scope.
fn in_scope(scope: SearchScope) -> &'static str {
    match scope {
        SearchScope::Issues => "e.source_id = e.issue_id",
        SearchScope::Documents => IS_DOCUMENT,
        SearchScope::Files => IS_FILE,
        SearchScope::Comments => "EXISTS (SELECT FROM issue_comments WHERE id = e.source_id)",
        SearchScope::All | SearchScope::Projects | SearchScope::Agents => "true",
    }
}
