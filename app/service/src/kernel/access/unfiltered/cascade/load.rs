//! Reads what a cascade's plan depends on.

use std::collections::HashSet;

use foldback_model::{ApiResult, ProjectId, ScopeId};

use super::plan::{Node, PrivateSources, Source, Start};
use crate::kernel::Change;
use crate::kernel::unfiltered::{Edge, Edges};

/// The tasks at which the cascade starts, and all that hang from them or from its project.
pub(super) async fn descendants(change: &mut Change, start: &Start) -> ApiResult<Vec<Node>> {
    let rows = sqlx::query!(
        r#"SELECT id, issue_number, scopes, project_id, parent_id, handoff_from_id,
               project_sealed, parent_sealed, handoff_sealed, born_in, misplaced_in,
               num_nonnulls(assignee_user_id, assignee_agent_id) > 0 AS "has_assignee!"
           FROM issues WHERE id = ANY ((SELECT descendants($1, $2))::uuid[])"#,
        &start.issues as _,
        start.project.as_slice() as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;

    let mut nodes = Vec::with_capacity(rows.len());
    for row in rows {
        let project = Edge {
            source: row.project_id.map(ScopeId::from),
            sealed: row.project_sealed,
        };
        let parent = Edge {
            source: row.parent_id.map(ScopeId::from),
            sealed: row.parent_sealed,
        };
        let handoff = Edge {
            source: row.handoff_from_id.map(ScopeId::from),
            sealed: row.handoff_sealed,
        };
        nodes.push(Node {
            id: row.id,
            number: row.issue_number,
            edges: Edges {
                project,
                parent,
                handoff,
            },
            scopes: row.scopes,
            born_in: row.born_in,
            misplaced_in: row.misplaced_in,
            has_assignee: row.has_assignee,
        });
    }
    Ok(nodes)
}

/// Every private source of these tasks as it stands. The plan replaces the entries of the tasks themselves as it goes.
pub(super) async fn private_sources(
    change: &mut Change,
    nodes: &[Node],
    changed_project_id: Option<ProjectId>,
) -> ApiResult<PrivateSources> {
    let mut ids: Vec<_> = nodes.iter().flat_map(|node| node.edges.sources()).collect();
    ids.sort_unstable();
    ids.dedup();
    let rows = sqlx::query!(
        r#"SELECT id AS "id!: ScopeId", scopes AS "scopes!: Vec<ScopeId>"
           FROM issues WHERE id = ANY ($1) AND visibility = 'private'
           UNION ALL SELECT id, ARRAY[id] FROM projects WHERE id = ANY ($1) AND visibility = 'private'"#,
        &ids as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;

    let changed_project_id = changed_project_id.map(ScopeId::from);
    let mut sources = PrivateSources::with_capacity(rows.len());
    for row in rows {
        let source = Source {
            scopes: row.scopes,
            turned_private: Some(row.id) == changed_project_id,
        };
        sources.insert(row.id, source);
    }
    Ok(sources)
}

/// Of the private tasks directly under work that may now turn private, those that the caller manages.
/// An agent manages none.
pub(super) async fn managed_at_boundaries(
    change: &mut Change,
    nodes: &[Node],
    sources: &PrivateSources,
) -> ApiResult<HashSet<ScopeId>> {
    if change.member.agent_id().is_some() {
        return Ok(HashSet::new());
    }
    let was_open = |id: ScopeId| sources.get(&id).is_none_or(|source| source.turned_private);
    let mut at_boundary = Vec::new();
    for node in nodes {
        if node.was_private() && node.edges.sources().any(was_open) {
            at_boundary.push(ScopeId::from(node.id));
        }
    }
    change.managed_among(&at_boundary).await
}
