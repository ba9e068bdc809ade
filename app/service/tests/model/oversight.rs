//! Previews, explanations and histories must say what the model says.

use std::collections::BTreeSet;

use foldback_model::{AccessChange, AccessEventKind, Affected, ApiResult};
use foldback_service::oversight;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use serde_json::json;

use crate::real::{Real, input};
use crate::rules::{AGENTS, Actor, Scope, USERS, Who, World};

fn everyone() -> impl Iterator<Item = Who> {
    (0..USERS).map(Who::User).chain((0..AGENTS).map(Who::Agent))
}

pub fn check_preview(
    real: &Real,
    actor: Actor,
    (scope, preview): (Scope, ApiResult<AccessChange>),
    (before, after): (&World, Result<&World, u16>),
) -> TestCaseResult {
    let seen = Vec::from_iter(
        (0..before.tasks.len())
            .map(Scope::Task)
            .filter(|task| before.reads(actor, *task)),
    );
    let only_in = |one: &World, other: &World| -> BTreeSet<_> {
        let count = |who| {
            seen.iter()
                .filter(|task| one.admits(who, **task) && !other.admits(who, **task))
                .count() as i64
        };
        everyone()
            .map(|who| (real.subject(who).id(), count(who)))
            .filter(|(_, count)| *count > 0)
            .collect()
    };
    let expected = match (before.reads(actor, scope), before.manages(actor, scope)) {
        (false, _) => Err(404),
        (_, false) => Err(403),
        _ => after.map(|after| (only_in(after, before), only_in(before, after))),
    };
    let set = |side: Vec<Affected>| {
        side.into_iter()
            .map(|entry| (entry.subject_id, entry.issue_count))
            .collect()
    };
    prop_assert_eq!(
        preview
            .map(|change| (set(change.gains), set(change.loses)))
            .map_err(|error| error.status()),
        expected,
        "preview"
    );
    Ok(())
}

/// For a private task that the actor manages.
pub async fn check_task(world: &World, real: &Real, actor: Actor, task: usize) -> TestCaseResult {
    let (caller, id, scope) = (real.caller(actor), real.tasks[task], Scope::Task(task));
    let history = oversight::list_access_history(caller, input(json!({ "id": id, "limit": 1000 })))
        .await?
        .items;
    let since_it_was_open = history
        .iter()
        .take_while(|event| event.kind != AccessEventKind::Published);
    for who in everyone() {
        let explanation =
            oversight::explain_access(caller, input(real.invitation(id, who))).await?;
        prop_assert_eq!(
            explanation.can_read,
            world.admits(who, scope),
            "{:?} on task {}",
            who,
            task
        );
        for reason in &explanation.reasons {
            let ends =
                [reason.path.first(), reason.path.last()].map(|step| step.map(|step| step.id));
            prop_assert_eq!(
                ends,
                [
                    reason.reason.issue_id.or(reason.reason.project_id),
                    Some(id)
                ]
            );
        }
        let own = since_it_was_open
            .clone()
            .filter(|event| event.subject_id == Some(real.subject(who).id()));
        let held: i32 = own
            .map(|event| {
                if event.kind == AccessEventKind::Gained {
                    1
                } else {
                    -1
                }
            })
            .sum();
        prop_assert_eq!(
            held,
            explanation.reasons.len() as i32,
            "history of {:?} on task {}: {:?}",
            who,
            task,
            history
        );
    }
    Ok(())
}
