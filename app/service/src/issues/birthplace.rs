//! Where a new task hangs in the privacy tree, and whose it is.

use foldback_model::{ApiResult, CreateIssue, MAX_DEPTH, Patch, PublishBlocker, Visibility};
use uuid::Uuid;

use super::placement::cannot_be_open;
use crate::Caller;
use crate::access::unfiltered::{self, Edge, Edges, Sources};
use crate::access::{Change, ReadableIssue, needs};
use crate::projects::personal_project;

/// The place that a new task asks for, all of it readable by the caller.
pub(super) struct Birthplace {
    pub parent: Option<ReadableIssue>,
    handoff: Option<ReadableIssue>,
    project: Edge,
    /// Whether the project is the parent's, rather than named in the request.
    project_by_default: bool,
}

/// What a new task gets from its place.
pub(super) struct Birth {
    pub edges: Edges,
    pub scopes: Vec<Uuid>,
    pub born_in: Vec<Uuid>,
    pub responsible_user_id: String,
}

impl Birthplace {
    pub async fn resolve(
        change: &mut Change,
        caller: &Caller,
        input: &CreateIssue,
    ) -> ApiResult<Self> {
        let parent = match &input.parent_id {
            Some(reference) => Some(change.issue(reference).await?),
            None => None,
        };
        let parents_project = parent
            .as_ref()
            .map(|parent| parent.edges().project)
            .unwrap_or_default();
        let project = match input.project_id {
            Patch::Keep => parents_project,
            Patch::Clear => Edge::default(),
            Patch::Set(id) => {
                let source = Some(change.project(id).await?.id);
                if source == parents_project.source {
                    parents_project
                } else {
                    Edge::to(source)
                }
            }
        };
        let handoff = match caller.current_issue() {
            Some(id) => Some(change.issue(&id.into()).await?),
            None => None,
        };
        Ok(Self {
            parent,
            handoff,
            project,
            project_by_default: input.project_id.is_keep(),
        })
    }

    /// The parent first.
    fn private_tasks_above(&self) -> impl Iterator<Item = &ReadableIssue> {
        let above = self.parent.iter().chain(&self.handoff);
        above.filter(|task| task.visibility.is_private())
    }

    /// Whose an agent's task is under private work, so that waking an agent earns nothing.
    fn source_owner(&self, edges: &Edges) -> Option<&str> {
        let above = [(&self.parent, edges.parent), (&self.handoff, edges.handoff)];
        above.into_iter().find_map(|(task, edge)| match task {
            Some(task) if task.visibility.is_private() && !edge.sealed => {
                task.responsible_user_id.as_deref()
            }
            _ => None,
        })
    }

    pub fn is_owned_above_by(&self, user_id: &str) -> bool {
        self.private_tasks_above()
            .any(|task| task.responsible_user_id.as_deref() == Some(user_id))
    }

    /// `named_owner` is whom the request makes responsible, or else the caller's user.
    pub async fn settle(
        &self,
        change: &mut Change,
        id: Uuid,
        wish: Option<Visibility>,
        named_owner: &str,
    ) -> ApiResult<Birth> {
        if let Some(parent) = &self.parent {
            unfiltered::require_depth(change, parent, 1).await?;
        }
        let mut edges = Edges {
            project: self.project,
            parent: Edge::to(self.parent.as_ref().map(|task| task.id)),
            handoff: Edge::to(self.handoff.as_ref().map(|task| task.id)),
        };
        let mut sources = Sources::load(&mut *change.tx, &edges).await?;
        if self.project_by_default && sources.personal_owner.is_some() {
            edges.project = Edge::default();
            sources = Sources::load(&mut *change.tx, &edges).await?;
        }
        if wish == Some(Visibility::Open) && sources.any_private() {
            let blocker = sources.publish_blocker();
            return Err(cannot_be_open(blocker.unwrap_or(PublishBlocker::Project)));
        }
        let private_run = needs::private_run(change).await?;
        let private = match wish {
            Some(visibility) => visibility.is_private(),
            None => sources.any_private() || private_run.is_some(),
        };
        if !private {
            return Ok(Birth {
                edges,
                scopes: Vec::new(),
                born_in: Vec::new(),
                responsible_user_id: named_owner.into(),
            });
        }

        if !sources.any_private() && edges.project.source.is_none() {
            edges.project = Edge::to(Some(personal_project(change, named_owner).await?));
            sources = Sources::load(&mut *change.tx, &edges).await?;
        }
        let too_many = edges.scopes(id, sources.scopes()).len() > MAX_DEPTH as usize;
        if too_many
            && sources.handoff_is_private()
            && let Some(handoff) = edges.handoff.source
        {
            edges.handoff = Edge::to(Some(
                unfiltered::first_private_of_chain(change, handoff).await?,
            ));
            sources = Sources::load(&mut *change.tx, &edges).await?;
        }
        if let Some(run_id) = private_run {
            seal_off_other_readers(change, &mut edges, &sources, run_id).await?;
        }

        let scopes = edges.scopes(id, sources.scopes());
        let source_owner = self
            .source_owner(&edges)
            .filter(|_| change.member.agent().is_some());
        Ok(Birth {
            responsible_user_id: source_owner.unwrap_or(named_owner).into(),
            born_in: self.born_in(&edges, &scopes),
            edges,
            scopes,
        })
    }

    /// Its sources, and the work that they were created in. Work that a source merely moved into does not bind it.
    fn born_in(&self, edges: &Edges, scopes: &[Uuid]) -> Vec<Uuid> {
        let sources = edges.all().map(|edge| edge.source);
        let binds = |scope: &Uuid| {
            sources.contains(&Some(*scope))
                || self
                    .private_tasks_above()
                    .any(|task| task.born_in().contains(scope))
        };
        scopes.iter().copied().filter(binds).collect()
    }
}

/// The task may quote all that the run was served, so it inherits no reader who cannot read the run.
async fn seal_off_other_readers(
    change: &mut Change,
    edges: &mut Edges,
    sources: &Sources,
    run_id: Uuid,
) -> ApiResult<()> {
    for (edge, scopes) in edges.all_mut().into_iter().zip(sources.scopes()) {
        if !scopes.is_empty() && !needs::all_can_read_run(change, scopes, run_id).await? {
            edge.sealed = true;
        }
    }
    Ok(())
}
