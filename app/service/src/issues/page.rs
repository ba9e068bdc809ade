//! All that a task's page shows. It gives nothing that the operations which it gathers would not.

use foldback_model::{
    ApiResult, Direction, GetCompany, GetIssue, GetIssuePage, IssuePageData, IssueQuery, IssueSort,
    Limit, ListComments, ListIssueApprovals, ListOnIssue,
};
use futures::FutureExt;

use super::{get_issue, get_sharing, list_comments, list_interactions, list_issues};
use crate::access::Need;
use crate::{Caller, approvals, chat, costs, files, outbox, runs};

pub async fn get_issue_page(
    caller: &Caller,
    GetIssuePage { id, limit, offset }: GetIssuePage,
) -> ApiResult<IssuePageData> {
    let detail = get_issue(
        caller,
        GetIssue {
            html: true,
            ..GetIssue::of(id)
        },
    )
    .await?;
    let id = detail.issue.id;
    let company_id = detail.issue.company_id;
    caller.member(company_id, Need::Person)?;
    let sort_field = Some(IssueSort::Created);
    let sort_dir = Some(Direction::Asc);
    let subtasks = IssueQuery {
        company_id,
        parent_id: vec![id.into()],
        sort_field,
        sort_dir,
        limit,
        ..IssueQuery::default()
    };
    let linked = ListIssueApprovals {
        id: id.into(),
        limit: Some(Limit::clamped(i32::MAX)),
        offset: None,
        cursor: None,
    };
    let sharing = async {
        if detail.can_manage {
            get_sharing(caller, id.into()).await.map(Some)
        } else {
            Ok(None)
        }
    };
    // Boxed, because together they would overflow a thread's stack.
    let (
        subtasks,
        comments,
        attachments,
        interactions,
        linked,
        runs,
        cost,
        receivers,
        publications,
        sharing,
    ) = futures::try_join!(
        list_issues(caller, subtasks).boxed(),
        list_comments(
            caller,
            ListComments {
                html: true,
                limit,
                offset,
                ..ListComments::of(id)
            }
        )
        .boxed(),
        files::list_attachments(caller, ListOnIssue::first(1000, id)).boxed(),
        list_interactions(caller, ListOnIssue::first(100, id)).boxed(),
        approvals::list_issue_approvals(caller, linked).boxed(),
        runs::list_issue_runs(caller, ListOnIssue::first(10, id)).boxed(),
        costs::of_small_tree(caller, id).boxed(),
        chat::list_receivers(caller, GetCompany { company_id }).boxed(),
        outbox::list_publications(caller, ListOnIssue::first(10, id)).boxed(),
        sharing.boxed(),
    )?;
    Ok(IssuePageData {
        detail,
        subtasks: subtasks.items,
        comments: comments.items,
        attachments: attachments.items,
        interactions: interactions.items,
        approvals: linked.items,
        runs: runs.items,
        cost,
        receivers,
        publications: publications.items,
        sharing,
    })
}
