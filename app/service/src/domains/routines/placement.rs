//! The work that a routine names, and the privacy that follows from it.

use foldback_model::issues::Visibility;
use foldback_model::{AgentId, ApiResult, ErrorCode, IssueId, IssueRef, ProjectId, RoutineId};
use uuid::Uuid;

use super::record::Record;
use crate::kernel::{Change, restrictions};

/// What one request has pointed a routine at. The caller can read all of it.
#[derive(Default)]
pub(super) struct Named {
    ids: Vec<Uuid>,
    /// The parent and the project among them that are private.
    pub private_places: Vec<Uuid>,
}

impl Named {
    pub async fn parent(&mut self, change: &mut Change, named: &IssueRef) -> ApiResult<IssueId> {
        let parent = change.issue(named).await?;
        self.place(parent.id.uuid(), parent.visibility);
        Ok(parent.id)
    }

    pub async fn project(&mut self, change: &mut Change, id: ProjectId) -> ApiResult<()> {
        let project = change.project(id).await?;
        self.place(id.uuid(), project.visibility);
        Ok(())
    }

    fn place(&mut self, id: Uuid, visibility: Visibility) {
        self.ids.push(id);
        if visibility.is_private() {
            self.private_places.push(id);
        }
    }

    /// One that is waiting for approval is as private as its hire. Any other restricts nothing.
    pub async fn agent(&mut self, change: &mut Change, id: AgentId) -> ApiResult<()> {
        let is_pending = sqlx::query_scalar!(
            r#"SELECT status = 'pending_approval' AS "is_pending!" FROM readable_agents($1)
               WHERE id = $2 AND status <> 'terminated'"#,
            change.member.reader() as _,
            id as _,
        )
        .fetch_optional(&mut *change.tx)
        .await?;
        let Some(is_pending) = is_pending else {
            let problem =
                "assigneeAgentId must name an agent of this company that is not terminated";
            return Err(ErrorCode::NotAMember.because(problem));
        };
        if is_pending {
            self.ids.push(id.uuid());
        }
        Ok(())
    }

    /// For a request that writes text. A run may quote whatever it was served, so a private run's routine is private.
    pub async fn text(&mut self, change: &mut Change) -> ApiResult<()> {
        let private_run = restrictions::private_run(change).await?;
        self.ids.extend(private_run.map(Uuid::from));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Restricts the routine for good, because its text may quote what it names.
    pub async fn restrict(&self, change: &mut Change, id: RoutineId) -> ApiResult<()> {
        let mut served = self.ids.clone();
        served.push(id.uuid());
        restrictions::add(change, id.uuid(), &served).await
    }
}

/// Call it once the routine is saved, with the visibility that the request asked for and the one that it now has.
pub(super) fn require_as_wished(wish: Option<Visibility>, actual: Visibility) -> ApiResult<()> {
    if wish == Some(Visibility::Open) && actual.is_private() {
        return Err(ErrorCode::InheritsPrivacy.because(
            "This routine cannot be open, because it names private work, has named some, or was written by a run \
             that read some",
        ));
    }
    Ok(())
}

/// A routine that the caller's person could not read would fail each time that it acted for them.
pub(super) async fn require_still_readable(change: &mut Change, id: RoutineId) -> ApiResult<()> {
    let is_readable = sqlx::query_scalar!(
        r#"SELECT meets_restrictions(without_agent($1), $2) AS "readable!""#,
        change.member.reader() as _,
        id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if is_readable {
        return Ok(());
    }
    let problem = "After this change you could not read the routine, so only its owner may make it";
    Err(ErrorCode::ManagerRequired.because(problem))
}

/// A private routine shares its text with its agent, so trust starts now. If it started at the first firing, it would
/// cover whatever others had done to the agent meanwhile.
pub(super) async fn start_trust(change: &mut Change, routine: &Record) -> ApiResult<()> {
    if routine.visibility.is_private()
        && let Some(agent_id) = routine.assignee_agent_id
    {
        sqlx::query!(
            "SELECT FROM start_trust($1, $2)",
            agent_id as _,
            routine.changed_by_user_id,
        )
        .execute(&mut *change.tx)
        .await?;
    }
    Ok(())
}
