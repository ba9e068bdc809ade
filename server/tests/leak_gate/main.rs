//! Calls every operation and every page as everyone who must not read the fixture's private work.
//! No marker may come back, nothing may be written, and hidden must equal missing.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod fixture;
mod fixture_chat;
mod fixture_runs;
mod probes;
mod streams;

use fixture::{Fixture, MARK, Outsider, Targets};
use foldback_http::{Operation, documents, operations};
use foldback_testkit::*;
use probes::Probe;

#[derive(Clone, Copy, Debug)]
enum Door {
    Rest,
    Rpc,
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_operation_leaks(pool: PgPool) {
    let fixture = Box::pin(Fixture::new(pool)).await;
    let mut probes = Vec::new();
    for operation in operations() {
        let name = operation.route.name;
        let found = probes::of_operation(name)
            .unwrap_or_else(|| panic!("{name} has no probe in the leak gate"));
        probes.extend(found.into_iter().map(|probe| (operation, probe)));
    }
    // What may write comes late, and what ends the callers' keys last.
    probes.sort_by_key(|(operation, probe)| {
        (
            operation.route.name == "revoke_current_key",
            matches!(probe, Probe::Unrelated(_)),
        )
    });

    let before = fixture.app.dump().await;
    for (operation, probe) in &probes {
        let (Probe::Guarded(input) | Probe::Shows(input, _) | Probe::Unrelated(input)) = probe;
        let guarded = !matches!(probe, Probe::Unrelated(_));
        for door in [Door::Rest, Door::Rpc] {
            let what = format!("{} {input} by {door:?}", operation.route.name);
            let send = async |client: &Client, targets: &Targets| {
                call(
                    client,
                    operation,
                    door,
                    serde_json::from_str(&fixture.fill(&input.to_string(), targets)).unwrap(),
                )
                .await
            };
            if let Probe::Shows(_, markers) = probe {
                assert_shown(
                    &fixture,
                    &send(&fixture.reader, &fixture.hidden).await,
                    markers,
                    &what,
                );
            }
            for outsider in &fixture.outsiders {
                let hidden = send(&outsider.client, &fixture.hidden).await;
                let missing = if guarded {
                    Some(send(&outsider.client, &fixture.missing).await)
                } else {
                    None
                };
                assert!(
                    !hidden.text.contains("unknown field") && !hidden.text.contains("is required"),
                    "{what} is a bad probe"
                );
                assert_hidden(&fixture, outsider, &hidden, missing.as_ref(), &what);
            }
        }
        assert!(
            !guarded || fixture.app.dump().await == before,
            "{} {input} wrote something",
            operation.route.name
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_page_leaks(pool: PgPool) {
    let fixture = Box::pin(Fixture::new(pool)).await;
    let before = fixture.app.dump().await;
    let routes = leptos_axum::generate_route_list(foldback_ui::App);
    assert!(routes.iter().any(|route| route.path() == "/issues/{id}"));
    for route in routes.iter().map(|route| route.path()) {
        for (url, markers) in probes::of_page(route)
            .unwrap_or_else(|| panic!("{route} has no probe in the leak gate"))
        {
            let (hidden, missing) = (
                fixture.fill(url, &fixture.hidden),
                fixture.fill(url, &fixture.missing),
            );
            assert_shown(&fixture, &fixture.reader.get(&hidden).await, markers, url);
            for outsider in &fixture.outsiders {
                let (hidden, missing) =
                    futures::join!(outsider.client.get(&hidden), outsider.client.get(&missing));
                assert_hidden(&fixture, outsider, &hidden, Some(&missing), url);
            }
        }
    }
    assert!(fixture.app.dump().await == before, "a page wrote something");
}

/// So that the probes of the host's methods are not all refused at the door.
#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_plugin_reads_the_open_task_and_no_trace_of_the_rest(pool: PgPool) {
    let fixture = Box::pin(Fixture::new(pool)).await;
    let [open, task] = ["$open", "$task"].map(|name| fixture.fill(name, &fixture.hidden));
    for method in ["get", "getSubtree", "getOrchestrationSummary"] {
        let reply = fixture
            .plugin
            .host(&format!("issues.{method}"), json!({ "issueId": open }))
            .await;
        assert!(
            reply.status == 200 && reply.text.contains(&open),
            "{}",
            reply.text
        );
        assert!(
            [&task, "\"locked\"", ":4242"]
                .iter()
                .all(|trace| !reply.text.contains(trace)),
            "{}",
            reply.text
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_document_depends_on_the_data(pool: PgPool) {
    let fixture = Box::pin(Fixture::new(pool)).await;
    for document in documents() {
        assert_eq!(fixture.reader.get(document.path).await.text, document.body);
        assert!(!document.body.contains(MARK), "{}", document.path);
    }
}

async fn call(client: &Client, operation: &Operation, door: Door, mut input: Value) -> Reply {
    if let Door::Rpc = door {
        return client.post(&operation.rpc_path(), input).await;
    }
    let (fields, method) = (
        input.as_object_mut().unwrap(),
        operation.route.method.as_str(),
    );
    let fill = |path: String, name| {
        path.replace(&format!("{{{name}}}"), fields.remove(name).unwrap().text())
    };
    let path = operation
        .path_parameters()
        .fold(operation.route.path.into(), fill);
    if !["GET", "DELETE"].contains(&method) {
        return client.send(method, &path, input.to_string()).await;
    }
    let query: Vec<_> = fields
        .iter()
        .map(|(name, value)| format!("{name}={value}").replace(['"', '[', ']'], ""))
        .collect();
    client
        .send(method, &format!("{path}?{}", query.join("&")), ())
        .await
}

fn assert_shown(fixture: &Fixture, reply: &Reply, markers: &[&str], what: &str) {
    for marker in markers {
        assert!(
            reply.text.contains(&fixture.fill(marker, &fixture.hidden)),
            "{what} does not show {marker} to its reader: {}",
            reply.text
        );
    }
}

fn assert_hidden(
    fixture: &Fixture,
    outsider: &Outsider,
    hidden: &Reply,
    missing: Option<&Reply>,
    what: &str,
) {
    let (who, seen) = (outsider.name, everything_in(hidden));
    let seen = if outsider.reads_child {
        seen.replace("MARKchild", "")
    } else {
        seen
    };
    assert!(
        hidden.status < 500,
        "{what} fails for {who}: {}",
        hidden.text
    );
    assert_eq!(
        hidden.header("cache-control"),
        Some("no-store"),
        "{what} may be cached"
    );
    let identifier = Some("ACM-2").filter(|_| !what.contains("$identifier"));
    // The audit log holds every id by design.
    let hire = Some(fixture.fill("$hire", &fixture.hidden))
        .filter(|_| !what.contains("$hire") && !what.contains("audit"));
    for marker in [MARK].into_iter().chain(identifier).chain(hire.as_deref()) {
        assert!(
            !seen.contains(marker),
            "{what} shows {who} {:.80}",
            &seen[seen.find(marker).unwrap()..]
        );
    }
    if let Some(missing) = missing {
        // A page may repeat what was asked for, and a readable task keeps its bare parentId and projectId.
        let anonymous = |reply| {
            let targets = fixture.hidden.iter().chain(&fixture.missing);
            targets.fold(
                without_ages(&everything_in(reply)).replace("%2D", "-"),
                |text, (name, value)| text.replace(value, name),
            )
        };
        assert!(
            anonymous(hidden) == anonymous(missing),
            "{what} tells {who} hidden from missing:\n{hidden:?}\n{missing:?}"
        );
    }
}

/// The status, headers and body, without the page's random nonce and the request's random id.
fn everything_in(reply: &Reply) -> String {
    let all = format!("{} {:?} {}", reply.status, reply.headers, reply.text);
    let all = all.replace(reply.header("x-request-id").unwrap(), "");
    let nonce = reply
        .header("content-security-policy")
        .and_then(|policy| policy.split("'nonce-").nth(1)?.split('\'').next());
    nonce.map_or(all.clone(), |nonce| all.replace(nonce, ""))
}

/// "just now" can turn into "1 min ago" between two requests. The instant in the tag stays.
fn without_ages(page: &str) -> String {
    let mut kept = String::new();
    for part in page.split_inclusive("</time>") {
        match part.strip_suffix("</time>") {
            Some(start) => kept += start.trim_end_matches(|c| c != '>'),
            None => kept += part,
        }
    }
    kept
}
