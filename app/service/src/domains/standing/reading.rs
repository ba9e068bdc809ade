//! Where a task stands for whoever asks. It is worked out on each read, so it never lags behind the task.

use foldback_model::issues::IssuePath;
use foldback_model::standing::{StallCause, Standing, StandingKind};
use foldback_model::{ApiError, ApiResult, Choice, RunId};
use sqlx::PgConnection;

use super::links;
use super::stall::describe_stalls;
use crate::kernel::{Caller, Member, Permission, ReadableIssue};

pub async fn get_standing(caller: &Caller, input: IssuePath) -> ApiResult<Standing> {
    let issue = caller.issue(&input.id).await?;
    let mut db = caller.pool().acquire().await?;
    load_standing(&mut db, &issue).await
}

pub(crate) async fn load_standing(
    db: &mut PgConnection,
    issue: &ReadableIssue,
) -> ApiResult<Standing> {
    let member = issue.member();
    let found = sqlx::query!(
        r#"SELECT s.kind AS "kind!", s.cause, s.run_id AS "run_id?: RunId",
               coalesce((SELECT name FROM agents WHERE id = i.assignee_agent_id), '') AS "agent_name!",
               told.id AS "told_id?", told.name AS "told_name?"
           FROM readable_issues($1) i CROSS JOIN standing_of($1, i) s
           LEFT JOIN LATERAL (
               SELECT id, name FROM users WHERE s.cause IS NOT NULL AND id = (SELECT person_to_tell(i)) OFFSET 0
           ) told ON true
           WHERE i.id = $2"#,
        member.reader() as _,
        issue.id as _,
    )
    .fetch_optional(&mut *db)
    .await?
    .ok_or_else(|| ApiError::not_found("Task"))?;

    let kind: StandingKind = found.kind.parse().map_err(ApiError::internal)?;
    let cause = found.cause.as_deref().map(str::parse::<StallCause>);
    let mut standing = Standing {
        issue_id: issue.id,
        kind,
        cause: cause.transpose().map_err(ApiError::internal)?,
        summary: summary_of(kind, &found.agent_name),
        links: Vec::new(),
        run_id: found.run_id,
        not_before: None,
        waits_for_user_id: found.told_id.filter(|id| may_learn_of(issue, id)),
        can_try_again: false,
    };
    if let Some(cause) = standing.cause {
        let person = match (&standing.waits_for_user_id, &found.told_name) {
            (Some(id), _) if member.person_id() == Some(id.as_str()) => "you",
            (Some(_), Some(name)) => name.as_str(),
            _ => "a person",
        };
        explain_stall(db, member, &mut standing, cause, person).await?;
    } else if kind == StandingKind::Queued {
        explain_wait(db, member, &mut standing, &found.agent_name).await?;
    }
    standing.links = links::of(db, issue, &standing, &found.agent_name).await?;
    Ok(standing)
}

/// Who reads a private task is for its managers to know.
fn may_learn_of(issue: &ReadableIssue, user_id: &str) -> bool {
    !issue.visibility.is_private()
        || issue.managed().is_ok()
        || issue.member().user_id() == user_id
        || issue.responsible_user_id.as_deref() == Some(user_id)
}

async fn explain_stall(
    db: &mut PgConnection,
    member: &Member,
    standing: &mut Standing,
    cause: StallCause,
    person: &str,
) -> ApiResult<()> {
    let id = standing.issue_id;
    let described = describe_stalls(db, member, &[(id, cause, standing.run_id)]).await?;
    if let Some(stall) = described.get(&id) {
        standing.summary = stall.explanation(person);
        standing.can_try_again =
            stall.can_be_tried_again() && member.require(Permission::Board).is_ok();
    }
    Ok(())
}

/// Says what the queued run waits for.
async fn explain_wait(
    db: &mut PgConnection,
    member: &Member,
    standing: &mut Standing,
    agent_name: &str,
) -> ApiResult<()> {
    let Some(run_id) = standing.run_id else {
        return Ok(());
    };
    let Some(run) = member.find_run(db, run_id).await?.content else {
        return Ok(());
    };
    if run.attempt > 0 {
        standing.summary = format!("{agent_name} will try again.");
    }
    if let Some(wait) = run.waiting_for {
        standing.summary = format!("{} {}.", standing.summary, wait.label());
    }
    standing.not_before = run.not_before.filter(|time| *time > chrono::Utc::now());
    Ok(())
}

fn summary_of(kind: StandingKind, agent: &str) -> String {
    match kind {
        StandingKind::Closed => "It is closed.".into(),
        StandingKind::NoAgent => "It is not assigned to an agent.".into(),
        StandingKind::Running => format!("{agent} is working on it."),
        StandingKind::Queued => format!("A run of {agent} is queued."),
        StandingKind::Hold => "It is paused, and waits until someone resumes it.".into(),
        StandingKind::Backlog => {
            format!("It is in the backlog. {agent} starts when it moves to To do.")
        }
        StandingKind::Question => format!("{agent} waits for the answer to a question."),
        StandingKind::Approval => format!("{agent} waits for an approval."),
        StandingKind::Subtasks => format!("{agent} waits for its subtasks."),
        StandingKind::Blockers => format!("{agent} waits for its blockers."),
        StandingKind::AgentPaused => format!("It waits until {agent} is resumed."),
        StandingKind::AgentBudget => format!("It waits because {agent} has reached its budget."),
        StandingKind::CompanyBudget => {
            "It waits because the company has reached its budget.".into()
        }
        StandingKind::AgentChanged => format!("It waits until a change to {agent} is confirmed."),
        StandingKind::Timer => format!("It waits for {agent}'s timer."),
        StandingKind::Elsewhere => {
            format!("{agent} works elsewhere, and picks it up with its key.")
        }
        StandingKind::Message => format!("{agent} waits for the next message."),
        StandingKind::Stalled => "It waits for a person.".into(),
    }
}
