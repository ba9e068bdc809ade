//! Follows chains of blockers as far as the caller can read them.

use std::collections::{BTreeMap, HashMap, HashSet};

use foldback_model::issues::{Blocker, IssueEdge, Related};
use foldback_model::plugin_host::BlockerEdges;
use foldback_model::{ApiResult, IssueId};
use sqlx::PgPool;

use super::relations::{readable_edges, related};
use crate::kernel::Member;
use crate::kernel::unfiltered::blocker_links::{self, BlockerLink};

/// How many terminal blockers are named for each blocker.
const MAX_TERMINALS: usize = 10;
const MAX_BLOCKS_FOR_PLUGINS: usize = 1_000;

/// The tasks that the caller can read, among those that a reply refers to.
pub(super) type Readable = HashMap<IssueId, IssueEdge>;

/// The blockers of some tasks, and of each readable, unfinished task that those wait for.
#[derive(Default)]
pub(super) struct BlockerGraph {
    by_waiter: HashMap<IssueId, Vec<BlockerLink>>,
}

impl BlockerGraph {
    pub async fn load(db: &PgPool, member: &Member, issue_ids: &[IssueId]) -> ApiResult<Self> {
        let mut graph = Self::default();
        for link in blocker_links::behind(db, member.reader(), issue_ids).await? {
            graph.by_waiter.entry(link.issue_id).or_default().push(link);
        }
        Ok(graph)
    }

    pub fn blocker_ids(&self) -> impl Iterator<Item = IssueId> {
        self.by_waiter
            .values()
            .flatten()
            .map(|link| link.blocker_id)
    }

    /// For a plugin, which is shown no locked stubs.
    pub fn drop_hidden(&mut self, readable: &Readable) {
        for links in self.by_waiter.values_mut() {
            links.retain(|link| readable.contains_key(&link.blocker_id));
        }
    }

    /// A blocker, with the tasks at which its own chains end.
    pub fn blocker(&self, issue: Related, readable: &Readable) -> Blocker {
        let terminal_blockers = self.terminals(issue.id(), readable);
        Blocker {
            issue,
            terminal_blockers,
        }
    }

    fn links_from(&self, issue_id: IssueId) -> &[BlockerLink] {
        self.by_waiter.get(&issue_id).map_or(&[], Vec::as_slice)
    }

    fn unfinished_links_from(&self, issue_id: IssueId, readable: &Readable) -> Vec<&BlockerLink> {
        let links = self.links_from(issue_id).iter();
        links
            .filter(|link| !is_finished(link.blocker_id, readable))
            .collect()
    }

    /// Depth first, in the order of the tasks' numbers.
    fn terminals(&self, start: IssueId, readable: &Readable) -> Vec<Related> {
        // A finished task has links in the graph if it is one of those that the graph was loaded for.
        if is_finished(start, readable) {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = self.unfinished_links_from(start, readable);
        pending.reverse();
        while found.len() < MAX_TERMINALS
            && let Some(link) = pending.pop()
        {
            if !seen.insert(link.blocker_id) {
                continue;
            }
            let next = self.unfinished_links_from(link.blocker_id, readable);
            if next.is_empty() {
                found.push(related(link.blocker_id, &link.blocker_identifier, readable));
            }
            pending.extend(next.into_iter().rev());
        }
        found
    }
}

/// A locked task counts as unfinished, because the caller may not know its status.
fn is_finished(issue_id: IssueId, readable: &Readable) -> bool {
    readable
        .get(&issue_id)
        .is_some_and(|task| task.status.is_closed())
}

/// The edges between these readable tasks and other readable ones, in a fixed number of queries.
pub(crate) async fn readable_blockers(
    db: &PgPool,
    member: &Member,
    issue_ids: &[IssueId],
) -> ApiResult<BTreeMap<IssueId, BlockerEdges>> {
    let mut graph = BlockerGraph::load(db, member, issue_ids).await?;
    let waiters = readable_waiters(db, member, issue_ids).await?;
    let mut ids = Vec::from_iter(graph.blocker_ids());
    ids.extend(waiters.iter().map(|waiter| waiter.issue_id));
    let readable = readable_edges(db, member, &ids).await?;
    graph.drop_hidden(&readable);

    let mut by_task = BTreeMap::new();
    for &issue_id in issue_ids {
        let mut edges = BlockerEdges::default();
        for link in graph.links_from(issue_id) {
            let issue = related(link.blocker_id, &link.blocker_identifier, &readable);
            edges.blocked_by.push(graph.blocker(issue, &readable));
        }
        by_task.insert(issue_id, edges);
    }
    for waiter in waiters {
        let edges = by_task.entry(waiter.blocker_id).or_default();
        if edges.blocks.len() == MAX_BLOCKS_FOR_PLUGINS {
            edges.blocks_truncated = true;
        } else if let Some(task) = readable.get(&waiter.issue_id) {
            edges.blocks.push(Related::Readable(task.clone()));
        }
    }
    Ok(by_task)
}

struct Waiter {
    issue_id: IssueId,
    blocker_id: IssueId,
}

/// The readable tasks that wait for each blocker. It fetches one more than is shown, to learn whether the list is cut.
async fn readable_waiters(
    db: &PgPool,
    member: &Member,
    blocker_ids: &[IssueId],
) -> ApiResult<Vec<Waiter>> {
    let waiters = sqlx::query_as!(
        Waiter,
        r#"SELECT waiting.issue_id, blocker AS "blocker_id!: IssueId" FROM unnest($2::uuid[]) blocker, LATERAL (
               SELECT issue_id, waiter_number FROM issue_blockers JOIN readable_issues($1) ON id = issue_id
               WHERE blocker_id = blocker ORDER BY waiter_number LIMIT $3
           ) waiting ORDER BY waiter_number"#,
        member.reader() as _,
        blocker_ids as _,
        MAX_BLOCKS_FOR_PLUGINS as i64 + 1,
    );
    Ok(waiters.fetch_all(db).await?)
}
