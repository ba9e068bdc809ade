//! Reads of a task with everything under it. The readable ids come first, and all else is fetched by them.

use std::collections::BTreeMap;

use foldback_model::issues::Issue;
use foldback_model::plugin_host::{
    ApprovalState, Assignee, HostSubtree, HostSummary, OrchestrationSummary, Subtree,
};
use foldback_model::plugins::Capability::Read;
use foldback_model::runs::Run;
use foldback_model::{AgentId, ApiResult, ErrorCode, IssueId};
use sqlx::PgPool;

use crate::domains::{costs, issues};
use crate::kernel::{Member, PluginCaller, ReadableIssue, RunDetail, RunQuery};

const MAX_TASKS: usize = 10_000;
/// Of runs, and of approvals. The latest are kept.
const MAX_RECORDS: i64 = 1000;

#[derive(PartialEq)]
enum Runs {
    Live,
    All,
}

pub async fn host_get_subtree(plugin: &PluginCaller, input: HostSubtree) -> ApiResult<Subtree> {
    let caller = plugin.with(Read, input.company_id)?;
    let root = caller.issue(&input.issue_id).await?;
    let db = caller.pool();
    let member = root.member();
    let mut tree = tree_of(db, &root).await?;
    if input.include_root == Some(false) {
        tree.retain(|id| *id != root.id);
    }
    let tasks = issues::readable_tasks(db, member, &tree).await?;

    let mut subtree = Subtree {
        root_issue_id: root.id,
        company_id: root.company_id,
        issue_ids: tasks.iter().map(|task| task.id).collect(),
        issues: tasks,
        relations: None,
        documents: None,
        active_runs: None,
        assignees: None,
    };
    let ids = &subtree.issue_ids;
    if input.include_relations {
        let relations = issues::readable_blockers(db, member, ids).await?;
        subtree.relations = Some(relations);
    }
    if input.include_documents {
        let documents = issues::readable_summaries(db, member, ids).await?;
        subtree.documents = Some(by_task(ids, documents, |document| Some(document.issue_id)));
    }
    if input.include_active_runs {
        let runs = runs_on(db, member, ids, Runs::Live).await?;
        subtree.active_runs = Some(by_task(ids, runs, |run| run.content.as_ref()?.issue_id));
    }
    if input.include_assignees {
        let assignees = assignees_of(db, &subtree.issues).await?;
        subtree.assignees = Some(assignees);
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
    let member = root.member();
    let ids = if input.include_subtree == Some(false) {
        vec![root.id]
    } else {
        tree_of(db, &root).await?
    };
    let approvals = approvals_on(db, member, &ids).await?;
    let relations = issues::readable_blockers(db, member, &ids).await?;
    let runs = runs_on(db, member, &ids, Runs::All).await?;
    let costs = costs::of_tasks(db, &root, &ids).await?;
    let open_budget_incidents = costs::open_incidents(db, root.company_id).await?;
    Ok(OrchestrationSummary {
        issue_id: root.id,
        company_id: root.company_id,
        subtree_issue_ids: ids,
        relations,
        approvals,
        runs,
        costs,
        open_budget_incidents,
    })
}

async fn tree_of(db: &PgPool, root: &ReadableIssue) -> ApiResult<Vec<IssueId>> {
    let ids = issues::readable_tree(db, root, Some(MAX_TASKS + 1)).await?;
    if ids.len() > MAX_TASKS {
        return Err(ErrorCode::TooMany.because(format!(
            "This subtree has more than {MAX_TASKS} tasks; page through issues.list"
        )));
    }
    Ok(ids)
}

/// In the order in which they were linked.
async fn approvals_on(
    db: &PgPool,
    member: &Member,
    ids: &[IssueId],
) -> ApiResult<Vec<ApprovalState>> {
    let mut approvals = sqlx::query_as!(
        ApprovalState,
        r#"SELECT a.id AS "id!", issue_id, type AS "type!", status AS "status!", decided_at,
               a.created_at AS "created_at!"
           FROM issue_approvals link JOIN readable_approvals($1) a ON a.id = approval_id
           WHERE link.company_id = $2 AND issue_id = ANY ($3) ORDER BY link.created_at DESC LIMIT $4"#,
        member.reader() as _,
        member.company_id() as _,
        ids as _,
        MAX_RECORDS,
    )
    .fetch_all(db)
    .await?;
    approvals.reverse();
    Ok(approvals)
}

/// Newest first.
async fn runs_on(
    db: &PgPool,
    member: &Member,
    ids: &[IssueId],
    which: Runs,
) -> ApiResult<Vec<Run>> {
    let mut query = RunQuery::new(member, RunDetail::Summary);
    query.0.push(" AND readable AND r.issue_id = ANY (");
    query.0.push_bind(ids).push(")");
    if which == Runs::Live {
        query.0.push(" AND status IN ('queued', 'running')");
    }
    query.0.push(format_args!(
        " ORDER BY r.created_at DESC LIMIT {MAX_RECORDS}"
    ));
    query.fetch(db).await
}

async fn assignees_of(db: &PgPool, tasks: &[Issue]) -> ApiResult<BTreeMap<AgentId, Assignee>> {
    let ids = Vec::from_iter(tasks.iter().filter_map(|task| task.assignee_agent_id));
    let agents = sqlx::query_as!(
        Assignee,
        "SELECT id, name, role, title, status FROM agents WHERE id = ANY ($1)",
        &ids as _,
    )
    .fetch_all(db)
    .await?;
    Ok(agents.into_iter().map(|agent| (agent.id, agent)).collect())
}

/// Every task gets an entry, even an empty one.
fn by_task<T>(
    ids: &[IssueId],
    items: Vec<T>,
    task_of: impl Fn(&T) -> Option<IssueId>,
) -> BTreeMap<IssueId, Vec<T>> {
    let mut groups: BTreeMap<_, _> = ids.iter().map(|id| (*id, Vec::new())).collect();
    for item in items {
        if let Some(id) = task_of(&item)
            && let Some(group) = groups.get_mut(&id)
        {
            group.push(item);
        }
    }
    groups
}
