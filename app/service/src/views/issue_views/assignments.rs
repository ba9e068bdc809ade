//! The work that waits for an agent.

use foldback_model::agents::GetOwnAgent;
use foldback_model::issue_views::Assignment;
use foldback_model::issues::{IssueQuery, IssueStatus, Related};
use foldback_model::{ApiResult, ErrorCode, IssueId};
use serde_json::json;

use crate::domains::issues;
use crate::kernel::{Caller, Permission, unfiltered};

pub async fn list_own_assignments(caller: &Caller, _: GetOwnAgent) -> ApiResult<Vec<Assignment>> {
    let (Some(agent_id), Some(company_id)) = (caller.agent_id(), caller.sole_company()) else {
        return Err(ErrorCode::Unauthenticated.because("This route needs an agent's credential"));
    };
    let member = caller.member(company_id, Permission::Reader)?;
    let query = IssueQuery {
        assignee_agent_id: vec![agent_id],
        status: vec![
            IssueStatus::Todo,
            IssueStatus::InProgress,
            IssueStatus::Blocked,
        ],
        ..IssueQuery::of(company_id)
    };
    let tasks = issues::list_issues(caller, query).await?.items;
    let ids = Vec::from_iter(tasks.iter().map(|task| task.id));
    let mut relations = issues::readable_blockers(caller.pool(), &member, &ids).await?;
    let blocked = unfiltered::blocked_among(caller.pool(), &ids).await?;

    let mut assignments = Vec::new();
    for issue in tasks {
        let blockers = relations.remove(&issue.id).unwrap_or_default().blocked_by;
        let unresolved = blockers
            .iter()
            .filter_map(|blocker| id_if_unfinished(&blocker.issue));
        assignments.push(Assignment {
            active_run: issue.checkout_run_id.map(|id| json!({ "id": id })),
            dependency_ready: !blocked.contains(&issue.id),
            unresolved_blocker_issue_ids: unresolved.collect(),
            issue,
        });
    }
    Ok(assignments)
}

/// None also for a blocker that the caller cannot read.
fn id_if_unfinished(blocker: &Related) -> Option<IssueId> {
    match blocker {
        Related::Readable(task) if !task.status.is_closed() => Some(task.id),
        _ => None,
    }
}
