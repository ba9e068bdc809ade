//! Why a task has stalled, in the words that its page and the inbox share.

use std::collections::HashMap;

use foldback_model::standing::StallCause;
use foldback_model::{ApiResult, IssueId, RunId};
use sqlx::PgExecutor;

use crate::kernel::Member;

pub(crate) struct Stall {
    pub cause: StallCause,
    agent_name: String,
    /// How often the latest run's wake was tried.
    tries: i32,
    /// "you", or a name.
    cancelled_by: Option<String>,
}

/// Takes each task with its cause and its latest run. Leaves out the tasks that the member cannot read.
pub(crate) async fn describe_stalls(
    db: impl PgExecutor<'_>,
    member: &Member,
    stalls: &[(IssueId, StallCause, Option<RunId>)],
) -> ApiResult<HashMap<IssueId, Stall>> {
    let mut described = HashMap::new();
    if stalls.is_empty() {
        return Ok(described);
    }
    let task_ids = Vec::from_iter(stalls.iter().map(|(id, ..)| *id));
    let run_ids = Vec::from_iter(stalls.iter().map(|(.., run_id)| run_id.map(RunId::uuid)));
    let rows = sqlx::query_file!(
        "src/domains/standing/stall_facts.sql",
        member.reader() as _,
        &task_ids as _,
        &run_ids as _,
    )
    .fetch_all(db)
    .await?;

    let mut facts: HashMap<_, _> = rows.into_iter().map(|row| (row.issue_id, row)).collect();
    for (id, cause, _) in stalls {
        let Some(row) = facts.remove(id) else {
            continue;
        };
        let stall = Stall {
            cause: *cause,
            agent_name: row.agent_name,
            tries: row.tries,
            cancelled_by: row.cancelled_by,
        };
        described.insert(*id, stall);
    }
    Ok(described)
}

impl Stall {
    /// Whether waking its agent could help.
    pub fn can_be_tried_again(&self) -> bool {
        use StallCause::{AgentCannotRead, AgentTerminated, CannotStart, IdleBlockers, Review};
        !matches!(
            self.cause,
            AgentCannotRead | AgentTerminated | CannotStart | IdleBlockers | Review
        )
    }

    /// `person` is whom it waits for: "you", a name, or "a person".
    pub fn explanation(&self, person: &str) -> String {
        let agent = &self.agent_name;
        let reason = match self.cause {
            StallCause::Answered => return format!("{agent} answered and waits for {person}."),
            StallCause::Review => {
                return format!("It is ready for review, and waits for {person}.");
            }
            StallCause::Blocked => "It is marked as blocked, but has no unfinished blocker.".into(),
            StallCause::Failed if self.tries > 1 => {
                format!("{agent} gave up after {} tries.", self.tries)
            }
            StallCause::Failed => format!("{agent}'s run failed, and is not tried again."),
            StallCause::Silent => format!("{agent} ran twice and said nothing."),
            StallCause::Unfinished => format!("{agent} stopped without finishing or saying why."),
            StallCause::NotStarted => format!("Nothing has woken {agent} for it."),
            StallCause::Cancelled => match &self.cancelled_by {
                Some(name) => format!("{agent}'s run was cancelled by {name}."),
                None => format!("{agent}'s run was cancelled."),
            },
            StallCause::Stopped => {
                format!("{agent}'s run was stopped, and nothing has woken it since.")
            }
            StallCause::WakeLimit => {
                format!(
                    "Agents woke each other too many times in a row, so {agent} was not started."
                )
            }
            StallCause::AccessLost => {
                format!("{agent}, or the person whom it acted for, could not read the work.")
            }
            StallCause::Revision => {
                format!("An approval was sent back, and {agent} has not revised it.")
            }
            StallCause::IdleSubtasks => {
                "Its unfinished subtasks are unassigned, in the backlog, or waiting for it.".into()
            }
            StallCause::IdleBlockers => "Its blockers are unassigned or in the backlog.".into(),
            StallCause::CannotStart => {
                format!("{agent} cannot be woken, and has no timer or key that reaches this task.")
            }
            StallCause::AgentCannotRead => format!("{agent} cannot read this task."),
            StallCause::AgentTerminated => format!("{agent} was terminated."),
        };
        // An item in your own inbox need not say so.
        match person {
            "you" => reason,
            _ => format!("{reason} It waits for {person}."),
        }
    }
}
