//! Where to look for what a task waits for: its run, its agent, its approval, or the first few tasks.

use foldback_model::standing::{StallCause, Standing, StandingKind, StandingLink};
use foldback_model::{ApiResult, RunId};
use sqlx::PgConnection;

use crate::kernel::ReadableIssue;

const MAX_LINKS: i64 = 3;

pub(super) async fn of(
    db: &mut PgConnection,
    issue: &ReadableIssue,
    standing: &Standing,
    agent_name: &str,
) -> ApiResult<Vec<StandingLink>> {
    use StallCause::{CannotStart, IdleBlockers, IdleSubtasks, Revision};
    use StandingKind::{AgentBudget, AgentChanged, AgentPaused, Approval, Blockers, Subtasks};
    match (standing.kind, standing.cause) {
        (Blockers, _) | (_, Some(IdleBlockers)) => tasks(db, issue, "blockers").await,
        (Subtasks, _) => tasks(db, issue, "awaited_subtasks").await,
        (_, Some(IdleSubtasks)) => tasks(db, issue, "subtasks").await,
        (Approval, _) | (_, Some(Revision)) => approval(db, issue).await,
        (AgentBudget | AgentChanged | AgentPaused, _) | (_, Some(CannotStart)) => {
            let agent = issue.assignee_agent_id.map(|id| StandingLink {
                id: id.uuid(),
                label: format!("Open {agent_name}"),
                href: format!("/agents/{id}"),
            });
            Ok(Vec::from_iter(agent))
        }
        _ => Ok(Vec::from_iter(standing.run_id.map(run))),
    }
}

fn run(id: RunId) -> StandingLink {
    StandingLink {
        id: id.uuid(),
        label: "View the run".into(),
        href: format!("/runs/{id}"),
    }
}

async fn tasks(
    db: &mut PgConnection,
    issue: &ReadableIssue,
    which: &str,
) -> ApiResult<Vec<StandingLink>> {
    let links = sqlx::query_as!(
        StandingLink,
        r#"SELECT other.id AS "id!", other.identifier AS "label!", '/issues/' || other.identifier AS "href!"
           FROM readable_issues($1) i, LATERAL (
               SELECT id, identifier, issue_number, scopes FROM unfinished_blockers(i) WHERE $3 = 'blockers'
               UNION ALL SELECT id, identifier, issue_number, scopes FROM awaited_subtasks(i) WHERE $3 = 'awaited_subtasks'
               UNION ALL SELECT id, identifier, issue_number, scopes FROM unfinished_subtasks(i) WHERE $3 = 'subtasks'
           ) other, can_read_or_relaxed($1, other.scopes)
           WHERE i.id = $2 ORDER BY other.issue_number LIMIT $4"#,
        issue.member().reader() as _,
        issue.id as _,
        which,
        MAX_LINKS,
    );
    Ok(links.fetch_all(db).await?)
}

async fn approval(db: &mut PgConnection, issue: &ReadableIssue) -> ApiResult<Vec<StandingLink>> {
    let links = sqlx::query_as!(
        StandingLink,
        r#"SELECT a.id AS "id!", 'View the approval' AS "label!", '/approvals/' || a.id AS "href!"
           FROM readable_issues($1) i, undecided_approvals(i) undecided,
               LATERAL (SELECT * FROM readable_approvals($1) WHERE id = undecided.id OFFSET 0) a
           WHERE i.id = $2 ORDER BY undecided.is_awaited DESC, a.created_at, a.id LIMIT 1"#,
        issue.member().reader() as _,
        issue.id as _,
    );
    Ok(links.fetch_all(db).await?)
}
