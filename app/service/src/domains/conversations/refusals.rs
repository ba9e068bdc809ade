//! Why an agent would never answer. A paused agent, or one over its budget, is asked all the same: its run waits.

use foldback_model::agents::AgentStatus;
use foldback_model::companies::GetCompany;
use foldback_model::conversations::AgentToAsk;
use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode};
use sqlx::{PgExecutor, PgPool};

use crate::kernel::{Caller, Member, Permission, ReadableIssue};

struct Addressee {
    id: AgentId,
    name: String,
    title: Option<String>,
    status: AgentStatus,
    starts_here: bool,
    wakes_on_demand: bool,
}

impl Addressee {
    fn refusal(&self) -> Option<String> {
        let why = match self.status {
            AgentStatus::Terminated => "it has been terminated",
            AgentStatus::PendingApproval => "its hire has not been approved yet",
            _ if !self.starts_here => {
                "it works elsewhere, and has no engine, command or URL that Foldback could start"
            }
            _ if !self.wakes_on_demand => "it is set to run only on its timer",
            _ => return None,
        };
        Some(format!("{} cannot answer, because {why}", self.name))
    }
}

/// That one agent, or else all that are not terminated.
async fn addressees(
    db: impl PgExecutor<'_>,
    member: &Member,
    only: Option<AgentId>,
) -> ApiResult<Vec<Addressee>> {
    let query = sqlx::query_as!(
        Addressee,
        r#"SELECT a.id AS "id!: AgentId", a.name AS "name!", a.title AS "title?", a.status AS "status!: AgentStatus",
               EXISTS (SELECT FROM wakeable_agents w WHERE w.id = a.id) AS "starts_here!",
               a.runtime_config #> '{heartbeat,wakeOnDemand}' IS DISTINCT FROM 'false' AS "wakes_on_demand!"
           FROM readable_agents($1) a
           WHERE a.id = $2 OR ($2 IS NULL AND a.status <> 'terminated')
           ORDER BY lower(a.name), a.id"#,
        member.reader() as _,
        only as _,
    );
    Ok(query.fetch_all(db).await?)
}

pub async fn list_agents_to_ask(caller: &Caller, input: GetCompany) -> ApiResult<Vec<AgentToAsk>> {
    let member = caller.member(input.company_id, Permission::Board)?;
    let agents = addressees(caller.pool(), &member, None).await?;
    let offered = agents.into_iter().map(|agent| AgentToAsk {
        refusal: agent.refusal(),
        id: agent.id,
        name: agent.name,
        title: agent.title,
    });
    Ok(offered.collect())
}

pub(super) async fn require_can_answer(
    db: impl PgExecutor<'_>,
    member: &Member,
    agent_id: AgentId,
) -> ApiResult<()> {
    let agent = addressees(db, member, Some(agent_id)).await?.pop();
    match agent.ok_or_else(|| ApiError::not_found("Agent"))?.refusal() {
        Some(problem) => Err(ErrorCode::AgentNotActive.because(problem)),
        None => Ok(()),
    }
}

/// Refuses a message that would wake nobody.
pub(super) async fn require_can_go_on(db: &PgPool, task: &ReadableIssue) -> ApiResult<()> {
    task.member().require(Permission::Board)?;
    let Some(agent_id) = task.assignee_agent_id else {
        let problem =
            "This conversation no longer has an agent. Start another, or turn it into a task";
        return Err(ErrorCode::AgentNotActive.because(problem));
    };
    require_can_answer(db, task.member(), agent_id).await?;
    let is_paused = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM held_issues WHERE issue_id = $1 AND mode = 'pause') AS "is_paused!""#,
        task.id as _,
    );
    if is_paused.fetch_one(db).await? {
        let problem = "This conversation is paused. Resume it on its task's page";
        return Err(ErrorCode::IssuePaused.because(problem));
    }
    Ok(())
}
