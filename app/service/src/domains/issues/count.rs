//! Counting the tasks that the caller can read. Open ones come from the running totals where the filters allow.

use foldback_model::ApiResult;
use foldback_model::issues::{Count, IssueQuery};

use super::filters::{Query, is_unfiltered, push_filters};
use crate::domains::search::{Matches, Plan};
use crate::kernel::{Caller, Member, Permission};

pub async fn count_issues(caller: &Caller, input: IssueQuery) -> ApiResult<Count> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let matches = Matches::for_a_count(caller, &input).await?;
    let mut query = if matches.is_none() && totals_suffice(&member, &input) {
        from_totals(&member, &input)
    } else {
        one_by_one(&member, &input, matches.as_ref())
    };
    let count = query.build_query_scalar().fetch_one(caller.pool()).await?;
    Ok(Count { count })
}

/// The totals are kept by status, priority and visibility, so they can serve no other filter.
fn totals_suffice(member: &Member, input: &IssueQuery) -> bool {
    let other_filters = IssueQuery {
        status: Vec::new(),
        priority: Vec::new(),
        visibility: Vec::new(),
        ..input.clone()
    };
    is_unfiltered(member, &other_filters)
}

/// Only the private tasks are visited.
fn from_totals(member: &Member, input: &IssueQuery) -> Query {
    let mut query = Query::new("SELECT count(*) + (SELECT coalesce(sum(total), 0)::bigint");
    query.push(" FROM issue_totals i WHERE visibility = 'open' AND company_id = ");
    query.push_bind(member.company_id());
    push_filters(&mut query, member, input, None);
    query.push(") FROM ");
    member.push_relation(&mut query, "readable_issues_in_bulk");
    query.push(" i WHERE visibility = 'private'");
    push_filters(&mut query, member, input, None);
    query
}

fn one_by_one(member: &Member, input: &IssueQuery, matches: Option<&Matches>) -> Query {
    let relation = match matches.map(|matches| &matches.plan) {
        Some(Plan::Few(_)) => "readable_issues",
        _ => "readable_issues_in_bulk",
    };
    let mut query = Query::new("SELECT count(*) FROM ");
    member.push_relation(&mut query, relation);
    query.push(" i WHERE true");
    push_filters(&mut query, member, input, matches);
    query
}
