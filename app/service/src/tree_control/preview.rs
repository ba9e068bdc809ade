//! Which tasks a hold would reach, and what it would leave alone.

use std::collections::BTreeMap;

use foldback_model::{
    ActiveRun, AffectedAgent, ApiResult, HoldMode, PreviewTreeControl, TreeIssue, TreePreview,
    TreeTotals, TreeWarning,
};
use sqlx::PgConnection;

use super::cut;
use crate::Caller;
use crate::access::{Need, ReadableIssue};

pub async fn preview_tree_control(
    caller: &Caller,
    input: PreviewTreeControl,
) -> ApiResult<TreePreview> {
    let root = caller.issue(&input.id).await?;
    root.member().require(Need::Board)?;
    let whole = preview(&mut *caller.pool().acquire().await?, &root, input.mode).await?;
    Ok(for_reply(whole))
}

pub(super) fn for_reply(mut preview: TreePreview) -> TreePreview {
    let cuts = [
        cut(&mut preview.issues),
        cut(&mut preview.skipped_issues),
        cut(&mut preview.active_runs),
    ];
    preview.truncated = cuts.contains(&true);
    preview
}

/// The walk stops at a hidden task, so that it does not reveal where that task hangs.
pub(super) async fn preview(
    db: &mut PgConnection,
    root: &ReadableIssue,
    mode: HoldMode,
) -> ApiResult<TreePreview> {
    let issues: Vec<TreeIssue> = sqlx::query_as(concat!(
        "WITH RECURSIVE tree (id, depth) AS (
             SELECT $3::uuid, 0
             UNION ALL SELECT child.id, depth + 1 FROM tree,
                 LATERAL (SELECT id FROM readable_issues($1, $2, NULL) WHERE parent_id = tree.id OFFSET 0) child
         )
         SELECT ",
        edge_columns!(),
        ", depth, CASE $4
             WHEN 'resume' THEN NOT EXISTS (SELECT FROM held_issues WHERE issue_id = i.id AND mode = 'pause')
             WHEN 'restore' THEN NOT EXISTS (
                 SELECT FROM held_issues h WHERE issue_id = i.id AND mode = 'cancel' AND h.created_at = i.cancelled_at
             )
             ELSE i.status IN ('done', 'cancelled')
         END AS skipped
         FROM tree, LATERAL (SELECT * FROM issues WHERE id = tree.id OFFSET 0) i ORDER BY depth, i.issue_number"
    ))
    .bind(root.company_id)
    .bind(root.member().user_id())
    .bind(root.id)
    .bind(mode)
    .fetch_all(&mut *db)
    .await?;
    let active_runs = sqlx::query_as!(
        ActiveRun,
        r#"SELECT id, issue_id AS "issue_id!", agent_id, status FROM runs
           WHERE issue_id = ANY ($1) AND (status = 'queued' OR status = 'running') ORDER BY created_at"#,
        &Vec::from_iter(
            issues
                .iter()
                .filter(|task| !task.skipped)
                .map(|task| task.issue.id)
        ),
    );
    let active_runs = active_runs.fetch_all(db).await?;

    let mut counts_by_status = BTreeMap::new();
    let mut agents = BTreeMap::new();
    for TreeIssue { issue, skipped, .. } in &issues {
        *counts_by_status
            .entry(issue.status.to_string())
            .or_default() += 1;
        if let Some(id) = issue.assignee_agent_id.filter(|_| !skipped) {
            *agents.entry(id).or_default() += 1;
        }
    }
    let skipped_issues: Vec<_> = issues
        .iter()
        .filter(|issue| issue.skipped)
        .cloned()
        .collect();
    let totals = TreeTotals {
        total_issues: issues.len(),
        affected_issues: issues.len() - skipped_issues.len(),
        skipped_issues: skipped_issues.len(),
        affected_agents: agents.len(),
    };
    let nothing = || TreeWarning {
        code: "no_affected_issues".into(),
        message: format!("There is no task here to {mode}"),
    };
    Ok(TreePreview {
        root_issue_id: root.id,
        mode,
        warnings: Vec::from_iter((totals.affected_issues == 0).then(nothing)),
        affected_agents: agents
            .into_iter()
            .map(|(agent_id, issue_count)| AffectedAgent {
                agent_id,
                issue_count,
            })
            .collect(),
        totals,
        truncated: false,
        counts_by_status,
        issues,
        skipped_issues,
        active_runs,
    })
}
