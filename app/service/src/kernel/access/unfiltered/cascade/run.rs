//! The steps of a cascade, in order.

use foldback_model::ApiResult;

use super::plan::{Plan, Start, sources_first};
use super::{guards, load, write};
use crate::kernel::{Change, cpu};

/// The change must hold the exclusive lock.
pub(crate) async fn cascade(change: &mut Change, start: Start) -> ApiResult<()> {
    let nodes = load::descendants(change, &start).await?;
    let nodes = cpu::on_tasks(nodes.len(), || sources_first(nodes)).await??;
    let sources = load::private_sources(change, &nodes, start.project).await?;
    let managed = load::managed_at_boundaries(change, &nodes, &sources).await?;

    let cause_id = start.cause();
    let may_leave = start.may_leave;
    let plan = cpu::on_tasks(nodes.len(), move || {
        Plan::new(nodes, sources, &managed, &start)
    })
    .await?;

    if !may_leave {
        guards::require_right_to_leave(change, &plan.left).await?;
    }
    guards::require_right_to_hide(change, &plan.misplaced).await?;
    write::carry_out(change, plan, cause_id).await
}
