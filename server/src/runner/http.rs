//! The `http` adapter.

use std::error::Error;

use foldback_model::LogStream;
use foldback_service::outbound;
use foldback_service::runs::queue::Claimed;
use foldback_service::runs::{Ending, HttpLaunch};
use reqwest::{Client, ClientBuilder, StatusCode, redirect};
use serde_json::json;
use tokio::net::lookup_host;
use tokio::time::{sleep, timeout};

use super::output::{Pipe, Sink};
use super::{Halt, failed, halted, timed_out};

/// A redirect or a proxy would lead past the check of the address.
#[allow(deprecated, reason = "sqlx brings ring already, and one provider is enough")]
pub(crate) fn direct_client() -> ClientBuilder {
    // It fails only if it has been done.
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().redirect(redirect::Policy::none())
}

pub(super) async fn run(run: &Claimed, launch: &HttpLaunch, api_url: &str, sink: &Sink, halt: Halt) -> Ending {
    let work = async {
        match timeout(launch.timeout, call(run, launch, api_url, sink)).await {
            Ok(Ok(StatusCode::ACCEPTED)) => {
                let _ = run.note("lifecycle", "Accepted; waiting for the agent to finish the run", json!({})).await;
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

async fn call(run: &Claimed, launch: &HttpLaunch, api_url: &str, sink: &Sink) -> Result<StatusCode, String> {
    let (url, origin) = (&launch.url, launch.url.origin().ascii_serialization());
    let mut client = direct_client();
    if let Some(name) = url.domain() {
        let found = lookup_host((name, 0)).await.map_err(|error| format!("Cannot find {name}: {error}"))?;
        let addresses: Vec<_> = found.collect();
        if !launch.may_be_private && addresses.iter().any(|address| outbound::is_private(address.ip())) {
            return Err(outbound::refusal(url));
        }
        // The request goes to the addresses that were checked, whatever the name means by then.
        client = client.resolve_to_addrs(name, &addresses);
    }
    let explain = |error: reqwest::Error| {
        let error = error.without_url();
        let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
        format!("Cannot call {origin}: {}", cause.unwrap_or(&error))
    };

    let mut body = if launch.template.is_object() { launch.template.clone() } else { json!({}) };
    (body["agentId"], body["runId"], body["context"]) =
        (json!(run.agent_id), json!(run.id), run.briefing.context.clone());
    (body["apiUrl"], body["apiKey"]) = (json!(api_url), json!(run.token));
    body["paperclipRuntimeTools"] = json!({ "mcpEndpoint": format!("{api_url}/api/mcp"), "bearerToken": run.token });
    let method = launch.method.parse().map_err(|_| format!("{} is not an HTTP method", launch.method))?;
    let request = client.build().map_err(explain)?.request(method, url.clone());
    let request = launch.headers.iter().fold(request, |request, (name, value)| request.header(name, value)).json(&body);

    let _ = run.note("adapter.invoke", &format!("Called {origin}"), json!({ "adapterType": "http" })).await;
    let (mut response, mut pipe) = (request.send().await.map_err(explain)?, Pipe::new(LogStream::Stdout, sink));
    while let Some(chunk) = response.chunk().await.map_err(explain)? {
        pipe.write(&chunk).await;
    }
    Ok(response.status())
}
