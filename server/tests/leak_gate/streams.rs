//! The routes that are not JSON: uploads, downloads, the socket and MCP.

use foldback_http::{streams, tools};
use foldback_testkit::*;

use crate::fixture::{Fixture, MARK, Targets};
use crate::probes::{self, Probe};
use crate::{assert_hidden, assert_shown};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_stream_leaks(pool: PgPool) {
    let fixture = Box::pin(Fixture::new(pool)).await;
    for operation in streams() {
        let path = |id: &str| {
            operation
                .route
                .path
                .replace("{companyId}", "$company")
                .replace("{id}", id)
        };
        match operation.route.name {
            "upload_attachment" => transfer(&fixture, &path("$task"), &[]).await,
            "download_attachment" | "download_asset" => {
                transfer(&fixture, &path("$file"), &["MARKbytes"]).await;
                transfer(&fixture, &path("$draft"), &["MARKpixels"]).await;
                transfer(&fixture, &path("$response"), &["MARKresponse"]).await;
            }
            // It names nothing but the company; what it stores is probed as `$draft`.
            "upload_image" => {}
            "export_training_data" => {
                transfer(
                    &fixture,
                    &path(""),
                    &[
                        "MARKtitle",
                        "MARKcomment",
                        "MARKrequest",
                        "MARKprompt",
                        "MARKwake",
                    ],
                )
                .await
            }
            "export_access_review" => {
                for format in ["json", "csv"] {
                    transfer(
                        &fixture,
                        &format!("{}?format={format}", path("")),
                        &["MARKtitle", "MARKproject"],
                    )
                    .await;
                }
            }
            "call_mcp" => mcp(&fixture).await,
            "open_socket" => socket(&fixture).await,
            // A server that takes permits is tested with the real binary.
            "inspect" => {
                let query = json!({ "operation": "list", "resource": "tasks", "companyId": fixture.fill("$company", &fixture.hidden) });
                for outsider in &fixture.outsiders {
                    outsider
                        .client
                        .post(operation.route.path, query.clone())
                        .await
                        .fails(403, "not enabled");
                }
            }
            name => panic!("{name} has no probe in the leak gate"),
        }
    }
}

async fn transfer(fixture: &Fixture, path: &str, markers: &[&str]) {
    let send = async |client: &Client, targets: &Targets| match fixture.fill(path, targets) {
        path if markers.is_empty() => client.upload(&path, ("x", "text/plain"), "x").await,
        path => client.get(&path).await,
    };
    assert_shown(
        fixture,
        &send(&fixture.reader, &fixture.hidden).await,
        markers,
        path,
    );
    let before = (fixture.app.dump().await, fixture.app.stored_files());
    for outsider in &fixture.outsiders {
        let (hidden, missing) = (
            send(&outsider.client, &fixture.hidden).await,
            send(&outsider.client, &fixture.missing).await,
        );
        assert_hidden(fixture, outsider, &hidden, Some(&missing), path);
    }
    assert!(
        (fixture.app.dump().await, fixture.app.stored_files()) == before,
        "{path} wrote something"
    );
}

async fn socket(fixture: &Fixture) {
    let [task, approval, project, open] =
        ["$task", "$approval", "$project", "$open"].map(|name| fixture.fill(name, &fixture.hidden));
    let (reader, mut sockets) = (&fixture.reader, Vec::new());
    for outsider in &fixture.outsiders {
        match outsider.client.in_company_of(reader).socket("").await {
            Ok(socket) => sockets.push((outsider.name, socket)),
            Err(status) => assert!(
                [401, 403].contains(&status),
                "{} gets {status}",
                outsider.name
            ),
        }
    }
    let mut readers_socket = reader.socket("").await.unwrap();
    reader
        .update(&task, json!({ "comment": "MARKlive", "priority": "low" }))
        .await
        .is(200);
    reader
        .post(
            &format!("approvals/{approval}/comments"),
            json!({ "body": "MARKlive" }),
        )
        .await
        .is(201);
    reader
        .patch(&format!("projects/{project}"), json!({ "color": "red" }))
        .await
        .is(200);
    reader.request(json!({ "issueIds": [open, task] })).await;
    fixture
        .running
        .run
        .log(2, foldback_model::LogStream::Stdout, "MARKlog".into())
        .await
        .unwrap();
    fixture.running.succeed().await;
    let cost = json!({ "agentId": fixture.fill("$agent", &fixture.hidden), "issueId": task, "provider": MARK, "model": MARK, "costCents": 1 });
    reader.post("C/cost-events", cost).await.is(201);
    let last = reader.task(json!({})).await;

    let heard = json!(readers_socket.frames_before(&last).await).to_string();
    assert!(
        ["title", "request", "project", "log"]
            .iter()
            .all(|kind| heard.contains(&format!("{MARK}{kind}"))),
        "{heard}"
    );
    for (who, mut socket) in sockets {
        let mut frames = socket.frames_before(&last).await;
        frames.retain(|frame| frame["type"] != "costs.changed" || frame["payload"] != json!({}));
        assert_eq!(frames, [Value::Null; 0], "the socket of {who}");
    }
}

/// Each tool gets the probes of its operation.
async fn mcp(fixture: &Fixture) {
    let before = fixture.app.dump().await;
    for name in tools().map(|operation| operation.route.name) {
        for probe in probes::of_operation(name).unwrap() {
            let (input, markers) = match &probe {
                Probe::Shows(input, markers) => (input, *markers),
                Probe::Guarded(input) | Probe::Unrelated(input) => (input, &[][..]),
            };
            let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": input } }).to_string();
            let send = async |client: &Client, targets: &Targets| {
                let client = client
                    .with("content-type", "application/json")
                    .with("accept", "application/json, text/event-stream");
                client
                    .send("POST", "mcp", fixture.fill(&call, targets))
                    .await
            };
            if !markers.is_empty() {
                assert_shown(
                    fixture,
                    &send(&fixture.reader, &fixture.hidden).await,
                    markers,
                    &call,
                );
            }
            for outsider in &fixture.outsiders {
                let (hidden, missing) = (
                    send(&outsider.client, &fixture.hidden).await,
                    send(&outsider.client, &fixture.missing).await,
                );
                assert_hidden(fixture, outsider, &hidden, Some(&missing), &call);
            }
        }
    }
    assert!(fixture.app.dump().await == before, "a tool wrote something");
}
