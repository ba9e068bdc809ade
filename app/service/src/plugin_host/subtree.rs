//! Reads of a task with everything under it. The readable ids come first, and all else is fetched by them.

use std::collections::BTreeMap;

use foldback_model::Capability::Read;
use foldback_model::{
    ApiResult, ApprovalState, Assignee, ErrorCode, HostSubtree, HostSummary, Issue,
    OrchestrationSummary, Run, Subtree,
};
use uuid::Uuid;

use crate::access::{Member, ReadableIssue, RunQuery};
use crate::{Caller, PluginCaller, costs, issues};

const MAX_TASKS: usize = 10_000;

async fn tree(caller: &Caller, root: &ReadableIssue) -> ApiResult<Vec<Uuid>> {
    let ids = issues::readable_tree(caller.pool(), root, Some(MAX_TASKS + 1)).await?;
    if ids.len() > MAX_TASKS {
        return Err(ErrorCode::TooMany.because(format!(
            "This subtree has more than {MAX_TASKS} tasks; page through issues.list"
        )));
    }
    Ok(ids)
}

pub async fn host_get_subtree(plugin: &PluginCaller, input: HostSubtree) -> ApiResult<Subtree> {
    let caller = plugin.with(Read, input.company_id)?;
    let root = caller.issue(&input.issue_id).await?;
    let db = caller.pool();
    let mut ids = tree(caller, &root).await?;
    ids.retain(|id| *id != root.id || input.include_root != Some(false));
    let member = root.member();
    let mut subtree = Subtree {
        root_issue_id: root.id,
        company_id: root.company_id,
        issue_ids: Vec::new(),
        issues: issues::readable_tasks(db, member, &ids).await?,
        relations: None,
        documents: None,
        active_runs: None,
        assignees: None,
    };
    subtree.issue_ids = subtree.issues.iter().map(|issue| issue.id).collect();
    let ids = &subtree.issue_ids;
    if input.include_relations {
        subtree.relations = Some(issues::readable_blockers(db, member, ids).await?);
    }
    if input.include_documents {
        subtree.documents = Some(by_task(
            ids,
            issues::readable_summaries(db, member, ids).await?,
            |document| Some(document.issue_id),
        ));
    }
    if input.include_active_runs {
        let active = runs(caller, member, ids, "status IN ('queued', 'running')").await?;
        subtree.active_runs = Some(by_task(ids, active, |run| run.content.as_ref()?.issue_id));
    }
    if input.include_assignees {
        subtree.assignees = Some(assignees(caller, &subtree.issues).await?);
    }
    Ok(subtree)
}

pub async fn host_get_orchestration_summary(
    plugin: &PluginCaller,
    input: HostSummary,
) -> ApiResult<OrchestrationSummary> {
    let caller = plugin.with(Read, input.company_id)?;
    let root = caller.issue(&input.issue_id).await?;
    let db = caller.pool();
    let ids = if input.include_subtree == Some(false) {
        vec![root.id]
    } else {
        tree(caller, &root).await?
    };
    let approvals = sqlx::query_as!(
        ApprovalState,
        r#"SELECT a.id AS "id!", issue_id, type AS "type!", status AS "status!", decided_at, a.created_at AS "created_at!"
           FROM issue_approvals link JOIN readable_approvals($1, $2, NULL) a ON a.id = approval_id
           WHERE link.company_id = $1 AND issue_id = ANY ($3) ORDER BY link.created_at DESC LIMIT 1000"#,
        root.company_id,
        caller.user_id(),
        &ids,
    );
    let mut approvals = approvals.fetch_all(db).await?;
    approvals.reverse();
    Ok(OrchestrationSummary {
        issue_id: root.id,
        company_id: root.company_id,
        relations: issues::readable_blockers(db, root.member(), &ids).await?,
        approvals,
        runs: runs(caller, root.member(), &ids, "true").await?,
        costs: costs::of_tasks(db, &root, &ids).await?,
        open_budget_incidents: costs::budgets::incidents(db, root.company_id, None).await?,
        subtree_issue_ids: ids,
    })
}

async fn runs(
    caller: &Caller,
    member: &Member,
    issue_ids: &[Uuid],
    condition: &'static str,
) -> ApiResult<Vec<Run>> {
    let mut query = RunQuery::new(member, false);
    query
        .0
        .push(" AND readable AND r.issue_id = ANY (")
        .push_bind(issue_ids);
    query.0.push(format_args!(
        ") AND {condition} ORDER BY r.created_at DESC LIMIT 1000"
    ));
    query.fetch(caller.pool()).await
}

async fn assignees(caller: &Caller, tasks: &[Issue]) -> ApiResult<BTreeMap<Uuid, Assignee>> {
    let ids: Vec<_> = tasks
        .iter()
        .filter_map(|task| task.assignee_agent_id)
        .collect();
    let agents = sqlx::query_as!(
        Assignee,
        "SELECT id, name, role, title, status FROM agents WHERE id = ANY ($1)",
        &ids
    );
    Ok(agents
        .fetch_all(caller.pool())
        .await?
        .into_iter()
        .map(|agent| (agent.id, agent))
        .collect())
}

fn by_task<T>(
    ids: &[Uuid],
    items: Vec<T>,
    task: impl Fn(&T) -> Option<Uuid>,
) -> BTreeMap<Uuid, Vec<T>> {
    let mut groups: BTreeMap<_, _> = ids.iter().map(|id| (*id, Vec::new())).collect();
    for item in items {
        if let Some(group) = task(&item).and_then(|id| groups.get_mut(&id)) {
            group.push(item);
        }
    }
    groups
}
