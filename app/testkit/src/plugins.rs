use serde_json::{Value, json};

use crate::{Client, Company, Json, Reply};

impl Company {
    /// Registers a plugin. The client holds its token and its id.
    pub async fn plugin(&self, capabilities: &[&str]) -> Client {
        let fields = json!({ "name": "Plugin", "capabilities": capabilities });
        let plugin = self.owner.post("C/plugins", fields).await.is(201);
        Client {
            id: plugin["id"].text().into(),
            ..self.owner.with_key(plugin["token"].text())
        }
    }
}

impl Client {
    pub async fn host(&self, method: &str, input: Value) -> Reply {
        self.post(&format!("plugin-host/{method}"), input).await
    }
}
