//! The inbox, and following a task.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "list_notifications" => all![bare().shows(&["HUSHfollowed", "HUSHmention"])],
        "get_notification" => all![
            on("$notification").shows(&["HUSHmention"]),
            on("$bulk_notification").shows(&["HUSHbulk"]),
        ],
        "list_notified_tasks" => bare()
            .shows(&["HUSHfollowed"])
            .for_each("id", &["$notification", "$bulk_notification"]),
        "mark_notifications" => all![
            probe(json!({ "ids": ["$notification"], "read": true })),
            probe(json!({ "ids": ["$notification", "$bulk_notification"], "archived": true }))
                .writes(),
        ],
        "mark_all_read" => all![bare().writes()],
        // The open task's item also has a hidden task, and must count as being about this one alone.
        "get_following" => all![on("$followed"), on("$bulk_task").succeeds()],
        "mark_issue_read"
        | "mark_issue_unread"
        | "archive_issue_notifications"
        | "unarchive_issue_notifications"
        | "follow_issue"
        | "unfollow_issue" => all![on("$followed")],
        _ => Vec::new(),
    }
}
