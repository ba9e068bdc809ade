//! A page of the task list as a tree.

use std::collections::{HashMap, HashSet};

use foldback_model::{ApiResult, Issue, IssueQuery, Outline, OutlineRow};
use uuid::Uuid;

use super::{list_issues, readable_tasks};
use crate::Caller;
use crate::access::Need;

const MAX_SIBLINGS: i64 = 20;
const MAX_SUBTASKS: i64 = 200;

pub async fn list_outline(caller: &Caller, input: IssueQuery) -> ApiResult<Outline> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let unfolds = input.top_level || !input.parent_id.is_empty();
    let page = list_issues(caller, input).await?;
    let mut tasks = page.items;
    let mut cut_short = HashSet::new();
    if unfolds {
        let reached = sqlx::query!(
            r#"WITH RECURSIVE below (id, is_listed) AS (
                   SELECT unnest($4::uuid[]), true
                   UNION ALL SELECT child.id, false FROM below, LATERAL (
                       SELECT id FROM readable_issues($1, $2, $3) WHERE parent_id = below.id AND id <> ALL ($4)
                       ORDER BY issue_number + 0 LIMIT $5
                   ) child
               ), shown AS MATERIALIZED (SELECT * FROM below LIMIT cardinality($4) + $6::bigint)
               SELECT id AS "id!", is_listed AS "is_listed!", EXISTS (
                   SELECT FROM readable_issues($1, $2, $3) i WHERE parent_id = shown.id AND i.id NOT IN (SELECT id FROM shown) OFFSET 0
               ) AS "has_more!" FROM shown"#,
            member.company_id(),
            member.user_id(),
            member.agent_id(),
            &Vec::from_iter(tasks.iter().map(|task| task.id)),
            MAX_SIBLINGS,
            MAX_SUBTASKS,
        );
        let reached = reached.fetch_all(caller.pool()).await?;
        cut_short.extend(reached.iter().filter(|row| row.has_more).map(|row| row.id));
        let subtasks = Vec::from_iter(
            reached
                .iter()
                .filter(|row| !row.is_listed)
                .map(|row| row.id),
        );
        tasks.extend(readable_tasks(caller.pool(), &member, &subtasks).await?);
    }
    Ok(Outline {
        rows: nest(tasks, &cut_short),
        next_cursor: page.next,
    })
}

fn nest(tasks: Vec<Issue>, cut_short: &HashSet<Uuid>) -> Vec<OutlineRow> {
    let present: HashSet<_> = tasks.iter().map(|task| task.id).collect();
    let mut children: HashMap<Option<Uuid>, Vec<Issue>> = HashMap::new();
    for task in tasks {
        children
            .entry(task.parent_id.filter(|id| present.contains(id)))
            .or_default()
            .push(task);
    }
    let mut under = |parent, depth| {
        children
            .remove(&parent)
            .into_iter()
            .flatten()
            .rev()
            .map(move |task| (task, depth))
    };
    let mut pending = Vec::from_iter(under(None, 0));
    let mut rows = Vec::new();
    while let Some((task, depth)) = pending.pop() {
        pending.extend(under(Some(task.id), depth + 1));
        rows.push(OutlineRow {
            has_more: cut_short.contains(&task.id),
            issue: Issue {
                description: None,
                ..task
            },
            depth,
        });
    }
    rows
}
