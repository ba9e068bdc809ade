//! Shows a task's blockers and mentions. A far end that the caller cannot read becomes a locked stub, and for
//! a plugin the edge vanishes.

use std::collections::{BTreeMap, HashMap, HashSet};

use foldback_model::{
    ApiResult, Blocker, BlockerEdges, IssueEdge, Limit, ListRelated, LockedStub, MAX_RELATED,
    Mention, MentionSource, Related, RelationKind, Relations,
};
use sqlx::{PgExecutor, PgPool};
use uuid::Uuid;

use crate::access::unfiltered::{self, Tie};
use crate::access::{Member, ReadableIssue};
use crate::paging::Window;
use crate::{Caller, Page};

/// How many terminal blockers are named for each blocker, and how many sources for each mention.
const MAX_EXAMPLES: usize = 10;
const MAX_BLOCKS_FOR_PLUGINS: usize = 1_000;

pub(super) async fn relations(caller: &Caller, issue: &ReadableIssue) -> ApiResult<Relations> {
    let db = caller.pool();
    let window = Window::new(Some(Limit::clamped(MAX_RELATED)), None, &None, 0)?;
    let mut ties = unfiltered::ties(db, issue, None, &window, MAX_EXAMPLES as i64).await?;
    let mut chain = if ties.iter().any(|tie| tie.kind == RelationKind::BlockedBy) {
        chain(db, issue.member(), &[issue.id]).await?
    } else {
        Chain::new()
    };
    let ids: Vec<_> = ties
        .iter()
        .map(|tie| tie.id)
        .chain(chain.values().flatten().map(|(id, _)| *id))
        .collect();
    let readable = readable_edges(db, issue.member(), &ids).await?;
    if issue.member().is_outsider() {
        ties.retain(|tie| readable.contains_key(&tie.id));
        drop_hidden(&mut chain, &readable);
    }

    let mut relations = Relations::default();
    for of_one_kind in ties.chunk_by(|a, b| a.kind == b.kind) {
        let kind = of_one_kind[0].kind;
        let mut far_ends =
            Vec::from_iter(by_far_end(of_one_kind).map(|ties| mention(ties, &readable)));
        if kind != RelationKind::BlockedBy && far_ends.len() > MAX_RELATED as usize {
            far_ends.truncate(MAX_RELATED as usize);
            relations.truncated_relations.push(kind);
        }
        match kind {
            RelationKind::BlockedBy => {
                let blockers = far_ends
                    .into_iter()
                    .map(|far_end| blocker(far_end.issue, &chain, &readable));
                relations.blocked_by = blockers.collect();
            }
            RelationKind::Blocks => {
                relations.blocks = far_ends.into_iter().map(|far_end| far_end.issue).collect();
            }
            RelationKind::Outbound => relations.related_work.outbound = far_ends,
            RelationKind::Inbound => relations.related_work.inbound = far_ends,
        }
    }
    let outbound = relations.related_work.outbound.iter();
    relations.referenced_issue_identifiers = outbound
        .map(|mention| mention.issue.identifier().into())
        .collect();
    Ok(relations)
}

pub async fn list_related_issues(caller: &Caller, input: ListRelated) -> ApiResult<Page<Mention>> {
    let db = caller.pool();
    let issue = caller.issue(&input.id).await?;
    let window = Window::new(input.limit, input.offset, &input.cursor, 0)?;
    let ties = unfiltered::ties(db, &issue, Some(input.kind), &window, MAX_EXAMPLES as i64).await?;
    let page = window.page(by_far_end(&ties).collect(), |ties| ties[0].issue_number);
    let ids = Vec::from_iter(page.items.iter().map(|ties| ties[0].id));
    let readable = readable_edges(db, issue.member(), &ids).await?;
    Ok(page.map(|ties| mention(ties, &readable)))
}

fn by_far_end(ties: &[Tie]) -> impl Iterator<Item = &[Tie]> {
    ties.chunk_by(|a, b| a.id == b.id)
}

fn related(id: Uuid, identifier: &str, readable: &HashMap<Uuid, IssueEdge>) -> Related {
    match readable.get(&id) {
        Some(edge) => Related::Readable(edge.clone()),
        None => Related::Locked(LockedStub {
            id,
            identifier: identifier.into(),
            locked: true,
        }),
    }
}

/// From the ties that have one far end.
fn mention(ties: &[Tie], readable: &HashMap<Uuid, IssueEdge>) -> Mention {
    let first = &ties[0];
    let mut mention = Mention {
        issue: related(first.id, &first.identifier, readable),
        mention_count: None,
        sources: Vec::new(),
    };
    let text_is_readable = match first.kind {
        RelationKind::Outbound => true,
        RelationKind::Inbound => readable.contains_key(&first.id),
        RelationKind::BlockedBy | RelationKind::Blocks => false,
    };
    if text_is_readable {
        let source = |tie: &Tie| {
            Some(MentionSource {
                kind: tie.source_kind?,
                source_record_id: tie.source_id?,
            })
        };
        mention.mention_count = Some(first.source_count as usize);
        mention.sources = ties.iter().filter_map(source).collect();
    }
    mention
}

fn blocker(issue: Related, chain: &Chain, readable: &HashMap<Uuid, IssueEdge>) -> Blocker {
    let terminal_blockers = terminals(issue.id(), chain, readable)
        .into_iter()
        .map(|(id, identifier)| related(*id, identifier, readable))
        .collect();
    Blocker {
        issue,
        terminal_blockers,
    }
}

/// The edges between these readable tasks and other readable ones, in a fixed number of queries.
pub(crate) async fn readable_blockers(
    db: &PgPool,
    member: &Member,
    issue_ids: &[Uuid],
) -> ApiResult<BTreeMap<Uuid, BlockerEdges>> {
    let mut chain = chain(db, member, issue_ids).await?;
    let waiting = sqlx::query!(
        r#"SELECT blocker AS "blocker_id!", waiting.issue_id FROM unnest($4::uuid[]) blocker, LATERAL (
               SELECT issue_id, waiter_number FROM issue_blockers JOIN readable_issues($1, $2, $3) ON id = issue_id
               WHERE blocker_id = blocker ORDER BY waiter_number LIMIT $5
           ) waiting ORDER BY waiter_number"#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        issue_ids,
        MAX_BLOCKS_FOR_PLUGINS as i64 + 1,
    )
    .fetch_all(db)
    .await?;
    let ids: Vec<_> = chain
        .values()
        .flatten()
        .map(|(id, _)| *id)
        .chain(waiting.iter().map(|row| row.issue_id))
        .collect();
    let readable = readable_edges(db, member, &ids).await?;
    drop_hidden(&mut chain, &readable);
    let with_terminals = |(id, _): &(Uuid, String)| {
        let issue = Related::Readable(readable.get(id)?.clone());
        Some(blocker(issue, &chain, &readable))
    };
    let edges = |id: &Uuid| BlockerEdges {
        blocked_by: chain
            .get(id)
            .into_iter()
            .flatten()
            .filter_map(with_terminals)
            .collect(),
        ..BlockerEdges::default()
    };
    let mut by_task: BTreeMap<_, _> = issue_ids.iter().map(|id| (*id, edges(id))).collect();
    for row in waiting {
        let edges = by_task.entry(row.blocker_id).or_default();
        if edges.blocks.len() == MAX_BLOCKS_FOR_PLUGINS {
            edges.blocks_truncated = true;
        } else if let Some(task) = readable.get(&row.issue_id) {
            edges.blocks.push(Related::Readable(task.clone()));
        }
    }
    Ok(by_task)
}

fn drop_hidden(chain: &mut Chain, readable: &HashMap<Uuid, IssueEdge>) {
    chain
        .values_mut()
        .for_each(|blockers| blockers.retain(|(id, _)| readable.contains_key(id)));
}

/// For each readable, unfinished task that the task waits for, the id and identifier of its own blockers.
type Chain = HashMap<Uuid, Vec<(Uuid, String)>>;

async fn chain(db: &PgPool, member: &Member, issue_ids: &[Uuid]) -> ApiResult<Chain> {
    let links = sqlx::query!(
        r#"WITH RECURSIVE link AS (
               SELECT issue_id, blocker_id FROM issue_blockers WHERE issue_id = ANY ($4)
               UNION
               SELECT next.issue_id, next.blocker_id FROM link JOIN issue_blockers next ON next.issue_id = link.blocker_id
               WHERE EXISTS (
                   SELECT FROM readable_issues($1, $2, $3) WHERE id = link.blocker_id AND status NOT IN ('done', 'cancelled')
               )
           )
           SELECT issue_id AS "issue_id!", id, identifier FROM link JOIN issues ON id = blocker_id ORDER BY issue_number"#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        issue_ids,
    );
    let mut chain = Chain::new();
    for link in links.fetch_all(db).await? {
        chain
            .entry(link.issue_id)
            .or_default()
            .push((link.id, link.identifier));
    }
    Ok(chain)
}

/// A locked task counts as unfinished, because its status is not the caller's to know.
fn terminals<'a>(
    start: Uuid,
    chain: &'a Chain,
    readable: &HashMap<Uuid, IssueEdge>,
) -> Vec<&'a (Uuid, String)> {
    // A finished task may be in the chain as the start of another.
    if readable
        .get(&start)
        .is_some_and(|edge| edge.status.is_closed())
    {
        return Vec::new();
    }
    let waits_for = |id: Uuid| {
        let blockers = chain.get(&id).into_iter().flatten();
        blockers.filter(|(id, _)| readable.get(id).is_none_or(|edge| !edge.status.is_closed()))
    };
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = Vec::from_iter(waits_for(start).rev());
    while let Some(task) = pending.pop().filter(|_| found.len() < MAX_EXAMPLES) {
        if seen.insert(task.0) {
            found.extend(waits_for(task.0).next().is_none().then_some(task));
            pending.extend(waits_for(task.0).rev());
        }
    }
    found
}

pub(crate) async fn readable_edges(
    db: impl PgExecutor<'_>,
    member: &Member,
    ids: &[Uuid],
) -> ApiResult<HashMap<Uuid, IssueEdge>> {
    let query = sqlx::query_as(concat!(
        "SELECT ",
        edge_columns!(),
        " FROM readable_issues($1, $2, $3) i WHERE id = ANY ($4)"
    ));
    let query = query
        .bind(member.company_id())
        .bind(member.user_id())
        .bind(member.agent_id())
        .bind(ids);
    Ok(query
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|edge: IssueEdge| (edge.id, edge))
        .collect())
}
