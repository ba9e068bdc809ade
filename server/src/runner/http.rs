//! The `http` adapter.

use foldback_model::LogStream;
use foldback_service::runs::queue::Claimed;
use foldback_service::runs::{Ending, HttpLaunch};
use reqwest::StatusCode;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::output::{Pipe, Sink};
use super::{Halt, Slot, failed, halted, timed_out};
use crate::outbound;

pub(super) async fn run(
    run: &Claimed,
    launch: &HttpLaunch,
    api_url: &str,
    sink: &Sink,
    halt: Halt,
    slot: Slot,
) -> Ending {
    let work = async {
        match timeout(launch.timeout, call(run, launch, api_url, sink)).await {
            Ok(Ok(StatusCode::ACCEPTED)) => {
                // The work is elsewhere now, and may take an hour.
                drop(slot);
                let _ = run
                    .note(
                        "lifecycle",
                        "Accepted; waiting for the agent to finish the run",
                        json!({}),
                    )
                    .await;
                sleep(launch.deadline).await;
                timed_out(launch.deadline)
            }
            Ok(Ok(status)) if status.is_success() => Ending::success(),
            Ok(Ok(status)) => failed(format!("The agent answered {status}")),
            Ok(Err(why)) => failed(why),
            Err(_) => timed_out(launch.timeout),
        }
    };
    tokio::select! {
        ending = work => ending,
        ending = halted(halt) => ending,
    }
}

async fn call(
    run: &Claimed,
    launch: &HttpLaunch,
    api_url: &str,
    sink: &Sink,
) -> Result<StatusCode, String> {
    let url = &launch.url;
    let origin = launch.url.origin().ascii_serialization();
    let client = outbound::client_for(url, launch.may_be_private).await?;
    let explain = |error| outbound::explain(url, error);

    let mut body = if launch.template.is_object() {
        launch.template.clone()
    } else {
        json!({})
    };
    (body["agentId"], body["runId"], body["context"]) = (
        json!(run.agent_id),
        json!(run.id),
        run.briefing.context.clone(),
    );
    body["apiUrl"] = json!(api_url);
    body["apiKey"] = json!(run.token);
    body["paperclipRuntimeTools"] =
        json!({ "mcpEndpoint": format!("{api_url}/api/mcp"), "bearerToken": run.token });
    let method = launch
        .method
        .parse()
        .map_err(|_| format!("{} is not an HTTP method", launch.method))?;
    let request = client.request(method, url.clone());
    let request = launch
        .headers
        .iter()
        .fold(request, |request, (name, value)| {
            request.header(name, value)
        })
        .json(&body);

    let _ = run
        .note(
            "adapter.invoke",
            &format!("Called {origin}"),
            json!({ "adapterType": "http" }),
        )
        .await;
    let mut response = request.send().await.map_err(explain)?;
    let pipe = Pipe::new(LogStream::Stdout, sink);
    while let Some(chunk) = response.chunk().await.map_err(explain)? {
        pipe.write(&chunk).await;
    }
    Ok(response.status())
}
