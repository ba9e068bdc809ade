//! Keeps a feed current with no request, because the socket sends each new row whole.

use std::sync::Arc;

use foldback_model::overview::Activity;
use leptos::prelude::*;

use crate::data::{Change, Records, on_change};
use crate::store::use_store;

/// The details that are read from the entity as it is now.
const PRESENT_DETAILS: [&str; 3] = ["issueTitle", "name", "visibility"];

/// The newest `most` of the `loaded` rows and of those that have arrived since and that `belongs` accepts.
pub fn with_arrivals(
    loaded: Signal<Vec<Activity>>,
    most: usize,
    belongs: impl Fn(&Activity) -> bool + Send + Sync + 'static,
) -> Signal<Vec<Activity>> {
    let arrived = RwSignal::new(Vec::<Activity>::new());
    let belongs = Arc::new(belongs);
    let is_wanted = belongs.clone();
    on_change(move |change| match change {
        Change::Logged(row) => arrived.update(|rows| {
            update_names(rows, row);
            if is_wanted(row) {
                rows.insert(0, Activity::clone(row));
                rows.truncate(most);
            }
        }),
        Change::Lost(ids) => arrived.update(|rows| {
            rows.retain(|row| !row.entity_id.parse().is_ok_and(|id| ids.contains(&id)));
        }),
        // The feed is about to be loaded again.
        Change::Unknown => arrived.set(Vec::new()),
        _ => {}
    });
    let hold = use_store().hold();
    Effect::new(move || hold.show(arrived.with(Records::of)));

    let feed = Memo::new(move |_| {
        let loaded = loaded.get();
        let mut feed = arrived.get();
        feed.retain(|row| belongs(row) && loaded.iter().all(|known| known.id != row.id));
        feed.extend(loaded);
        feed.sort_by_key(|row| std::cmp::Reverse(row.created_at));
        feed.truncate(most);
        feed
    });
    feed.into()
}

fn update_names(rows: &mut [Activity], latest: &Activity) {
    for row in rows
        .iter_mut()
        .filter(|row| row.entity_id == latest.entity_id)
    {
        for key in PRESENT_DETAILS {
            if let Some(detail) = row.details.get_mut(key) {
                detail.clone_from(&latest.details[key]);
            }
        }
    }
}
