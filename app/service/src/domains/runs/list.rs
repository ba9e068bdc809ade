//! Reading runs, and the tasks that a run has touched.

use std::collections::BTreeSet;

use foldback_model::issues::{IssuePath, ListOnIssue};
use foldback_model::runs::{ListRunIssues, ListRuns, Run, RunIssue, RunStatus};
use foldback_model::{ApiResult, Choice, Direction, IssueId, Limit, Offset, RecordPath, RunId};

use crate::domains::issues;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Page, Permission, ReadableIssue, RunDetail, RunQuery};

const LIVE: [RunStatus; 2] = [RunStatus::Queued, RunStatus::Running];

pub async fn get_run(caller: &Caller, input: RecordPath<RunId>) -> ApiResult<Run> {
    let run = caller.run(input.id).await?;
    Ok(run.into_inner())
}

pub async fn list_runs(caller: &Caller, input: ListRuns) -> ApiResult<Page<Run>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let mut query = RunQuery::new(&member, RunDetail::Summary);
    if let Some(agent_id) = input.agent_id {
        query.0.push(" AND r.agent_id = ").push_bind(agent_id);
    }
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    fetch_page(caller, query, &input.status, window).await
}

pub async fn list_live_runs(caller: &Caller, input: ListRuns) -> ApiResult<Page<Run>> {
    let mut asked_for = input.clone();
    asked_for.status.retain(|status| status.is_live());
    if asked_for.status.is_empty() {
        asked_for.status = LIVE.into();
    }
    let mut page = list_runs(caller, asked_for).await?;

    let lacking = input.min_count.map_or(0, Offset::get) - page.items.len() as i32;
    if lacking > 0 && page.next.is_none() {
        let mut ended_statuses = RunStatus::ALL.to_vec();
        ended_statuses.retain(|status| !status.is_live());
        let latest_ended = ListRuns {
            status: ended_statuses,
            limit: Some(Limit::clamped(lacking)),
            offset: None,
            cursor: None,
            ..input
        };
        let ended = list_runs(caller, latest_ended).await?;
        page.items.extend(ended.items);
    }
    Ok(page)
}

pub async fn list_issue_runs(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Run>> {
    list_on_issue(caller, input, &[]).await
}

pub async fn list_issue_live_runs(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Run>> {
    list_on_issue(caller, input, &LIVE).await
}

/// A running run if there is one, or else a queued one.
pub async fn get_active_run(caller: &Caller, input: IssuePath) -> ApiResult<Option<Run>> {
    let first_page = ListOnIssue {
        id: input.id,
        limit: None,
        offset: None,
        cursor: None,
    };
    let live = list_on_issue(caller, first_page, &LIVE).await?;
    Ok(live.items.into_iter().max_by_key(|run| run.status))
}

/// A run that has also read hidden work is redacted here, as it is in the company's list.
async fn list_on_issue(
    caller: &Caller,
    input: ListOnIssue,
    statuses: &[RunStatus],
) -> ApiResult<Page<Run>> {
    let issue = caller.issue(&input.id).await?;
    let mut query = RunQuery::new(issue.member(), RunDetail::Summary);
    let sql = &mut query.0;
    sql.push(" AND (r.issue_id = ").push_bind(issue.id);
    sql.push(" OR r.id = ").push_bind(issue.checkout_run_id);
    sql.push(")");
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    fetch_page(caller, query, statuses, window).await
}

/// The runs that were woken for this task, for its thread. They are redacted as in [`list_on_issue`].
pub(crate) async fn runs_in(
    db: &sqlx::PgPool,
    issue: &ReadableIssue,
    window: &Window<Age>,
    order: Direction,
) -> ApiResult<Vec<Run>> {
    let (beyond, sorted) = match order {
        Direction::Asc => (">", "ASC"),
        Direction::Desc => ("<", "DESC"),
    };
    let mut query = RunQuery::new(issue.member(), RunDetail::Summary);
    let sql = &mut query.0;
    sql.push(" AND r.issue_id = ").push_bind(issue.id);
    sql.push(format_args!(" AND (r.created_at, r.id) {beyond} ("));
    sql.push_bind(window.after.time()).push(", ");
    sql.push_bind(window.after.id()).push(")");
    sql.push(format_args!(
        " ORDER BY r.created_at {sorted}, r.id {sorted}"
    ));
    sql.push(" LIMIT ").push_bind(window.fetch);
    query.fetch(db).await
}

/// With no `statuses`, any status will do.
async fn fetch_page(
    caller: &Caller,
    mut query: RunQuery,
    statuses: &[RunStatus],
    window: Window<Age>,
) -> ApiResult<Page<Run>> {
    let sql = &mut query.0;
    if !statuses.is_empty() {
        // As literals, so that the partial indexes apply.
        let conditions = BTreeSet::from_iter(
            statuses
                .iter()
                .map(|status| format!("r.status = '{status}'")),
        );
        let any_status = Vec::from_iter(conditions).join(" OR ");
        sql.push(format_args!(" AND ({any_status})"));
    }
    sql.push(" AND (r.created_at, r.id) < (");
    sql.push_bind(window.after.time()).push(", ");
    sql.push_bind(window.after.id()).push(")");
    sql.push(" ORDER BY r.created_at DESC, r.id DESC");
    sql.push(" LIMIT ").push_bind(window.fetch);
    sql.push(" OFFSET ").push_bind(window.offset);
    let runs = query.fetch(caller.pool()).await?;
    Ok(window.page(runs, |run| Age::new(run.created_at, run.id)))
}

pub async fn list_run_issues(caller: &Caller, input: ListRunIssues) -> ApiResult<Page<RunIssue>> {
    let run = caller.run(input.id).await?;
    let member = run.member();
    let limit = input.limit.unwrap_or(Limit::clamped(i32::MAX));
    let window = Window::new(Some(limit), input.offset, &input.cursor, 0)?;
    // `+ 0` keeps the planner from walking all of the company's tasks by number.
    let tasks = sqlx::query!(
        r#"SELECT id AS "id!: IssueId", issue_number AS "number!" FROM readable_issues($1)
           WHERE id = ANY (ARRAY(
               SELECT issue_id FROM run_tasks WHERE holder_id = $2 UNION SELECT id FROM restricted_scopes($2)
           )) AND issue_number + 0 > $3
           ORDER BY issue_number + 0 LIMIT $4 OFFSET $5"#,
        member.reader() as _,
        run.id as _,
        window.after,
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    let page = window.page(tasks, |task| task.number);

    let ids = Vec::from_iter(page.items.iter().map(|task| task.id));
    let mut edges = issues::readable_edges(caller.pool(), member, &ids).await?;
    let mut items = Vec::new();
    for issue_id in ids {
        if let Some(issue) = edges.remove(&issue_id) {
            items.push(RunIssue { issue_id, issue });
        }
    }
    Ok(Page {
        items,
        next: page.next,
    })
}
