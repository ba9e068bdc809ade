//! What a task hangs from, and the scopes that follow from it.
//!
//! A task has up to three *edges*: to its project, to its parent, and to the task that it was handed off from.
//! The work at the far end of an edge is its *source*.

use foldback_model::issues::PublishBlocker;
use foldback_model::{ApiResult, IssueId, ScopeId};
use sqlx::PgExecutor;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edge {
    pub source: Option<ScopeId>,
    /// A sealed edge keeps the task private while its source is, but does not let the source's readers in.
    pub sealed: bool,
}

impl Edge {
    pub fn to(source: Option<ScopeId>) -> Self {
        Self {
            source,
            sealed: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edges {
    pub project: Edge,
    pub parent: Edge,
    pub handoff: Edge,
}

impl Edges {
    pub fn all(&self) -> [Edge; 3] {
        [self.project, self.parent, self.handoff]
    }

    pub fn all_mut(&mut self) -> [&mut Edge; 3] {
        [&mut self.project, &mut self.parent, &mut self.handoff]
    }

    /// The work that the task hangs from, sealed or not.
    pub fn sources(&self) -> impl Iterator<Item = ScopeId> + use<> {
        self.all().into_iter().filter_map(|edge| edge.source)
    }

    /// The scopes of the private task `id`, given those of its sources in the order of [`Self::all`].
    pub fn scopes(&self, id: IssueId, of_sources: [&[ScopeId]; 3]) -> Vec<ScopeId> {
        let mut scopes = vec![ScopeId::from(id)];
        for (edge, inherited) in self.all().into_iter().zip(of_sources) {
            if !edge.sealed {
                scopes.extend(inherited);
            }
        }
        scopes.sort_unstable();
        scopes.dedup();
        scopes
    }
}

/// The scopes of each edge's source. They are empty where the source is open or absent.
#[derive(Default)]
pub(crate) struct Sources {
    project: Vec<ScopeId>,
    parent: Vec<ScopeId>,
    handoff: Vec<ScopeId>,
    /// Set when the project is a personal one.
    pub personal_owner: Option<String>,
}

impl Sources {
    pub async fn load(db: impl PgExecutor<'_>, edges: &Edges) -> ApiResult<Self> {
        if edges.all().iter().all(|edge| edge.source.is_none()) {
            return Ok(Self::default());
        }
        let sources = sqlx::query_as!(
            Sources,
            r#"SELECT
                   ARRAY(SELECT id FROM projects WHERE id = $1 AND visibility = 'private') AS "project!: Vec<ScopeId>",
                   coalesce((SELECT scopes FROM issues WHERE id = $2), '{}') AS "parent!: Vec<ScopeId>",
                   coalesce((SELECT scopes FROM issues WHERE id = $3), '{}') AS "handoff!: Vec<ScopeId>",
                   (SELECT personal_owner_user_id FROM projects WHERE id = $1) AS personal_owner"#,
            edges.project.source as _,
            edges.parent.source as _,
            edges.handoff.source as _,
        )
        .fetch_one(db)
        .await?;
        Ok(sources)
    }

    pub fn scopes(&self) -> [&[ScopeId]; 3] {
        [&self.project, &self.parent, &self.handoff]
    }

    pub fn any_private(&self) -> bool {
        self.scopes().iter().any(|scopes| !scopes.is_empty())
    }

    pub fn handoff_is_private(&self) -> bool {
        !self.handoff.is_empty()
    }

    /// What keeps a task from being open. A personal project does not, because the task leaves it.
    pub fn publish_blocker(&self) -> Option<PublishBlocker> {
        if !self.project.is_empty() && self.personal_owner.is_none() {
            Some(PublishBlocker::Project)
        } else if !self.parent.is_empty() || self.handoff_is_private() {
            Some(PublishBlocker::Parent)
        } else {
            None
        }
    }
}
