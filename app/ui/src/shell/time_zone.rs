//! Tells the server how far this browser's clock is from UTC, so that due days begin at the person's own midnight.

use foldback_api::set_utc_offset;
use foldback_model::accounts::{SetUtcOffset, UtcOffset};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::js_sys::Date;

use crate::store::AppStore;

/// It speaks when the page opens and when this clock changes, and never in answer to a change of the stored offset.
/// So two devices in different zones do not keep correcting each other.
pub(super) fn report_time_zone(store: AppStore) {
    Effect::new(move |last: Option<UtcOffset>| {
        store.track_minutes();
        let minutes = UtcOffset::clamped(-Date::new_0().get_timezone_offset() as i32);
        let stored = untrack(|| store.shell().utc_offset_minutes);
        if last != Some(minutes) && minutes.get() != i32::from(stored) {
            spawn_local(async move {
                // After a failure, the next page that opens tries again.
                if set_utc_offset(SetUtcOffset { minutes }).await.is_ok() {
                    let _ = store.reload_shell().await;
                }
            });
        }
        minutes
    });
}
