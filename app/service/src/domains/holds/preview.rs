//! Which tasks a hold would reach, and what it would leave alone.

use std::collections::BTreeMap;

use foldback_model::holds::{
    AffectedAgent, HoldMode, PreviewTreeControl, TreeIssue, TreePreview, TreeTotals, TreeWarning,
};
use foldback_model::issues::IssueEdge;
use foldback_model::{AgentId, ApiResult, IssueId};
use sqlx::PgConnection;

use super::read::MAX_NAMED;
use crate::kernel::unfiltered::hold_reach;
use crate::kernel::{Caller, Permission, ReadableIssue};

pub async fn preview_tree_control(
    caller: &Caller,
    input: PreviewTreeControl,
) -> ApiResult<TreePreview> {
    let root = caller.issue(&input.id).await?;
    root.member().require(Permission::Board)?;
    let mut db = caller.pool().acquire().await?;
    let preview = whole(&mut db, &root, input.mode).await?;
    Ok(for_reply(preview))
}

pub(super) fn for_reply(mut preview: TreePreview) -> TreePreview {
    // The skipped tasks are among `issues`.
    preview.truncated = preview.issues.len() > MAX_NAMED || preview.active_runs.len() > MAX_NAMED;
    preview.issues.truncate(MAX_NAMED);
    preview.skipped_issues.truncate(MAX_NAMED);
    preview.active_runs.truncate(MAX_NAMED);
    preview
}

/// The preview with none of its lists cut.
pub(super) async fn whole(
    db: &mut PgConnection,
    root: &ReadableIssue,
    mode: HoldMode,
) -> ApiResult<TreePreview> {
    let issues = tree(db, root, mode).await?;
    let affected_ids = affected_ids(&issues);
    let active_runs = hold_reach::active_runs(db, &affected_ids).await?;
    let skipped_issues = Vec::from_iter(issues.iter().filter(|task| task.skipped).cloned());
    let affected_agents = affected_agents(&issues);
    let totals = TreeTotals {
        total_issues: issues.len(),
        affected_issues: affected_ids.len(),
        skipped_issues: skipped_issues.len(),
        affected_agents: affected_agents.len(),
    };
    let mut warnings = Vec::new();
    if affected_ids.is_empty() {
        warnings.push(TreeWarning {
            code: "no_affected_issues".into(),
            message: format!("There is no task here to {mode}"),
        });
    }
    Ok(TreePreview {
        root_issue_id: root.id,
        mode,
        totals,
        counts_by_status: counts_by_status(&issues),
        truncated: false,
        issues,
        skipped_issues,
        active_runs,
        affected_agents,
        warnings,
    })
}

async fn tree(
    db: &mut PgConnection,
    root: &ReadableIssue,
    mode: HoldMode,
) -> ApiResult<Vec<TreeIssue>> {
    let rows = sqlx::query_file!(
        "src/domains/holds/tree.sql",
        root.member().reader() as _,
        root.id as _,
        mode,
    );
    let tasks = rows.map(|row| TreeIssue {
        issue: IssueEdge {
            id: row.id,
            identifier: row.identifier,
            title: row.title,
            status: row.status,
            priority: row.priority,
            visibility: row.visibility,
            assignee_user_id: row.assignee_user_id,
            assignee_agent_id: row.assignee_agent_id,
        },
        depth: row.depth,
        skipped: row.skipped,
    });
    Ok(tasks.fetch_all(db).await?)
}

pub(super) fn affected_ids(tree: &[TreeIssue]) -> Vec<IssueId> {
    let affected = tree.iter().filter(|task| !task.skipped);
    affected.map(|task| task.issue.id).collect()
}

fn affected_agents(tree: &[TreeIssue]) -> Vec<AffectedAgent> {
    let mut counts = BTreeMap::<AgentId, usize>::new();
    for task in tree.iter().filter(|task| !task.skipped) {
        if let Some(agent_id) = task.issue.assignee_agent_id {
            *counts.entry(agent_id).or_default() += 1;
        }
    }
    let to_agent = |(agent_id, issue_count)| AffectedAgent {
        agent_id,
        issue_count,
    };
    counts.into_iter().map(to_agent).collect()
}

fn counts_by_status(tree: &[TreeIssue]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for task in tree {
        *counts.entry(task.issue.status.to_string()).or_default() += 1;
    }
    counts
}
