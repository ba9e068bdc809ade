//! Offers Foldback's MCP server on standard input and output, for an ACP program that cannot speak MCP over HTTP.

use std::env;

use reqwest::header::{ACCEPT, CONTENT_TYPE};

use crate::outbound;

/// The argument that makes this binary such a relay.
pub const MCP_ARGUMENT: &str = "relay-mcp";
pub const MCP_URL_VARIABLE: &str = "PAPERCLIP_RUNTIME_TOOLS_MCP_URL";
pub const MCP_TOKEN_VARIABLE: &str = "PAPERCLIP_RUNTIME_TOOLS_TOKEN";

/// The server keeps no session and answers each message with at most one, so a line is a request.
#[tokio::main(flavor = "current_thread")]
pub async fn relay_mcp() -> anyhow::Result<()> {
    let url = env::var(MCP_URL_VARIABLE)?;
    let token = env::var(MCP_TOKEN_VARIABLE)?;
    // The runtime stands still between lines, and would not notice that a kept connection has closed.
    let client = outbound::direct_client()
        .pool_max_idle_per_host(0)
        .build()?;
    for line in std::io::stdin().lines() {
        let request = client
            .post(&url)
            .bearer_auth(&token)
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json, text/event-stream")
            .body(line?);
        let answer = request.send().await?.error_for_status()?.text().await?;
        if !answer.is_empty() {
            println!("{answer}");
        }
    }
    Ok(())
}
