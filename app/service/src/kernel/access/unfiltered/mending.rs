//! Hangs the tasks that a delete detached under their restored sources again. None of it reaches the caller.

use foldback_model::issues::MAX_DEPTH;
use foldback_model::{ApiResult, Event, IssueId};

use super::{Start, cascade};
use crate::kernel::Change;

/// The restored tasks must have their final scopes.
pub(crate) async fn mend_edges_to(change: &mut Change, restored_ids: &[IssueId]) -> ApiResult<()> {
    let mended = sqlx::query_file!(
        "src/kernel/access/unfiltered/mend_edges.sql",
        change.reader() as _,
        restored_ids as _,
        MAX_DEPTH,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    if mended.is_empty() {
        return Ok(());
    }

    let mut events = Vec::new();
    for task in &mended {
        let field = if task.has_parent_again {
            "parentId"
        } else {
            "handoffFromId"
        };
        events.push(Event::IssueUpdated {
            id: task.id,
            fields: vec![field.into()],
        });
    }
    change.emit_each(events);
    let start = Start {
        issues: mended.iter().map(|task| task.id).collect(),
        ..Start::default()
    };
    cascade(change, start).await
}
