//! Works out what a cascade would change. It does no I/O.

use std::collections::{BTreeSet, HashMap, HashSet};

use foldback_model::{ApiError, ApiResult, IssueId, ProjectId, ScopeId};

use crate::kernel::unfiltered::Edges;

/// Where a cascade begins. The edges are already written.
#[derive(Default)]
pub(crate) struct Start {
    /// Tasks whose edges changed.
    pub issues: Vec<IssueId>,
    /// One of them, and whether it is to be private even if nothing above it is.
    pub wish: Option<(IssueId, bool)>,
    /// A project whose visibility has just been written.
    pub project: Option<ProjectId>,
    /// Tasks below that are to be open again, unless something above them is still private.
    pub restored: Vec<IssueId>,
    /// Open tasks that are to be private, even if nothing above them is.
    pub hidden: Vec<IssueId>,
    /// Work that tasks may leave, even if they were created in it.
    pub released: Vec<ScopeId>,
    /// Whether tasks may leave work that they were created in and that the caller does not manage.
    pub may_leave: bool,
}

impl Start {
    /// The task or project that the request is about.
    pub(super) fn cause(&self) -> Option<ScopeId> {
        match self.wish {
            Some((issue_id, _)) => Some(issue_id.into()),
            None => self.project.map(ScopeId::from),
        }
    }
}

/// A task that the cascade reaches, as it stands before.
pub(super) struct Node {
    pub id: IssueId,
    pub number: i32,
    pub edges: Edges,
    pub scopes: Vec<ScopeId>,
    /// The private work that it was created in, and is still in.
    pub born_in: Vec<ScopeId>,
    /// Its project or parent, if someone who does not manage the task moved it there.
    pub misplaced_in: Vec<ScopeId>,
    pub has_assignee: bool,
}

impl Node {
    pub fn was_private(&self) -> bool {
        !self.scopes.is_empty()
    }
}

/// A private task or project, as the tasks under it see it.
pub(super) struct Source {
    pub scopes: Vec<ScopeId>,
    pub turned_private: bool,
}

/// Open work has no entry.
pub(super) type PrivateSources = HashMap<ScopeId, Source>;

/// A task's new seals and scopes.
pub(super) struct Rewrite {
    pub id: IssueId,
    pub number: i32,
    pub edges: Edges,
    pub old_scopes: Vec<ScopeId>,
    pub scopes: Vec<ScopeId>,
}

impl Rewrite {
    pub fn turns_private(&self) -> bool {
        self.old_scopes.is_empty() && !self.scopes.is_empty()
    }

    pub fn may_lose_readers(&self) -> bool {
        let was_open = self.old_scopes.is_empty();
        let loses_a_scope = self
            .old_scopes
            .iter()
            .any(|scope| !self.scopes.contains(scope));
        was_open || loses_a_scope
    }
}

/// All that a cascade would change.
#[derive(Default)]
pub(super) struct Plan {
    pub rewrites: Vec<Rewrite>,
    pub turned_private: Vec<IssueId>,
    pub published: Vec<IssueId>,
    pub sealed: Vec<IssueId>,
    /// Those of `turned_private` that have an assignee.
    pub assigned: Vec<IssueId>,
    /// Those of `turned_private` that a non-manager moved to where they are hidden.
    pub misplaced: Vec<IssueId>,
    /// Private work that a task was created in, and leaves.
    pub left: BTreeSet<ScopeId>,
}

impl Plan {
    /// `nodes` are in the order of [`sources_first`]. `managed` are the private tasks that get no seal, because the
    /// caller manages them.
    pub fn new(
        nodes: Vec<Node>,
        mut sources: PrivateSources,
        managed: &HashSet<ScopeId>,
        start: &Start,
    ) -> Self {
        let restored: HashSet<_> = start.restored.iter().collect();
        let hidden: HashSet<_> = start.hidden.iter().collect();
        let mut plan = Self::default();
        for node in nodes {
            let scope_id = ScopeId::from(node.id);
            let wishes_private = match start.wish {
                Some((id, private)) if id == node.id => private,
                _ if hidden.contains(&node.id) => true,
                _ => node.was_private() && !restored.contains(&node.id),
            };
            let edges = new_edges(&node, managed.contains(&scope_id), &sources);
            let scopes = new_scopes(node.id, &edges, wishes_private, &sources);

            // The tasks below come later, and must see this one as it will be.
            if scopes.is_empty() {
                sources.remove(&scope_id);
            } else {
                let source = Source {
                    scopes: scopes.clone(),
                    turned_private: !node.was_private(),
                };
                sources.insert(scope_id, source);
            }
            plan.record(node, edges, scopes);
        }

        // The caller has already been found to manage these.
        if let Some(cause_id) = start.cause() {
            plan.left.remove(&cause_id);
        }
        for &id in &start.restored {
            plan.left.remove(&ScopeId::from(id));
        }
        for id in &start.released {
            plan.left.remove(id);
        }
        plan
    }

    /// Notes how a task's new edges and scopes differ from what it has.
    fn record(&mut self, node: Node, edges: Edges, scopes: Vec<ScopeId>) {
        let is_private = !scopes.is_empty();
        if is_private && !node.was_private() {
            self.turned_private.push(node.id);
            if node.has_assignee {
                self.assigned.push(node.id);
            }
            if node.misplaced_in.iter().any(|id| scopes.contains(id)) {
                self.misplaced.push(node.id);
            }
        }
        if node.was_private() && !is_private {
            self.published.push(node.id);
        }
        if gains_a_seal(&node.edges, &edges) {
            self.sealed.push(node.id);
        }
        for birthplace in &node.born_in {
            if !scopes.contains(birthplace) {
                self.left.insert(*birthplace);
            }
        }
        if edges != node.edges || scopes != node.scopes {
            self.rewrites.push(Rewrite {
                id: node.id,
                number: node.number,
                edges,
                old_scopes: node.scopes,
                scopes,
            });
        }
    }
}

/// A task's edges with their new seals. A seal lasts only as long as its source is private.
fn new_edges(node: &Node, is_managed: bool, sources: &PrivateSources) -> Edges {
    // Without a seal, whoever made an open parent private would come to read the secrets beneath it.
    let is_others_secret = node.was_private() && !is_managed;
    let mut edges = node.edges;
    for edge in edges.all_mut() {
        edge.sealed = match edge.source.and_then(|id| sources.get(&id)) {
            Some(source) => edge.sealed || (source.turned_private && is_others_secret),
            None => false,
        };
    }
    edges
}

/// A task is private if it wishes to be, or if any of its sources is.
fn new_scopes(
    id: IssueId,
    edges: &Edges,
    wishes_private: bool,
    sources: &PrivateSources,
) -> Vec<ScopeId> {
    let above = edges.all().map(|edge| sources.get(&edge.source?));
    let is_under_private_work = above.iter().any(Option::is_some);
    if !wishes_private && !is_under_private_work {
        return Vec::new();
    }
    let inherited = above.map(|source| match source {
        Some(source) => source.scopes.as_slice(),
        None => &[],
    });
    edges.scopes(id, inherited)
}

fn gains_a_seal(before: &Edges, after: &Edges) -> bool {
    let mut pairs = before.all().into_iter().zip(after.all());
    pairs.any(|(old, new)| new.sealed && !old.sealed)
}

/// Orders the tasks so that each follows its sources.
pub(super) fn sources_first(nodes: Vec<Node>) -> ApiResult<Vec<Node>> {
    let mut waiting: HashMap<ScopeId, Node> = HashMap::with_capacity(nodes.len());
    let mut below: HashMap<ScopeId, Vec<ScopeId>> = HashMap::new();
    for node in nodes {
        for source in node.edges.sources() {
            below.entry(source).or_default().push(node.id.into());
        }
        waiting.insert(node.id.into(), node);
    }

    let mut ordered = Vec::with_capacity(waiting.len());
    let mut candidates: Vec<_> = waiting.keys().copied().collect();
    while let Some(id) = candidates.pop() {
        let Some(node) = waiting.get(&id) else {
            continue;
        };
        let waits_for_a_source = node
            .edges
            .sources()
            .any(|source| waiting.contains_key(&source));
        if !waits_for_a_source {
            ordered.extend(waiting.remove(&id));
            candidates.extend(below.remove(&id).unwrap_or_default());
        }
    }
    if !waiting.is_empty() {
        return Err(ApiError::internal("the task tree holds a cycle"));
    }
    Ok(ordered)
}
