//! Calls the MCP server.

use serde_json::{Value, json};

use crate::{Client, Json};

impl Client {
    /// The `result` of one JSON-RPC request.
    pub async fn mcp(&self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let client = self
            .with("content-type", "application/json")
            .with("accept", "application/json, text/event-stream");
        let reply = client.post("mcp", request).await;
        assert_eq!(reply.header("link"), None, "a cursor belongs in the result");
        let mut reply = reply.is(200);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    /// The blocks of a call that succeeds.
    pub async fn tool_content(&self, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        let mut result = self.mcp("tools/call", params).await;
        assert!(result["isError"] != true, "{name}: {result}");
        result["content"].take()
    }

    /// The JSON of a call that succeeds.
    pub async fn tool(&self, name: &str, arguments: Value) -> Value {
        let content = self.tool_content(name, arguments).await;
        serde_json::from_str(content[0]["text"].text()).unwrap()
    }

    /// The error of a call that fails.
    pub async fn tool_error(&self, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        let result = self.mcp("tools/call", params).await;
        assert!(result["isError"] == true, "{name}: {result}");
        serde_json::from_str(result["content"][0]["text"].text()).unwrap()
    }
}
