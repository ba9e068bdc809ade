//! Picks the tasks that a search ranks, and scores each by where its words are.

use foldback_model::{ApiResult, IssueEdge, IssueQuery, IssueRef, ResultType, Search, SearchResult, SearchScope, Time};
use sqlx::QueryBuilder;
use uuid::Uuid;

use super::index::IN_TITLE;
use super::words::prefix_query;
use super::{Found, Matches};
use crate::access::Member;
use crate::{Caller, issues};

/// The latest this many title matches are ranked, and as many matches of any kind.
const MAX_RANKED: usize = 250;

#[derive(sqlx::FromRow)]
struct Scored {
    #[sqlx(flatten)]
    issue: IssueEdge,
    created_at: Time,
    updated_at: Time,
    in_title: bool,
    in_own_text: bool,
    document_ids: Vec<Uuid>,
    comment_ids: Vec<Uuid>,
}

/// The condition on a search entry `e`.
fn within(scope: Option<SearchScope>) -> &'static str {
    match scope {
        Some(SearchScope::Issues) => "e.source_id = e.issue_id",
        Some(SearchScope::Documents) => "EXISTS (SELECT FROM documents WHERE id = e.source_id)",
        Some(SearchScope::Comments) => "EXISTS (SELECT FROM issue_comments WHERE id = e.source_id)",
        _ => "true",
    }
}

/// Also says whether more tasks match.
pub(super) async fn tasks(
    caller: &Caller,
    member: &Member,
    input: &Search,
    text: &str,
) -> ApiResult<(Vec<Found>, bool)> {
    let mut ids = latest(caller, member, input, Matches::new(text, "")).await?;
    let truncated = ids.len() > MAX_RANKED;
    ids.truncate(MAX_RANKED);
    if truncated && !matches!(input.scope, Some(SearchScope::Comments | SearchScope::Documents)) {
        ids.extend(latest(caller, member, input, Matches::new(text, IN_TITLE)).await?.into_iter().take(MAX_RANKED));
    }
    if ids.is_empty() {
        return Ok((Vec::new(), false));
    }
    let mut query =
        QueryBuilder::new(concat!("SELECT ", edge_columns!(), ", i.created_at, i.updated_at, matched.* FROM "));
    member.push_relation(&mut query, "readable_issues");
    query.push(" i, LATERAL (SELECT coalesce(bool_or(words @@ ").push_bind(prefix_query(text, IN_TITLE));
    query.push(format_args!(
        "::tsquery), false) AS in_title, coalesce(bool_or(source_id = i.id), false) AS in_own_text,
             coalesce(array_agg(source_id ORDER BY source_id) FILTER (WHERE is_document), '{{}}') AS document_ids,
             coalesce(array_agg(source_id ORDER BY source_id) FILTER (WHERE source_id <> i.id AND NOT is_document), '{{}}') AS comment_ids
         FROM (
             SELECT *, source_id <> i.id AND EXISTS (SELECT FROM documents WHERE id = source_id) AS is_document
             FROM search_entries WHERE issue_id = i.id OFFSET 0
         ) e WHERE {} AND words @@ ",
        within(input.scope),
    ));
    query.push_bind(prefix_query(text, "")).push("::tsquery) matched WHERE i.id = ANY (").push_bind(ids).push(")");
    let scored: Vec<Scored> = query.build_query_as().fetch_all(caller.pool()).await?;
    let reference = text.parse().ok();
    Ok((scored.into_iter().map(|scored| found(scored, reference.as_ref())).collect(), truncated))
}

async fn latest(caller: &Caller, member: &Member, input: &Search, matches: Matches) -> ApiResult<Vec<Uuid>> {
    let Search { company_id, status, priority, project_id, .. } = input.clone();
    let (words, matches) = (matches.words.clone(), matches.probed(caller, company_id).await?);
    let mut query = QueryBuilder::new("SELECT id FROM ");
    member.push_relation(&mut query, "readable_issues");
    let filters = IssueQuery { company_id, status, priority, project_id, ..IssueQuery::default() };
    let names_a_task = matches.reference.clone();
    issues::push_filters(query.push(" i WHERE true"), member, &filters, Some(matches));
    if input.scope.is_some_and(|scope| scope != SearchScope::All) && names_a_task.is_none() {
        query.push(format_args!(
            " AND EXISTS (SELECT FROM search_entries e WHERE issue_id = i.id AND {} AND words @@ ",
            within(input.scope)
        ));
        query.push_bind(words).push("::tsquery)");
    }
    query.push(" ORDER BY ");
    if let Some(reference) = &names_a_task {
        query.push("(i.id = ").push_bind(reference.id()).push(" OR i.identifier = ").push_bind(reference.identifier());
        query.push(") IS TRUE DESC, ");
    }
    query.push(format_args!("i.updated_at DESC, i.issue_number DESC LIMIT {}", MAX_RANKED + 1));
    Ok(query.build_query_scalar().persistent(false).fetch_all(caller.pool()).await?)
}

fn found(scored: Scored, reference: Option<&IssueRef>) -> Found {
    let Scored { issue, created_at, updated_at, in_title, in_own_text, document_ids, comment_ids } = scored;
    let named =
        reference.is_some_and(|named| named.id() == Some(issue.id) || named.identifier() == Some(&issue.identifier));
    let weights = [
        (named, 1000),
        (in_title, 100),
        (in_own_text, 40),
        (!document_ids.is_empty(), 20),
        (!issue.status.is_closed(), 3),
    ];
    let score = weights.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<i32>()
        + 4 * comment_ids.len().min(4) as i32;
    Found {
        source_ids: in_own_text
            .then_some(&issue.id)
            .into_iter()
            .chain(document_ids.first())
            .chain(comment_ids.first())
            .copied()
            .collect(),
        created_at,
        result: SearchResult {
            id: issue.id,
            r#type: ResultType::Issue,
            score,
            title: issue.title.clone(),
            href: format!("/issues/{}", issue.identifier),
            matched_fields: Vec::from_iter(named.then(|| "identifier".into())),
            snippet: None,
            snippets: Vec::new(),
            issue: Some(issue),
            updated_at,
        },
    }
}
