//! What a contained run can read and write. The test plays its agent.

mod changes;
mod reading;
mod sweep;
mod writing;

use foldback_service::runs;
use foldback_testkit::*;

/// Ada, Ben, and the contained agent Scout.
struct Scene {
    acme: Company,
    ada: Client,
    ben: Client,
    /// Scout's key, with which it acts for Ada.
    scout: Client,
}

impl Scene {
    async fn new(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        let ada = acme.member("ada").await;
        let ben = acme.member("ben").await;
        let fields = json!({
            "name": "Scout",
            "role": "ceo",
            "adapterConfig": { "command": "true" },
            "runtimeConfig": { "contained": true },
        });
        let scout = ada.agent_acting_for_me(&acme.hire(fields).await).await;
        Self {
            acme,
            ada,
            ben,
            scout,
        }
    }

    /// A private task of Ada's that is shared with Scout.
    async fn secret(&self, title: &str) -> String {
        let fields = json!({ "title": title, "visibility": "private" });
        let task = self.ada.task(fields).await;
        self.ada.share(&task, &self.scout).await;
        task
    }

    async fn subtask(&self, title: &str, parent: &str) -> String {
        let fields = json!({ "title": title, "parentId": parent });
        self.ada.task(fields).await
    }

    async fn run_on(&self, task: Option<&str>) -> Running {
        self.ada.wake(&self.scout.id, task).await;
        self.acme.next_run().await.unwrap()
    }

    async fn keep_up(&self) {
        runs::keep_up(&self.acme.app.service).await.unwrap();
    }

    async fn folder_of(&self, run: &Running) -> String {
        let record = self.ada.run(&run.id).await;
        record["executionWorkspaceId"].text().into()
    }
}

async fn comment(who: &Client, task: &str, body: &str) -> Reply {
    let path = format!("issues/{task}/comments");
    who.post(&path, json!({ "body": body })).await
}

async fn sorted_titles(who: &Client) -> Vec<String> {
    let mut titles = who.titles("").await;
    titles.sort();
    titles
}

#[track_caller]
fn assert_refused(reply: Reply) {
    reply.fails(403, "would_disclose");
}
