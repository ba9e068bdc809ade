//! Outsiders who once followed hidden work, and have notifications about it.

use foldback_testkit::*;

use super::{World, user};

const FOLLOWERS: [&str; 2] = ["$member", "$admin"];

/// The followers can read `$followed` until [`add_bulk_change`] ends.
pub async fn add_hidden(world: &mut World) {
    let scout = world.cast.scout.clone();
    let task = json!({ "title": "HUSHfollowed", "visibility": "private" });
    world.names.set("$followed", &scout.task(task).await);
    for name in FOLLOWERS {
        world
            .post("issues/$followed/access-grants", user(name))
            .await;
    }
    follow(world, "$followed").await;
    world.mention_outsiders().await;
    // All who are told of one act share its id.
    let items = world.get("C/notifications").await;
    world.names.set("$notification", items[0]["id"].text());
}

/// One item, whose first task is hidden afterwards, and whose second is open.
pub async fn add_bulk_change(world: &mut World) {
    let task = json!({ "title": "Changed in bulk" });
    world.create("$bulk_task", "C/issues", task).await;
    follow(world, "$bulk_task").await;
    let scout = &world.cast.scout;
    let change = json!({ "status": "todo", "batchId": UNUSED });
    if world.is_full() {
        let mut with_comment = change.clone();
        with_comment["comment"] = "HUSHbulk".into();
        world
            .send(scout, "PATCH", "issues/$followed", with_comment)
            .await;
    }
    world
        .send(scout, "PATCH", "issues/$bulk_task", change)
        .await;
    let items = world.get("C/notifications").await;
    world.names.set("$bulk_notification", items[0]["id"].text());

    if world.is_full() {
        for name in FOLLOWERS {
            world
                .post("issues/$followed/remove-access", user(name))
                .await;
        }
    }
}

async fn follow(world: &World, task: &str) {
    let path = format!("issues/{task}/follow");
    for outsider in &world.cast.outsiders {
        let is_follower =
            ["a member, by key", "an admin, by key"].contains(&outsider.name.as_str());
        if is_follower {
            world.send(&outsider.client, "POST", &path, json!({})).await;
        }
    }
}

impl World {
    /// Scout comments on hidden work, which tells the reader.
    pub async fn mention_outsiders(&self) {
        let body = "HUSHmention [@A](user://$member) [@B](user://$viewer) [@C](user://$grantee)";
        let comment = json!({ "body": body });
        let path = "issues/$followed/comments";
        self.send(&self.cast.scout, "POST", path, comment).await;
    }
}
