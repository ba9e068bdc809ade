//! Keeps the open page current. The socket only says when to look again; the page's own loader does the reading.

use std::time::Duration;

use foldback_model::{MAX_WATCHED, Watch};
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
    company_id: Uuid,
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
                if frame.contains(r#""type":"heartbeat.run.log""#)
                    && !location().pathname().ok()?.starts_with("/runs/") => {}
            Either::Left((Some(Ok(_)), _)) => screen.look_again(),
            Either::Right((Some(()), _)) => send(&mut socket, watch()).await.unwrap_or_default(),
            _ => return Some(()),
        }
    }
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

/// The records in a page's data that can turn unreadable: tasks and projects have a visibility, approvals a decision,
/// and runs a log.
pub fn watchable(data: &Value) -> Vec<Uuid> {
    let (mut ids, mut pending) = (Vec::new(), std::collections::VecDeque::from([data]));
    while let Some(value) = pending.pop_front().filter(|_| ids.len() < MAX_WATCHED) {
        if ["visibility", "decidedAt", "logBytes"]
            .iter()
            .any(|field| value.get(field).is_some())
        {
            ids.extend(value["id"].as_str().and_then(|id| id.parse::<Uuid>().ok()));
        }
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(
            value
                .as_object()
                .into_iter()
                .flat_map(|fields| fields.values()),
        );
    }
    ids
}
