//! Carries out a cascade's plan: the tasks' rows, the events, and the reasons that follow.

use foldback_model::{ApiResult, Event, IssueId, ScopeId};

use super::plan::{Plan, Rewrite};
use crate::kernel::reasons::{self, Terms};
use crate::kernel::sponsors::{self, Among};
use crate::kernel::{Change, cpu};

/// `cause_id` is the task or project that the request is about.
pub(super) async fn carry_out(
    change: &mut Change,
    plan: Plan,
    cause_id: Option<ScopeId>,
) -> ApiResult<()> {
    let narrowed: Vec<ScopeId> = plan
        .rewrites
        .iter()
        .filter(|task| task.may_lose_readers())
        .map(|task| task.id.into())
        .collect();
    write_scopes(change, plan.rewrites, cause_id).await?;

    for id in plan.sealed {
        change.emit(Event::IssueSealed { id });
    }
    let made_private = plan
        .turned_private
        .iter()
        .map(|&id| Event::IssueMadePrivate { id });
    change.emit_each(made_private.collect());
    let published = plan
        .published
        .iter()
        .map(|&id| Event::IssuePublished { id });
    change.emit_each(published.collect());

    let changed_visibility = [plan.turned_private, plan.published].concat();
    reasons::sync_roles(change, &changed_visibility).await?;
    reasons::grant_to_assignees(change, &plan.assigned, &Terms::default()).await?;
    sponsors::replace_absent(change, Among::OnScopes(&narrowed)).await
}

async fn write_scopes(
    change: &mut Change,
    rewrites: Vec<Rewrite>,
    cause_id: Option<ScopeId>,
) -> ApiResult<()> {
    let columns = cpu::on_tasks(rewrites.len(), move || Columns::of(rewrites)).await?;
    sqlx::query_file!(
        "src/kernel/access/unfiltered/cascade/write_scopes.sql",
        &columns.ids as _,
        &columns.old_scopes,
        &columns.scopes,
        &columns.project_sealed,
        &columns.parent_sealed,
        &columns.handoff_sealed,
        change.member.user_id(),
        cause_id as _,
        change.company_id() as _,
        &columns.numbers_turned_private,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// The rewrites as the arrays that `write_scopes.sql` takes.
#[derive(Default)]
struct Columns {
    ids: Vec<IssueId>,
    old_scopes: Vec<String>,
    scopes: Vec<String>,
    project_sealed: Vec<bool>,
    parent_sealed: Vec<bool>,
    handoff_sealed: Vec<bool>,
    numbers_turned_private: Vec<i32>,
}

impl Columns {
    fn of(mut rewrites: Vec<Rewrite>) -> Self {
        // Most indexes run by number, and writing them in order saves a third of the time.
        rewrites.sort_unstable_by_key(|task| task.number);
        let mut columns = Self::default();
        for task in rewrites {
            columns.ids.push(task.id);
            columns.old_scopes.push(array_literal(&task.old_scopes));
            columns.scopes.push(array_literal(&task.scopes));
            columns.project_sealed.push(task.edges.project.sealed);
            columns.parent_sealed.push(task.edges.parent.sealed);
            columns.handoff_sealed.push(task.edges.handoff.sealed);
            if task.turns_private() {
                columns.numbers_turned_private.push(task.number);
            }
        }
        columns
    }
}

/// Scopes travel as text, because PostgreSQL has no arrays of arrays that differ in length.
fn array_literal(scopes: &[ScopeId]) -> String {
    let ids: Vec<_> = scopes.iter().map(ScopeId::to_string).collect();
    format!("{{{}}}", ids.join(","))
}
