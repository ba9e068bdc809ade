//! Counting the tasks that the caller reads. Open ones come from the running totals where the filters allow.

use foldback_model::{ApiResult, Count, IssueQuery};
use sqlx::QueryBuilder;

use super::filters::{is_unfiltered, push_filters};
use crate::Caller;
use crate::access::Need;
use crate::search::{Matches, Plan};

pub async fn count_issues(caller: &Caller, input: IssueQuery) -> ApiResult<Count> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let matches = Matches::for_a_count(caller, &input).await?;
    let few = matches
        .as_ref()
        .is_some_and(|matches| matches!(matches.plan, Plan::Few(_)));
    let mut query = QueryBuilder::new("SELECT count(*)");
    let other_filters = IssueQuery {
        status: Vec::new(),
        priority: Vec::new(),
        visibility: Vec::new(),
        ..input.clone()
    };
    let from_totals = matches.is_none() && is_unfiltered(&member, &other_filters);
    if from_totals {
        query.push(" + (SELECT coalesce(sum(total), 0)::bigint FROM issue_totals i WHERE visibility = 'open' AND company_id = ");
        push_filters(query.push_bind(member.company_id()), &member, &input, None);
        query.push(")");
    }
    member.push_relation(
        query.push(" FROM "),
        if few {
            "readable_issues"
        } else {
            "readable_issues_in_bulk"
        },
    );
    query.push(if from_totals {
        " i WHERE visibility = 'private'"
    } else {
        " i WHERE true"
    });
    push_filters(&mut query, &member, &input, matches.as_ref());
    Ok(Count {
        count: query.build_query_scalar().fetch_one(caller.pool()).await?,
    })
}
