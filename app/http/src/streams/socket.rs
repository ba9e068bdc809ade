//! Carries a subscription over a WebSocket.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::extract::{FromRequest, Request, WebSocketUpgrade};
use axum::response::Response;
use foldback_model::live::{OpenSocket, Watch};
use foldback_model::{ApiError, ApiResult, ErrorCode};
use foldback_service::live::{self, Subscription};
use tokio::time::{Instant, interval_at, timeout};

use crate::Call;

/// Between pings. It also bounds how long a quiet socket outlives its credential, or a page an expired grant.
const HEARTBEAT: Duration = Duration::from_secs(20);
const SEND_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_MESSAGE_BYTES: usize = 128 << 10;

pub(super) async fn open(call: Call, input: OpenSocket, request: Request) -> ApiResult<Response> {
    let mut subscription = live::subscribe(call.caller()?, input.company_id).await?;
    let upgrade = WebSocketUpgrade::from_request(request, &())
        .await
        .map_err(|_| ErrorCode::InvalidInput.because("This route needs a WebSocket handshake"))?;
    let upgrade = upgrade
        .read_buffer_size(1024)
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |mut socket| {
        let open = metrics::gauge!("foldback_open_sockets");
        open.increment(1);
        let ended = relay(&mut socket, &mut subscription, &call).await;
        open.decrement(1);
        if let Err(error) = ended {
            close(&mut socket, &error).await;
        }
    }))
}

async fn relay(
    socket: &mut WebSocket,
    subscription: &mut Subscription,
    call: &Call,
) -> ApiResult<()> {
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    loop {
        tokio::select! {
            unbroken = subscription.due() => if !unbroken {
                return Err(fell_behind());
            },
            _ = heartbeat.tick() => send(socket, Message::Ping(Default::default())).await?,
            message = socket.recv() => match message {
                Some(Ok(Message::Text(text))) => subscription.watch(parse_watch(&text)?)?,
                Some(Ok(_)) => continue,
                Some(Err(_)) | None => return Ok(()),
            },
        }
        for frame in subscription.frames(call.caller()?).await? {
            let text = serde_json::to_string(&frame).map_err(ApiError::internal)?;
            send(socket, text.into()).await?;
        }
    }
}

fn parse_watch(text: &str) -> ApiResult<Watch> {
    serde_json::from_str(text)
        .map_err(|_| ErrorCode::InvalidJson.because(r#"Expected {"watch": [ids]}"#))
}

fn fell_behind() -> ApiError {
    ErrorCode::Unavailable.because("Events were missed; connect again and reload")
}

async fn send(socket: &mut WebSocket, message: Message) -> ApiResult<()> {
    match timeout(SEND_TIMEOUT, socket.send(message)).await {
        Ok(Ok(())) => Ok(()),
        _ => Err(fell_behind()),
    }
}

async fn close(socket: &mut WebSocket, error: &ApiError) {
    let code = if error.status() < 500 {
        close_code::POLICY
    } else {
        close_code::AGAIN
    };
    // A close frame has room for 123 bytes.
    let reason = error.error[..error.error.floor_char_boundary(120)].into();
    let farewell = Message::Close(Some(CloseFrame { code, reason }));
    // The client may have gone already.
    let _ = send(socket, farewell).await;
}
