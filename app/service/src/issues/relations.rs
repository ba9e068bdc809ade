//! Shows a task's blockers and mentions. A far end that the caller cannot read becomes a locked stub, and for
//! a plugin the edge vanishes.

use std::collections::{BTreeMap, HashMap, HashSet};

use foldback_model::{
    ApiResult, Blocker, BlockerEdges, IssueEdge, LockedStub, Mention, MentionSource, Related,
    Relations,
};
use sqlx::{PgExecutor, PgPool};
use uuid::Uuid;

use crate::Caller;
use crate::access::unfiltered::{self, Tie};
use crate::access::{Member, ReadableIssue};

/// How many terminal blockers are named for each blocker, and how many sources for each mention.
const MAX_EXAMPLES: usize = 10;

pub(super) async fn relations(caller: &Caller, issue: &ReadableIssue) -> ApiResult<Relations> {
    let mut ties = unfiltered::ties(caller.pool(), issue).await?;
    let mut chain = if ties
        .iter()
        .any(|tie| tie.outbound && tie.source_id.is_none())
    {
        chain(caller.pool(), issue.member(), &[issue.id]).await?
    } else {
        Chain::new()
    };
    let ids: Vec<_> = ties
        .iter()
        .map(|tie| tie.id)
        .chain(chain.values().flatten().map(|(id, _)| *id))
        .collect();
    let readable = readable_edges(caller.pool(), issue.member(), &ids).await?;
    if issue.member().is_outsider() {
        ties.retain(|tie| readable.contains_key(&tie.id));
        drop_hidden(&mut chain, &readable);
    }
    let related = |id: Uuid, identifier: &str| match readable.get(&id) {
        Some(edge) => Related::Readable(edge.clone()),
        None => Related::Locked(LockedStub {
            id,
            identifier: identifier.into(),
            locked: true,
        }),
    };

    let mut relations = Relations::default();
    for tie in &ties {
        let far_end = related(tie.id, &tie.identifier);
        match (tie.source_id, tie.outbound) {
            (None, true) => {
                let terminal_blockers = terminals(tie.id, &chain, &readable)
                    .into_iter()
                    .map(|(id, name)| related(*id, name))
                    .collect();
                relations.blocked_by.push(Blocker {
                    issue: far_end,
                    terminal_blockers,
                });
            }
            (None, false) => relations.blocks.push(far_end),
            (Some(_), true) => add_mention(&mut relations.related_work.outbound, far_end, tie),
            (Some(_), false) => add_mention(&mut relations.related_work.inbound, far_end, tie),
        }
    }
    let outbound = relations.related_work.outbound.iter();
    relations.referenced_issue_identifiers = outbound
        .map(|mention| mention.issue.identifier().into())
        .collect();
    Ok(relations)
}

/// The edges between these readable tasks and other readable ones, in a fixed number of queries.
pub(crate) async fn readable_blockers(
    db: &PgPool,
    member: &Member,
    issue_ids: &[Uuid],
) -> ApiResult<BTreeMap<Uuid, BlockerEdges>> {
    let mut chain = chain(db, member, issue_ids).await?;
    let waiting = sqlx::query!(
        r#"SELECT blocker_id, issue_id FROM issue_blockers JOIN readable_issues($1, $2, $3) ON id = issue_id
           WHERE blocker_id = ANY ($4) ORDER BY issue_number"#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        issue_ids,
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
    let related = |id: &Uuid| readable.get(id).cloned().map(Related::Readable);
    let blocker = |(id, _): &(Uuid, String)| {
        let terminal_blockers = terminals(*id, &chain, &readable)
            .into_iter()
            .filter_map(|(id, _)| related(id))
            .collect();
        Some(Blocker {
            issue: related(id)?,
            terminal_blockers,
        })
    };
    let edges = |id: &Uuid| BlockerEdges {
        blocked_by: chain
            .get(id)
            .into_iter()
            .flatten()
            .filter_map(blocker)
            .collect(),
        blocks: Vec::new(),
    };
    let mut by_task: BTreeMap<_, _> = issue_ids.iter().map(|id| (*id, edges(id))).collect();
    for row in waiting {
        by_task
            .entry(row.blocker_id)
            .or_default()
            .blocks
            .extend(related(&row.issue_id));
    }
    Ok(by_task)
}

fn drop_hidden(chain: &mut Chain, readable: &HashMap<Uuid, IssueEdge>) {
    chain
        .values_mut()
        .for_each(|blockers| blockers.retain(|(id, _)| readable.contains_key(id)));
}

/// Ties with one far end come one after another.
fn add_mention(mentions: &mut Vec<Mention>, issue: Related, tie: &Tie) {
    let text_is_readable = tie.outbound || matches!(issue, Related::Readable(_));
    if mentions.last().is_none_or(|last| last.issue.id() != tie.id) {
        mentions.push(Mention {
            issue,
            mention_count: None,
            sources: Vec::new(),
        });
    }
    if let (Some(mention), Some(kind), Some(source_record_id), true) = (
        mentions.last_mut(),
        tie.source_kind,
        tie.source_id,
        text_is_readable,
    ) {
        mention.sources.extend(
            (mention.sources.len() < MAX_EXAMPLES).then_some(MentionSource {
                kind,
                source_record_id,
            }),
        );
        *mention.mention_count.get_or_insert(0) += 1;
    }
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
    let (mut found, mut seen, mut pending) = (
        Vec::new(),
        HashSet::new(),
        Vec::from_iter(waits_for(start).rev()),
    );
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
