//! Mentions of people, and the clock by which a person is reminded.

use foldback_testkit::json;

use super::{Probe, all, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    let text = "[@A](user://$member) [@B](user://$reader)";
    match name {
        "find_unreached" => all![
            probe(json!({ "text": text })).shows(&["$member"]).on_task(),
            probe(json!({ "id": "$open", "text": text })).succeeds(),
        ],
        "set_utc_offset" => all![probe(json!({ "minutes": 60 })).writes().needs_cookie()],
        _ => Vec::new(),
    }
}
