//! Compares who can read some tasks at two moments of one transaction.
//!
//! A company may have thousands of subjects, so each is referred to by its *position* in one list.

use std::collections::{BTreeSet, HashMap};

use foldback_model::oversight::{AccessChange, Affected};
use foldback_model::{ApiResult, IssueId, ProjectId, ScopeId, Subject};

use crate::kernel::unfiltered::readership::{ScopesByTask, readable_descendants, scopes_of};
use crate::kernel::{Change, cpu};

/// Take it before a change, under the exclusive lock. It covers only the tasks that the caller can read then.
pub(super) struct Readership {
    subjects: Vec<Subject>,
    before: Snapshot,
}

pub(super) struct Difference {
    pub listed: AccessChange,
    /// How many tasks were opened to the whole company.
    pub opened: i64,
    /// How many were hidden from it.
    pub hidden: i64,
}

struct Snapshot {
    scopes: ScopesByTask,
    /// The positions of those who hold a reason on each scope.
    holders: HashMap<ScopeId, Vec<usize>>,
}

impl Readership {
    /// Of these tasks and all below them.
    pub async fn under_tasks(change: &mut Change, issue_ids: &[IssueId]) -> ApiResult<Self> {
        let tasks = readable_descendants(change, issue_ids, None).await?;
        Self::of(change, tasks).await
    }

    pub async fn in_project(change: &mut Change, project_id: ProjectId) -> ApiResult<Self> {
        let tasks = readable_descendants(change, &[], Some(project_id)).await?;
        Self::of(change, tasks).await
    }

    async fn of(change: &mut Change, tasks: ScopesByTask) -> ApiResult<Self> {
        let active = sqlx::query!(
            "SELECT user_id, agent_id FROM active_subjects WHERE company_id = $1 ORDER BY user_id, agent_id",
            change.company_id() as _,
        )
        .fetch_all(&mut *change.tx)
        .await?;
        let subjects: Vec<_> = active
            .iter()
            .filter_map(|row| Subject::either(row.user_id.as_deref(), row.agent_id))
            .collect();
        let before = Snapshot::take(change, tasks, &subjects).await?;
        Ok(Self { subjects, before })
    }

    /// Who has gained and lost how many of the tasks since.
    pub async fn difference(self, change: &mut Change) -> ApiResult<Difference> {
        let issue_ids: Vec<_> = self.before.scopes.keys().copied().collect();
        let tasks = scopes_of(change, &issue_ids).await?;
        let after = Snapshot::take(change, tasks, &self.subjects).await?;
        cpu::on_tasks(issue_ids.len(), move || self.compared_with(&after)).await
    }

    fn compared_with(&self, after: &Snapshot) -> Difference {
        let mut gains = Tally::new(self.subjects.len());
        let mut losses = Tally::new(self.subjects.len());
        for &issue_id in self.before.scopes.keys() {
            match (self.before.readers(issue_id), after.readers(issue_id)) {
                (Readers::Everyone, Readers::Everyone) => {}
                (Readers::Everyone, Readers::Only(has)) => losses.add_all_but(&has),
                (Readers::Only(had), Readers::Everyone) => gains.add_all_but(&had),
                (Readers::Only(had), Readers::Only(has)) => {
                    gains.add(has.difference(&had));
                    losses.add(had.difference(&has));
                }
            }
        }
        Difference {
            listed: AccessChange {
                gains: gains.affected(&self.subjects),
                loses: losses.affected(&self.subjects),
                summary: None,
            },
            opened: gains.everyone,
            hidden: losses.everyone,
        }
    }
}

enum Readers {
    Everyone,
    Only(BTreeSet<usize>),
}

impl Snapshot {
    async fn take(
        change: &mut Change,
        scopes: ScopesByTask,
        subjects: &[Subject],
    ) -> ApiResult<Self> {
        let distinct: BTreeSet<_> = scopes.values().flatten().copied().collect();
        let scope_ids = Vec::from_iter(distinct);
        let reasons = sqlx::query!(
            r#"SELECT scope_id AS "scope_id!: ScopeId", user_id, agent_id FROM live_reasons
               WHERE scope_id = ANY ($1) AND NOT suspended"#,
            &scope_ids as _,
        )
        .fetch_all(&mut *change.tx)
        .await?;

        let positions: HashMap<&Subject, usize> = subjects.iter().zip(0..).collect();
        let mut holders: HashMap<ScopeId, Vec<usize>> = HashMap::new();
        for reason in reasons {
            // A holder who is no longer active has no position.
            if let Some(holder) = Subject::either(reason.user_id.as_deref(), reason.agent_id)
                && let Some(&position) = positions.get(&holder)
            {
                holders.entry(reason.scope_id).or_default().push(position);
            }
        }
        Ok(Self { scopes, holders })
    }

    fn readers(&self, issue_id: IssueId) -> Readers {
        let scopes = match self.scopes.get(&issue_id) {
            Some(scopes) if !scopes.is_empty() => scopes,
            _ => return Readers::Everyone,
        };
        let mut positions = BTreeSet::new();
        for scope in scopes {
            if let Some(holders) = self.holders.get(scope) {
                positions.extend(holders);
            }
        }
        Readers::Only(positions)
    }
}

/// A count of tasks for each subject. What counts for nearly everyone is added once, so that a large company costs
/// no more than a small one.
struct Tally {
    everyone: i64,
    /// By position, on top of `everyone`.
    each: Vec<i64>,
}

impl Tally {
    fn new(subject_count: usize) -> Self {
        Self {
            everyone: 0,
            each: vec![0; subject_count],
        }
    }

    fn add<'a>(&mut self, positions: impl Iterator<Item = &'a usize>) {
        for &position in positions {
            self.each[position] += 1;
        }
    }

    fn add_all_but(&mut self, positions: &BTreeSet<usize>) {
        self.everyone += 1;
        for &position in positions {
            self.each[position] -= 1;
        }
    }

    fn affected(&self, subjects: &[Subject]) -> Vec<Affected> {
        let mut affected = Vec::new();
        for (subject, own_count) in subjects.iter().zip(&self.each) {
            let issue_count = self.everyone + own_count;
            if issue_count > 0 {
                affected.push(Affected {
                    subject_type: subject.subject_type(),
                    subject_id: subject.id(),
                    issue_count,
                });
            }
        }
        affected
    }
}
