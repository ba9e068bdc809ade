//! A plugin with every capability, and messages about the private task.

use foldback_testkit::*;

use crate::fixture::Targets;

/// Returns the plugin too.
pub async fn plant(acme: &Company, reader: &Client, task: &str) -> (Targets, Client) {
    let webhook = json!({ "kind": "webhook", "name": "Hook", "url": "https://hooks.invalid/x" });
    let receiver = acme.owner.post("C/receivers", webhook).await.is(201)["id"]
        .text()
        .to_owned();
    let channel = acme
        .owner
        .put(
            &format!("receivers/{receiver}/channels"),
            json!({ "address": "all" }),
        )
        .await
        .is(200);
    reader
        .post(
            &format!("issues/{task}/publications"),
            json!({ "channelId": channel["id"] }),
        )
        .await
        .is(202);
    let targets = vec![
        ("$receiver", receiver),
        ("$channel", channel["id"].text().into()),
    ];
    (targets, acme.plugin(&["issues.read", "issues.write"]).await)
}
