//! Routines. A test makes a schedule due by moving its stored time, and then does the job's step itself.

mod agents;
mod authority;
mod editing;
mod firing;
mod privacy;
mod schedules;
mod webhooks;

use foldback_service::routines::fire_due;
use foldback_testkit::*;

/// Ada and Ben, who are members, and the agent Scout.
struct Scene {
    acme: Company,
    ada: Client,
    ben: Client,
    scout: String,
}

/// A routine's id and its path.
struct Routine {
    id: String,
    path: String,
}

impl Routine {
    fn at(&self, rest: &str) -> String {
        format!("{}/{rest}", self.path)
    }

    async fn read_by(&self, who: &Client) -> Value {
        who.get(&self.path).await.is(200)
    }

    async fn is_read_by(&self, who: &Client) -> bool {
        who.get(&self.path).await.status == 200
    }

    async fn edit(&self, who: &Client, fields: Value) -> Reply {
        who.patch(&self.path, fields).await
    }

    async fn fire(&self, who: &Client, fields: Value) -> Value {
        who.post(&self.at("run"), fields).await.is(202)
    }

    async fn add_trigger(&self, who: &Client, fields: Value) -> Reply {
        who.post(&self.at("triggers"), fields).await
    }

    /// Newest first.
    async fn firings(&self, who: &Client) -> Value {
        who.get(&self.at("runs")).await.is(200)
    }
}

impl Scene {
    async fn new(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        Self {
            ada: acme.member("ada").await,
            ben: acme.member("ben").await,
            scout: acme.worker("Scout").await,
            acme,
        }
    }

    /// A routine of Ada's for Scout, with a schedule that fires only on leap days, unless `fields` say otherwise.
    async fn routine(&self, fields: Value) -> Routine {
        self.routine_of(&self.ada, fields).await
    }

    async fn routine_of(&self, who: &Client, fields: Value) -> Routine {
        let mut body = json!({
            "title": "Weekly report",
            "assigneeAgentId": self.scout,
            "schedule": { "cronExpression": "0 0 29 2 *" },
        });
        for (name, value) in fields.as_object().unwrap() {
            body[name] = value.clone();
        }
        let routine = who.post("C/routines", body).await.is(201);
        let id = routine["id"].text().to_owned();
        let path = format!("routines/{id}");
        Routine { id, path }
    }

    async fn fire_due(&self) {
        while fire_due(&self.acme.app.service).await.unwrap() {}
    }

    /// Makes every running schedule due at this time, which is SQL.
    async fn make_due(&self, time: &str) {
        let sql = format!(
            "UPDATE routine_triggers SET next_run_at = {time} WHERE next_run_at IS NOT NULL"
        );
        self.acme.app.sql(&sql).await;
    }

    /// Fires every running schedule, and returns this routine's latest firing as `who` sees it.
    async fn tick(&self, routine: &Routine, who: &Client) -> Value {
        self.make_due("now()").await;
        self.fire_due().await;
        routine.firings(who).await[0].clone()
    }

    /// A private project of Ada's, of which these people are members too.
    async fn private_project(&self, members: &[&Client]) -> String {
        let project = self.ada.project("Deal", "private").await;
        for member in members {
            let path = format!("projects/{project}/access-members");
            self.ada.post(&path, member.subject()).await.is(201);
        }
        project
    }
}

fn task_of(firing: &Value) -> &str {
    firing["linkedIssueId"].text()
}

async fn comments_on(task: &str, who: &Client) -> Value {
    who.get(&format!("issues/{task}/comments")).await.is(200)
}
