//! Where a task stands, and trying it again.

use super::{Probe, all, bare};

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "get_standing" => all![
            bare().on_task(),
            // Each has hidden work under it, before it, or running on it.
            bare()
                .succeeds()
                .for_each("id", &["$stalled", "$lone", "$blocked", "$worked"]),
        ],
        "try_again" => bare().on_task(),
        _ => Vec::new(),
    }
}
