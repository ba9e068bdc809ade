//! The situations around the bin that random histories must reach.

use crate::rules::{Refusal, Task, World};
use crate::steps::{Actor, Scope, Step};

pub fn situations(
    before: &World,
    after: &World,
    actor: Actor,
    step: Step,
    refusal: Option<Refusal>,
) -> Vec<(&'static str, bool)> {
    let has_returned = |name: &usize| before.bin.entries.contains_key(name);
    let returned = Vec::from_iter(after.tasks.keys().copied().filter(has_returned));
    let any_returned = |test: &dyn Fn(usize, &Task, &Task) -> bool| {
        let mut names = returned.iter();
        names.any(|name| test(*name, &before.bin.entries[name].task, &after.tasks[name]))
    };
    let is_sealed = |task: &Task| task.links().any(|link| link.sealed);
    let still_cut = |name| after.bin.cuts.iter().any(|cut| cut.task == name);
    let stayed_behind = Vec::from_iter(
        before
            .tasks
            .iter()
            .filter_map(|(name, earlier)| Some((earlier.links().count(), after.tasks.get(name)?))),
    );
    let mut stayers = stayed_behind.iter();
    let loses_a_source = stayers.any(|(links, now)| now.links().count() < *links);
    let mut stayers = stayed_behind.iter();
    let regains_a_source = stayers.any(|(links, now)| now.links().count() > *links);
    let binned = (after.bin.entries.len()).saturating_sub(before.bin.entries.len());

    let former_manager_asks = match (step, actor.person()) {
        (Step::Undelete(name) | Step::Purge(name), Some(user)) => {
            let entry = before.bin.entries.get(&name);
            before.is_present(actor) && entry.is_some_and(|entry| entry.managers.contains(&user))
        }
        _ => false,
    };
    let loses_a_binned_reason = after.bin.entries.iter().any(|(name, now)| {
        let earlier = before.bin.entries.get(name);
        earlier.is_some_and(|earlier| now.given.len() < earlier.given.len())
    });
    let inherits = |name| {
        after.scopes(Scope::Task(name)).into_iter().any(|scope| {
        matches!(scope, Scope::Task(other) if other != name && !returned.contains(&other))
    })
    };
    vec![
        ("a subtree is deleted", binned > 1),
        (
            "a delete leaves a task behind",
            binned > 0 && loses_a_source,
        ),
        ("a subtree comes back", returned.len() > 1),
        (
            "an open task comes back private",
            any_returned(&|_, then, now| now.private && !then.private),
        ),
        (
            "a task comes back sealed",
            any_returned(&|_, _, now| is_sealed(now)),
        ),
        (
            "a private task comes back into its tree",
            any_returned(&|name, then, _| then.private && inherits(name)),
        ),
        (
            "a task comes back without its source",
            any_returned(&|name, _, _| still_cut(name)),
        ),
        (
            "a task hangs from a restored one again",
            !returned.is_empty() && regains_a_source,
        ),
        (
            "a former manager is kept from an entry",
            former_manager_asks && refusal == Some(Refusal::Missing),
        ),
        ("a reason ends in the bin", loses_a_binned_reason),
    ]
}
