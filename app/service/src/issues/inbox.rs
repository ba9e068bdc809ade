//! The work that waits for an agent.

use foldback_model::{
    ApiResult, Assignment, ErrorCode, GetOwnAgent, IssueQuery, IssueStatus, Related,
};
use serde_json::json;

use super::{list_issues, readable_blockers};
use crate::Caller;
use crate::access::{Need, unfiltered};

pub async fn list_own_assignments(caller: &Caller, _: GetOwnAgent) -> ApiResult<Vec<Assignment>> {
    let agent = caller.agent_id().zip(caller.sole_company());
    let (agent_id, company_id) = agent.ok_or_else(|| {
        ErrorCode::Unauthenticated.because("This route needs an agent's credential")
    })?;
    let status = vec![
        IssueStatus::Todo,
        IssueStatus::InProgress,
        IssueStatus::Blocked,
    ];
    let query = IssueQuery {
        company_id,
        assignee_agent_id: vec![agent_id],
        status,
        ..IssueQuery::default()
    };
    let tasks = list_issues(caller, query).await?.items;
    let ids = Vec::from_iter(tasks.iter().map(|task| task.id));
    let mut edges = readable_blockers(
        caller.pool(),
        &caller.member(company_id, Need::Reader)?,
        &ids,
    )
    .await?;
    let blocked = unfiltered::blocked_among(caller.pool(), &ids).await?;
    let unfinished = |blocker: Related| match blocker {
        Related::Readable(task) if !task.status.is_closed() => Some(task.id),
        _ => None,
    };
    let assignments = tasks.into_iter().map(|issue| Assignment {
        active_run: issue.checkout_run_id.map(|id| json!({ "id": id })),
        dependency_ready: !blocked.contains(&issue.id),
        unresolved_blocker_issue_ids: (edges
            .remove(&issue.id)
            .unwrap_or_default()
            .blocked_by
            .into_iter())
        .filter_map(|blocker| unfinished(blocker.issue))
        .collect(),
        issue,
    });
    Ok(assignments.collect())
}
