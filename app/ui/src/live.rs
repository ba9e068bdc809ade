//! Keeps the open page current. The socket only says when to look again; the page's own loader does the reading.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use foldback_model::CompanyId;
use foldback_model::live::{MAX_WATCHED, Watch};
use futures::channel::{mpsc, oneshot};
use futures::future::{AbortHandle, Abortable, Either, poll_fn, select};
use futures::{FutureExt, SinkExt, StreamExt};
use gloo_net::websocket::futures::WebSocket;
use gloo_net::websocket::{Message, State};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value;
use uuid::Uuid;

use crate::screen::Screen;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(30);

pub async fn sleep(time: Duration) {
    let (sender, receiver) = oneshot::channel::<()>();
    set_timeout(move || drop(sender), time);
    let _ = receiver.await;
}

/// Runs `work` after each change of what `source` reads, never twice at once, until its owner is gone.
pub fn after_each_change(source: impl Fn() + 'static, mut work: impl AsyncFnMut() + 'static) {
    let (mut sender, mut changes) = mpsc::channel(0);
    let mut task = Some(async move {
        while changes.next().await.is_some() {
            work().await;
        }
    });
    Effect::new(move || {
        source();
        match task.take() {
            Some(task) => spawn_local(task),
            None => sender.try_send(()).unwrap_or_default(),
        }
    });
}

/// Holds one socket open to the company that the page belongs to.
pub fn follow(screen: Screen) {
    let company = Memo::new(move |_| screen.company.get());
    let watched = Memo::new(move |_| (screen.watched.get(), screen.also_watched.get()));
    Effect::new(move || {
        let Some(company_id) = company.get() else {
            return;
        };
        let (handle, registration) = AbortHandle::new_pair();
        on_cleanup(move || {
            handle.abort();
            screen.offline.try_set(false);
        });
        let (sender, mut changes) = mpsc::unbounded();
        Effect::new(move || {
            watched.with(|_| ());
            let _ = sender.unbounded_send(());
        });
        let reconnect = async move {
            let mut pause = FIRST_RETRY;
            loop {
                let was_open = listen(screen, company_id, &mut changes).await.is_some();
                pause = if was_open {
                    FIRST_RETRY
                } else {
                    LAST_RETRY.min(pause * 2)
                };
                screen.offline.set(!was_open);
                // The reason may be that the reader has lost the company.
                screen.look_again();
                sleep(pause).await;
            }
        };
        spawn_local(Abortable::new(reconnect, registration).map(drop));
    });
}

/// Returns when the socket has closed: None if it never opened.
async fn listen(
    screen: Screen,
    company_id: CompanyId,
    watch_changes: &mut mpsc::UnboundedReceiver<()>,
) -> Option<()> {
    let origin = location().origin().ok()?.replacen("http", "ws", 1);
    let mut socket =
        WebSocket::open(&format!("{origin}/api/companies/{company_id}/events/ws")).ok()?;
    let watch = || {
        let watch = [screen.watched, screen.also_watched]
            .iter()
            .flat_map(|ids| ids.get_untracked())
            .take(MAX_WATCHED)
            .collect();
        Message::Text(serde_json::json!(Watch { watch }).to_string())
    };
    send(&mut socket, watch()).await?;
    screen.offline.set(false);
    // Something may have changed since the page was loaded.
    screen.look_again();
    loop {
        match select(socket.next(), watch_changes.next()).await {
            Either::Left((Some(Ok(Message::Text(frame))), _))
                if is_run_log(&frame) && !location().pathname().ok()?.starts_with("/runs/") => {}
            Either::Left((Some(Ok(_)), _)) => screen.look_again(),
            Either::Right((Some(()), _)) => send(&mut socket, watch()).await.unwrap_or_default(),
            _ => return Some(()),
        }
    }
}

/// The page reloads whatever a frame says, so it does not carry the code to parse one.
fn is_run_log(frame: &str) -> bool {
    frame.contains(r#""type":"heartbeat.run.log""#)
}

/// None if the socket was refused or has closed, when sending would only put an error in the browser's console.
async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    poll_fn(|context| socket.poll_ready_unpin(context))
        .await
        .ok()?;
    if matches!(socket.state(), State::Open) {
        socket.send(message).await.ok()
    } else {
        None
    }
}

/// The records in a page's data that can turn unreadable. Those nearest the top come first.
pub fn watchable(data: &Value) -> Vec<Uuid> {
    let mut ids = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from([data]);
    while let Some(value) = pending.pop_front() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => {
                ids.extend(records_named_by(value).filter(|id| seen.insert(*id)));
                pending.extend(fields.values());
            }
            _ => {}
        }
    }
    ids.truncate(MAX_WATCHED);
    ids
}

/// The tasks, projects, approvals, runs, agents and status cards that this object is, or quotes from.
fn records_named_by(object: &Value) -> impl Iterator<Item = Uuid> {
    // A task, project or approval; a run; a status card; a search result; a step of an explanation.
    const RECORD_FIELDS: [&str; 5] = [
        "visibility",
        "logBytes",
        "watchedIssueCount",
        "matchedFields",
        "edge",
    ];
    const KINDS: [&str; 6] = [
        "issue",
        "project",
        "approval",
        "run",
        "agent",
        "status_card",
    ];
    let has_kind = |field: &str| {
        object[field]
            .as_str()
            .is_some_and(|kind| KINDS.contains(&kind))
    };

    // `agent` is how the directory names one.
    let mut fields = vec!["issueId", "approvalId", "agent"];
    let is_inbox_subject = has_kind("kind");
    if is_inbox_subject
        || RECORD_FIELDS
            .iter()
            .any(|field| object.get(field).is_some())
    {
        fields.push("id");
    }
    let is_activity = has_kind("entityType");
    if is_activity {
        fields.push("entityId");
    }
    let is_grant = object.get("scopeName").is_some();
    if is_grant {
        fields.push("projectId");
    }
    fields
        .into_iter()
        .filter_map(|field| object[field].as_str()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_page_watches_each_record_that_it_quotes_once() {
        let [task, card, run, row] = [1, 2, 3, 4].map(Uuid::from_u128);
        let data = json!([
            { "id": row, "entityType": "issue", "entityId": task },
            { "id": row, "entityType": "member", "entityId": row },
            { "id": card, "watchedIssueCount": 1, "issues": [{ "id": task, "visibility": "private" }] },
            { "subject": { "kind": "run", "id": run } },
            { "subject": { "kind": "interaction", "id": row } },
        ]);
        assert_eq!(watchable(&data), [task, card, run]);
    }
}
