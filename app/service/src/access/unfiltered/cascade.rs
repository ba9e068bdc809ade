//! Carries a change of privacy down to every descendant. The only code that rewrites `issues.scopes`.

use std::collections::HashMap;

use foldback_model::{ApiError, ApiResult};
use serde_json::json;
use uuid::Uuid;

use super::{Edge, Edges};
use crate::access::{Change, reasons};

/// Where a cascade begins. The edges are already written.
#[derive(Default)]
pub(crate) struct Start {
    /// Tasks whose edges changed.
    pub issues: Vec<Uuid>,
    /// One of them, and whether it is to be private of its own accord.
    pub wish: Option<(Uuid, bool)>,
    /// A project whose visibility has just been flipped.
    pub project: Option<Uuid>,
}

struct Node {
    id: Uuid,
    number: i32,
    edges: Edges,
    scopes: Vec<Uuid>,
    /// Whether the actor managed it before this change.
    managed: bool,
    assigned: bool,
}

struct Rewrite {
    id: Uuid,
    number: i32,
    edges: Edges,
    before: Vec<Uuid>,
    scopes: Vec<Uuid>,
}

/// A task or a project, as the tasks under it see it.
#[derive(Default)]
struct Source {
    scopes: Vec<Uuid>,
    turned_private: bool,
}

/// Needs the exclusive lock.
pub(crate) async fn cascade(change: &mut Change, start: Start) -> ApiResult<()> {
    let nodes = sources_first(load_descendants(change, &start).await?)?;
    let mut sources = load_outer_sources(change, &nodes, start.project).await?;
    let (mut rewritten, mut turned_private, mut published) = (Vec::new(), Vec::new(), Vec::new());
    let mut assigned = Vec::new();
    for node in nodes {
        let was_private = !node.scopes.is_empty();
        let wish = start
            .wish
            .filter(|(id, _)| *id == node.id)
            .map_or(was_private, |(_, private)| private);
        let (edges, scopes) = settle(&node, wish, &sources);
        match (was_private, !scopes.is_empty()) {
            (false, true) => {
                turned_private.push(node.id);
                assigned.extend(node.assigned.then_some(node.id));
            }
            (true, false) => published.push(node.id),
            _ => {}
        }
        if edges
            .all()
            .iter()
            .zip(node.edges.all())
            .any(|(new, old)| new.sealed && !old.sealed)
        {
            change.audit("issue.sealed", node.id, json!({}));
        }
        if (edges, &scopes) != (node.edges, &node.scopes) {
            rewritten.push(Rewrite {
                id: node.id,
                number: node.number,
                edges,
                before: node.scopes,
                scopes: scopes.clone(),
            });
        }
        sources.insert(
            node.id,
            Source {
                turned_private: !was_private && !scopes.is_empty(),
                scopes,
            },
        );
    }
    // Most indexes run by number, and writing them in order saves a third of the time.
    rewritten.sort_unstable_by_key(|task| task.number);
    write(change, &rewritten).await?;
    for (ids, action) in [
        (&turned_private, "issue.made_private"),
        (&published, "issue.published"),
    ] {
        change.audit_each(action, ids.iter().map(|id| (*id, json!({}))));
    }
    reasons::sync_roles(change, &[&turned_private[..], &published].concat()).await?;
    reasons::grant_to_assignees(change, &assigned).await
}

/// A task's seals and scopes, once those of its sources are known.
fn settle(node: &Node, wish: bool, sources: &HashMap<Uuid, Source>) -> (Edges, Vec<Uuid>) {
    let none = Source::default();
    let above = node
        .edges
        .all()
        .map(|edge| edge.source.and_then(|id| sources.get(&id)).unwrap_or(&none));
    let mut edges = node.edges;
    for (edge, source) in edges.all_mut().into_iter().zip(above) {
        // Otherwise whoever made an open parent private would come to read the secrets beneath it.
        let takeover = source.turned_private && !node.scopes.is_empty() && !node.managed;
        edge.sealed = takeover || (edge.sealed && !source.scopes.is_empty());
    }
    let private = wish || above.iter().any(|source| !source.scopes.is_empty());
    (
        edges,
        if private {
            edges.scopes(node.id, above.map(|source| &source.scopes[..]))
        } else {
            Vec::new()
        },
    )
}

/// Of the tasks that a cascade from here would reach, those that the caller reads, with their scopes.
pub(crate) async fn readable_descendants(
    change: &mut Change,
    issue_ids: &[Uuid],
    project_id: Option<Uuid>,
) -> ApiResult<HashMap<Uuid, Vec<Uuid>>> {
    let query = sqlx::query!(
        "SELECT id, scopes FROM issues, admits(scopes, $3, NULL) WHERE id = ANY ((SELECT descendants($1, $2))::uuid[])",
        issue_ids,
        project_id.as_slice(),
        change.member.user_id(),
    );
    Ok(query
        .fetch_all(&mut *change.tx)
        .await?
        .into_iter()
        .map(|task| (task.id, task.scopes))
        .collect())
}

async fn load_descendants(change: &mut Change, start: &Start) -> ApiResult<Vec<Node>> {
    let rows = sqlx::query!(
        r#"SELECT i.id, i.issue_number, i.scopes, i.project_id, i.parent_id, i.handoff_from_id,
               i.project_sealed, i.parent_sealed, i.handoff_sealed, i.responsible_user_id, i.created_by_user_id,
               num_nonnulls(i.assignee_user_id, i.assignee_agent_id) > 0 AS "assigned!",
               EXISTS (SELECT FROM admits(i.scopes, $3, NULL)) AS "readable!"
           FROM issues i WHERE i.id = ANY ((SELECT descendants($1, $2))::uuid[])"#,
        &start.issues,
        start.project.as_slice(),
        change.member.user_id(),
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let member = &change.member;
    let nodes = rows.into_iter().map(|row| Node {
        id: row.id,
        number: row.issue_number,
        edges: Edges {
            project: Edge {
                source: row.project_id,
                sealed: row.project_sealed,
            },
            parent: Edge {
                source: row.parent_id,
                sealed: row.parent_sealed,
            },
            handoff: Edge {
                source: row.handoff_from_id,
                sealed: row.handoff_sealed,
            },
        },
        scopes: row.scopes,
        assigned: row.assigned,
        managed: row.readable
            && member.agent.is_none()
            && member.user_manages([&row.responsible_user_id, &row.created_by_user_id]),
    });
    Ok(nodes.collect())
}

/// Every source of these tasks as it stands. The entries of the tasks themselves are replaced as they settle.
async fn load_outer_sources(
    change: &mut Change,
    nodes: &[Node],
    flipped_project: Option<Uuid>,
) -> ApiResult<HashMap<Uuid, Source>> {
    let mut ids: Vec<_> = nodes
        .iter()
        .flat_map(|node| node.edges.all())
        .filter_map(|edge| edge.source)
        .collect();
    ids.sort_unstable();
    ids.dedup();
    let rows = sqlx::query!(
        r#"SELECT id AS "id!", scopes AS "scopes!" FROM issues WHERE id = ANY ($1) AND visibility = 'private'
           UNION ALL SELECT id, ARRAY[id] FROM projects WHERE id = ANY ($1) AND visibility = 'private'"#,
        &ids,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let source = |id, scopes| {
        (
            id,
            Source {
                scopes,
                turned_private: Some(id) == flipped_project,
            },
        )
    };
    Ok(rows
        .into_iter()
        .map(|row| source(row.id, row.scopes))
        .collect())
}

/// Orders the tasks so that each follows its sources.
fn sources_first(nodes: Vec<Node>) -> ApiResult<Vec<Node>> {
    let mut waiting: HashMap<_, _> = nodes.into_iter().map(|node| (node.id, node)).collect();
    let mut below: HashMap<Uuid, Vec<Uuid>> = HashMap::new();
    for node in waiting.values() {
        for source in node.edges.all().iter().filter_map(|edge| edge.source) {
            below.entry(source).or_default().push(node.id);
        }
    }
    let mut ordered = Vec::with_capacity(waiting.len());
    let mut candidates: Vec<_> = waiting.keys().copied().collect();
    while let Some(id) = candidates.pop() {
        let blocked = |node: &Node| {
            node.edges
                .all()
                .iter()
                .any(|e| e.source.is_some_and(|s| waiting.contains_key(&s)))
        };
        if waiting.get(&id).is_some_and(|node| !blocked(node)) {
            ordered.extend(waiting.remove(&id));
            candidates.extend(below.remove(&id).into_iter().flatten());
        }
    }
    if waiting.is_empty() {
        Ok(ordered)
    } else {
        Err(ApiError::internal("the task tree holds a cycle"))
    }
}

async fn write(change: &mut Change, rewritten: &[Rewrite]) -> ApiResult<()> {
    // As text, because PostgreSQL has no arrays of arrays that differ in length.
    // `= ANY` cannot be hashed, which keeps the planner from reading every task.
    let literal = |scopes: &[Uuid]| {
        format!(
            "{{{}}}",
            Vec::from_iter(scopes.iter().map(Uuid::to_string)).join(",")
        )
    };
    let column = |read: &dyn Fn(&Rewrite) -> bool| Vec::from_iter(rewritten.iter().map(read));
    sqlx::query!(
        "WITH next (id, before, scopes, project_sealed, parent_sealed, handoff_sealed) AS (
             SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::boolean[], $5::boolean[], $6::boolean[])
         ), recorded AS (
             INSERT INTO scope_changes (issue_id, before, user_id) SELECT id, before::uuid[], $7 FROM next WHERE before <> scopes
         )
         UPDATE issues i SET scopes = next.scopes::uuid[],
             project_sealed = next.project_sealed, parent_sealed = next.parent_sealed, handoff_sealed = next.handoff_sealed,
             updated_at = CASE WHEN i.visibility = 'open' THEN now() ELSE i.updated_at END
         FROM next WHERE i.id = ANY (ARRAY[next.id])",
        &Vec::from_iter(rewritten.iter().map(|task| task.id)),
        &Vec::from_iter(rewritten.iter().map(|task| literal(&task.before))),
        &Vec::from_iter(rewritten.iter().map(|task| literal(&task.scopes))),
        &column(&|task| task.edges.project.sealed),
        &column(&|task| task.edges.parent.sealed),
        &column(&|task| task.edges.handoff.sealed),
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}
