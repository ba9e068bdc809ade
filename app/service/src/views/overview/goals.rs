//! Goals, with how far the tasks that serve them, and that the reader can read, have come.

use std::collections::HashMap;

use foldback_model::companies::GetCompany;
use foldback_model::goals::{GoalPageData, GoalRow};
use foldback_model::issues::IssueStatus;
use foldback_model::overview::{Progress, ProjectProgress};
use foldback_model::{ApiResult, GoalId, RecordPath, Subject};
use sqlx::PgPool;

use super::progress::with_progress;
use crate::domains::{companies, goals};
use crate::kernel::{Caller, Member, Permission, markdown};

pub async fn get_goal_tree(caller: &Caller, input: GetCompany) -> ApiResult<Vec<GoalRow>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let mut rows = rows_below(caller.pool(), &member, None).await?;
    let ids = Vec::from_iter(rows.iter().map(|row| row.id));
    let counts = count_tasks(caller.pool(), &member, &ids).await?;
    fill_progress(&mut rows, &counts);
    Ok(rows)
}

pub async fn get_goal_page(caller: &Caller, input: RecordPath<GoalId>) -> ApiResult<GoalPageData> {
    let db = caller.pool();
    let (member, goal) = goals::open(caller, input.id).await?;
    let mut subgoals = rows_below(db, &member, Some(goal.id)).await?;
    let mut ids = vec![goal.id];
    ids.extend(subgoals.iter().map(|row| row.id));
    let counts = count_tasks(db, &member, &ids).await?;
    fill_progress(&mut subgoals, &counts);
    let mut progress = Progress::default();
    for part in counts.values() {
        add(&mut progress, part);
    }

    let mut description_html = None;
    if let Some(description) = &goal.description {
        let company = companies::load(db, goal.company_id).await?;
        description_html = Some(markdown::render(description, &company.issue_prefix).await?);
    }
    let own = counts.get(&goal.id);
    let creator_id = goal.created_by_user_id.as_deref();
    Ok(GoalPageData {
        description_html,
        progress,
        task_count: own.map_or(0, |own| own.by_status.values().sum()),
        subgoals,
        projects: projects_of(db, &member, goal.id).await?,
        can_manage: member.added_or_is_admin(goal.created_by_agent_id, creator_id),
        goal,
    })
}

/// The goals below one, or else all of them. Each follows its parent, and has no progress yet.
async fn rows_below(db: &PgPool, member: &Member, top: Option<GoalId>) -> ApiResult<Vec<GoalRow>> {
    let rows = sqlx::query_file!(
        "src/views/overview/goal_tree.sql",
        member.company_id() as _,
        top as _,
    )
    .fetch_all(db)
    .await?;
    let rows = rows.into_iter().map(|row| GoalRow {
        id: row.id,
        title: row.title,
        level: row.level,
        status: row.status,
        owner: Subject::either(row.owner_user_id.as_deref(), row.owner_agent_id),
        depth: row.depth as usize,
        progress: Progress::default(),
    });
    Ok(rows.collect())
}

/// Counts each goal's own tasks for it, and for the goals above it.
fn fill_progress(rows: &mut [GoalRow], counts: &HashMap<GoalId, Progress>) {
    // The places in `rows` of the goals from the top down to the present one.
    let mut path = Vec::new();
    for place in 0..rows.len() {
        path.truncate(rows[place].depth);
        path.push(place);
        if let Some(own) = counts.get(&rows[place].id) {
            for &above in &path {
                add(&mut rows[above].progress, own);
            }
        }
    }
}

fn add(total: &mut Progress, part: &Progress) {
    for (status, count) in &part.by_status {
        *total.by_status.entry(*status).or_default() += count;
    }
}

async fn count_tasks(
    db: &PgPool,
    member: &Member,
    ids: &[GoalId],
) -> ApiResult<HashMap<GoalId, Progress>> {
    let rows = sqlx::query!(
        r#"SELECT goal_id AS "goal_id!: GoalId", status AS "status!: IssueStatus", count(*) AS "count!"
           FROM readable_issues_in_bulk($1) WHERE goal_id = ANY ($2) AND NOT is_conversation GROUP BY 1, 2"#,
        member.reader() as _,
        ids as _,
    )
    .fetch_all(db)
    .await?;
    let mut counts = HashMap::<GoalId, Progress>::new();
    for row in rows {
        let progress = counts.entry(row.goal_id).or_default();
        progress.by_status.insert(row.status, row.count);
    }
    Ok(counts)
}

async fn projects_of(db: &PgPool, member: &Member, id: GoalId) -> ApiResult<Vec<ProjectProgress>> {
    let mut projects = query_projects!(
        "SELECT ",
        " FROM readable_projects($1) p WHERE $2 = ANY (p.goal_ids) ORDER BY p.created_at, p.id",
        member.reader() as _,
        id as _,
    )
    .fetch_all(db)
    .await?;
    // The page does not show them, and they may be long.
    for project in &mut projects {
        project.description = None;
    }
    with_progress(db, member, projects).await
}
