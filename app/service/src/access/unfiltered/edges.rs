//! What a task hangs from, and the scopes that follow from it.

use foldback_model::{ApiResult, PublishBlocker};
use sqlx::PgExecutor;
use uuid::Uuid;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edge {
    pub source: Option<Uuid>,
    /// Passes the restriction down, but no scopes.
    pub sealed: bool,
}

impl Edge {
    pub fn to(source: Option<Uuid>) -> Self {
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

    /// The scopes of the private task `id`, given those of its sources in the order of [`Self::all`].
    pub fn scopes(&self, id: Uuid, of_sources: [&[Uuid]; 3]) -> Vec<Uuid> {
        let passed = self
            .all()
            .into_iter()
            .zip(of_sources)
            .filter(|(edge, _)| !edge.sealed);
        let mut scopes: Vec<_> = passed
            .flat_map(|(_, scopes)| scopes)
            .copied()
            .chain([id])
            .collect();
        scopes.sort_unstable();
        scopes.dedup();
        scopes
    }
}

/// The scopes at the far end of each edge; empty where it is open or absent.
#[derive(Default)]
pub(crate) struct Sources {
    project: Vec<Uuid>,
    parent: Vec<Uuid>,
    handoff: Vec<Uuid>,
    /// Set when the project is a personal one.
    pub personal_owner: Option<String>,
}

impl Sources {
    pub async fn load(db: impl PgExecutor<'_>, edges: &Edges) -> ApiResult<Self> {
        if edges.all().iter().all(|edge| edge.source.is_none()) {
            return Ok(Self::default());
        }
        let query = sqlx::query_as!(
            Sources,
            r#"SELECT ARRAY(SELECT id FROM projects WHERE id = $1 AND visibility = 'private') AS "project!",
                   coalesce((SELECT scopes FROM issues WHERE id = $2), '{}') AS "parent!",
                   coalesce((SELECT scopes FROM issues WHERE id = $3), '{}') AS "handoff!",
                   (SELECT personal_owner_user_id FROM projects WHERE id = $1) AS personal_owner"#,
            edges.project.source,
            edges.parent.source,
            edges.handoff.source,
        );
        Ok(query.fetch_one(db).await?)
    }

    pub fn scopes(&self) -> [&[Uuid]; 3] {
        [&self.project, &self.parent, &self.handoff]
    }

    pub fn any_private(&self) -> bool {
        self.scopes().iter().any(|scopes| !scopes.is_empty())
    }

    pub fn handoff_is_private(&self) -> bool {
        !self.handoff.is_empty()
    }

    /// What keeps a task from being open. A personal project does not: the task leaves it.
    pub fn publish_blocker(&self) -> Option<PublishBlocker> {
        if !self.project.is_empty() && self.personal_owner.is_none() {
            Some(PublishBlocker::Project)
        } else {
            (!self.parent.is_empty() || !self.handoff.is_empty()).then_some(PublishBlocker::Parent)
        }
    }
}
