//! All that a task's page shows. It only calls other operations, so it discloses nothing that they would not.

use foldback_model::approvals::ListIssueApprovals;
use foldback_model::companies::GetCompany;
use foldback_model::issue_views::{GetIssuePage, IssuePageData};
use foldback_model::issues::{
    GetIssue, IssueDetail, IssueQuery, IssueSort, ListComments, ListOnIssue, Sharing,
};
use foldback_model::{ApiResult, Direction, Limit};
use futures::FutureExt;

use super::get_issue;
use crate::domains::{approvals, costs, files, issues, messaging, runs};
use crate::kernel::{Caller, Permission};

pub async fn get_issue_page(caller: &Caller, input: GetIssuePage) -> ApiResult<IssuePageData> {
    let detail_query = GetIssue {
        html: true,
        ..GetIssue::of(input.id)
    };
    let detail = get_issue(caller, detail_query).await?;
    let id = detail.issue.id;
    let company_id = detail.issue.company_id;
    caller.member(company_id, Permission::Person)?;

    let subtasks_query = IssueQuery {
        parent_id: vec![id.into()],
        sort_field: Some(IssueSort::Created),
        sort_dir: Some(Direction::Asc),
        limit: input.limit,
        ..IssueQuery::of(company_id)
    };
    let comments_query = ListComments {
        html: true,
        limit: input.limit,
        offset: input.offset,
        ..ListComments::of(id)
    };
    let approvals_query = ListIssueApprovals {
        id: id.into(),
        limit: Some(Limit::clamped(i32::MAX)),
        offset: None,
        cursor: None,
    };
    // Boxed, because together they would overflow a thread's stack.
    let (
        subtasks,
        comments,
        attachments,
        interactions,
        approvals,
        runs,
        cost,
        receivers,
        publications,
        sharing,
    ) = futures::try_join!(
        issues::list_issues(caller, subtasks_query).boxed(),
        issues::list_comments(caller, comments_query).boxed(),
        files::list_attachments(caller, ListOnIssue::first(1000, id)).boxed(),
        issues::list_interactions(caller, ListOnIssue::first(100, id)).boxed(),
        approvals::list_issue_approvals(caller, approvals_query).boxed(),
        runs::list_issue_runs(caller, ListOnIssue::first(10, id)).boxed(),
        costs::of_small_tree(caller, id).boxed(),
        messaging::list_receivers(caller, GetCompany { company_id }).boxed(),
        messaging::list_publications(caller, ListOnIssue::first(10, id)).boxed(),
        sharing_if_manager(caller, &detail).boxed(),
    )?;
    Ok(IssuePageData {
        detail,
        subtasks: subtasks.items,
        comments: comments.items,
        attachments: attachments.items,
        interactions: interactions.items,
        approvals: approvals.items,
        runs: runs.items,
        cost,
        receivers,
        publications: publications.items,
        sharing,
    })
}

async fn sharing_if_manager(caller: &Caller, detail: &IssueDetail) -> ApiResult<Option<Sharing>> {
    if !detail.can_manage {
        return Ok(None);
    }
    let sharing = issues::get_sharing(caller, detail.issue.id.into()).await?;
    Ok(Some(sharing))
}
