//! Decides which blockers can come back. While a task was in the bin, its blocker may have come to wait for the task
//! that it blocked.

use std::collections::{HashMap, HashSet};

use foldback_model::IssueId;

pub(super) struct Wait {
    pub waiter_id: IssueId,
    pub blocker_id: IssueId,
}

type Blockers = HashMap<IssueId, Vec<IssueId>>;

/// The positions of those of `wanted` that can be added in turn without closing a cycle. `present` holds none.
pub(super) fn safe_to_add(present: &[Wait], wanted: &[Wait]) -> Vec<usize> {
    let suspects = leading_to_a_cycle(present.iter().chain(wanted));
    let mut blockers = Blockers::new();
    for wait in present {
        add(&mut blockers, wait);
    }
    let mut safe = Vec::new();
    for (position, wait) in wanted.iter().enumerate() {
        let closes_cycle = suspects.contains(&wait.blocker_id)
            && waits_for(&blockers, wait.blocker_id, wait.waiter_id);
        if !closes_cycle {
            add(&mut blockers, wait);
            safe.push(position);
        }
    }
    safe
}

fn add(blockers: &mut Blockers, wait: &Wait) {
    let list = blockers.entry(wait.waiter_id).or_default();
    list.push(wait.blocker_id);
}

/// The tasks that are left once those that wait for nothing are taken away, over and over. As a rule there are none,
/// which spares a search for each blocker.
fn leading_to_a_cycle<'a>(waits: impl Iterator<Item = &'a Wait>) -> HashSet<IssueId> {
    let mut blocker_counts: HashMap<IssueId, usize> = HashMap::new();
    let mut waiters: HashMap<IssueId, Vec<IssueId>> = HashMap::new();
    for wait in waits {
        *blocker_counts.entry(wait.waiter_id).or_default() += 1;
        let list = waiters.entry(wait.blocker_id).or_default();
        list.push(wait.waiter_id);
    }
    let mut free = Vec::from_iter(waiters.keys().copied());
    free.retain(|id| !blocker_counts.contains_key(id));
    while let Some(id) = free.pop() {
        for waiter_id in waiters.remove(&id).unwrap_or_default() {
            let count = blocker_counts.entry(waiter_id).or_default();
            *count -= 1;
            if *count == 0 {
                free.push(waiter_id);
            }
        }
    }
    blocker_counts.retain(|_, count| *count > 0);
    blocker_counts.into_keys().collect()
}

fn waits_for(blockers: &Blockers, waiter_id: IssueId, blocker_id: IssueId) -> bool {
    let mut seen = HashSet::from([waiter_id]);
    let mut next = vec![waiter_id];
    while let Some(id) = next.pop() {
        for &blocker in blockers.get(&id).into_iter().flatten() {
            if seen.insert(blocker) {
                next.push(blocker);
            }
        }
    }
    seen.contains(&blocker_id)
}
