//! A budget's stop, and its incident, follow the present figures.

use foldback_service::runs::keep_up;
use foldback_testkit::*;

/// Acme with the agent Scout, whose budget is $5.
struct Scene {
    acme: Company,
    agent: String,
}

impl Scene {
    async fn new(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        let agent = acme.worker("Scout").await;
        let scene = Self { acme, agent };
        scene.set_budget("agents/scout", 500).await;
        scene
    }

    /// `holder` is the path of an agent, or `C` for the company.
    async fn set_budget(&self, holder: &str, cents: i32) {
        let path = format!("{holder}/budgets");
        self.acme
            .owner
            .patch(&path, json!({ "budgetMonthlyCents": cents }))
            .await
            .is(200);
    }

    async fn spend(&self, cents: impl Into<Value>) {
        let cents: Value = cents.into();
        let event =
            json!({ "agentId": self.agent, "provider": "p", "model": "m", "costCents": cents });
        self.acme.owner.post("C/cost-events", event).await.is(201);
    }

    async fn overview(&self) -> Value {
        self.acme.owner.get("C/budgets/overview").await.is(200)
    }

    async fn incidents(&self) -> Value {
        self.overview().await["activeIncidents"].take()
    }

    /// The agent's status, the reason for a pause, and its budget.
    async fn state(&self) -> Value {
        let agent = self
            .acme
            .owner
            .get(&format!("agents/{}", self.agent))
            .await
            .is(200);
        json!([
            agent["status"],
            agent["pauseReason"],
            agent["budgetMonthlyCents"]
        ])
    }

    async fn approval_of(&self, incident: &Value) -> Value {
        let path = format!("approvals/{}", incident["approvalId"].text());
        self.acme.owner.get(&path).await.is(200)
    }

    async fn waiting_for(&self, run: &Value) -> Value {
        self.acme.owner.run(run["id"].text()).await["waitingFor"].take()
    }

    /// Moves all spending and all decisions into last month.
    async fn end_month(&self) {
        let earlier = "UPDATE daily_costs SET day = day - 31;
            UPDATE budget_incidents SET created_at = created_at - interval '31 days';
            UPDATE approvals SET decided_at = decided_at - interval '31 days'";
        self.acme.app.sql(earlier).await;
        keep_up(&self.acme.app.service).await.unwrap();
    }
}

async fn resolve(by: &Client, incident: &Value, body: Value) -> Reply {
    let path = format!("C/budget-incidents/{}/resolve", incident["id"].text());
    by.post(&path, body).await
}

async fn decide(by: &Client, incident: &Value, verb: &str, body: Value) -> Reply {
    let path = format!("approvals/{}/{verb}", incident["approvalId"].text());
    by.post(&path, body).await
}

fn keep_paused() -> Value {
    json!({ "action": "keep_paused" })
}

fn raise_to(amount: Option<i32>) -> Value {
    json!({ "action": "raise_budget_and_resume", "amount": amount })
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_incident_holds_the_present_figures_and_its_default_raise_is_enough(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    scene.spend(399).await;
    assert_eq!(scene.overview().await["policies"].each("status"), ["ok"]);

    scene.spend(26).await;
    assert_eq!(
        scene.overview().await["policies"].each("status"),
        ["warning"]
    );

    scene.spend(425).await;
    let opened = scene.incidents().await;
    let seen = scene.approval_of(&opened[0]).await;
    scene.spend(600).await;

    let incidents = scene.incidents().await;
    assert_eq!(incidents.each("scopeType"), ["agent"]);

    let incident = &incidents[0];
    assert_eq!(incident["amountObserved"], 1450);

    let payload = scene.approval_of(incident).await["payload"].take();
    assert_eq!(payload["spentCents"], 1450);
    assert_eq!(payload["proposedBudgetCents"], 1950);

    let outdated = json!({ "expectedUpdatedAt": seen["updatedAt"] });
    decide(owner, incident, "approve", outdated)
        .await
        .fails(409, "stale_revision");
    resolve(owner, incident, raise_to(Some(1450)))
        .await
        .fails(422, "above the 1450 cents");
    assert_eq!(
        resolve(owner, incident, raise_to(None)).await.is(200)["status"],
        "resolved"
    );
    assert_eq!(scene.state().await, json!(["idle", null, 1950]));
    assert_eq!(scene.approval_of(incident).await["status"], "approved");
    assert_eq!(
        owner.revisions(&scene.agent).await[0]["changedKeys"],
        json!(["budgetMonthlyCents"])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn reports_that_cross_open_one_incident_whose_approval_raises_the_budget(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    let agent = owner.agent_acting_for_me(&scene.agent).await;
    agent
        .patch("agents/scout/budgets", json!({ "budgetMonthlyCents": 1 }))
        .await
        .is(403);
    futures::future::join_all((0..3).map(|_| scene.spend(250))).await;
    assert_eq!(scene.state().await, json!(["paused", "budget", 500]));

    let pending = owner.get("C/approvals?status=pending").await.is(200);
    assert_eq!(pending.each("type"), ["budget_override_required"]);

    let incidents = scene.incidents().await;
    decide(owner, &incidents[0], "approve", json!({}))
        .await
        .is(200);
    assert_eq!(scene.state().await, json!(["idle", null, 1250]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn editing_the_budget_moves_or_closes_the_incident(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.spend(850).await;
    let first = scene.incidents().await[0].take();

    scene.set_budget("agents/scout", 600).await;
    let incidents = scene.incidents().await;
    assert_eq!(incidents.each("id"), [first["id"].text()]);
    assert_eq!(incidents[0]["amountLimit"], 600);

    for enough in [2000, 0] {
        let incident = scene.incidents().await[0].take();
        scene.set_budget("agents/scout", enough).await;
        assert_eq!(scene.incidents().await, json!([]));
        assert_eq!(scene.state().await, json!(["idle", null, enough]));
        assert_eq!(scene.approval_of(&incident).await["status"], "cancelled");
        let late = resolve(&scene.acme.owner, &incident, keep_paused()).await;
        late.fails(422, "resolved already");

        // Lowering it asks again, even at an amount that was asked about before.
        scene.set_budget("agents/scout", 600).await;
        assert_eq!(scene.state().await, json!(["paused", "budget", 600]));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn terminating_the_agent_closes_its_incident(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    scene.spend(500).await;
    owner
        .post("agents/scout/terminate", json!({}))
        .await
        .is(200);
    assert_eq!(scene.incidents().await, json!([]));
    assert_eq!(
        owner.get("C/approvals?status=pending").await.is(200),
        json!([])
    );

    let totals = owner.get("C/dashboard").await.is(200)["budgets"].take();
    assert_eq!(totals, json!({ "activeIncidents": 0, "pausedAgents": 0 }));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_is_kept_paused_says_so_until_its_budget_is_raised(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    let run = owner.wake(&scene.agent, None).await;
    scene.spend(500).await;

    let incident = scene.incidents().await[0].take();
    assert_eq!(
        resolve(owner, &incident, keep_paused()).await.is(200)["status"],
        "dismissed"
    );

    scene.spend(1).await;
    assert_eq!(scene.incidents().await, json!([]));

    owner
        .post("agents/scout/resume", json!({}))
        .await
        .fails(422, "over_budget");
    owner
        .patch("agents/scout", json!({ "status": "active" }))
        .await
        .fails(422, "over_budget");
    assert_eq!(scene.state().await, json!(["paused", "budget", 500]));
    assert_eq!(scene.waiting_for(&run).await, "agent_budget");
    assert!(scene.acme.next_run().await.is_none());

    scene.set_budget("agents/scout", 900).await;
    assert_eq!(scene.acme.next_run().await.unwrap().id, run["id"].text());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_persons_pause_outlasts_the_budgets(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    scene.spend(500).await;
    let both = json!({ "budgetMonthlyCents": 600, "status": "paused" });
    owner.patch("agents/scout", both).await.is(200);
    assert_eq!(scene.state().await, json!(["paused", "manual", 600]));

    scene.spend(100).await;
    scene.end_month().await;
    assert_eq!(scene.incidents().await, json!([]));
    assert_eq!(scene.state().await, json!(["paused", "manual", 600]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_month_lifts_every_stop_and_asks_anew(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    scene.set_budget("C", 500).await;
    let run = owner.wake(&scene.agent, None).await;
    scene.spend(500).await;

    let incidents = scene.incidents().await;
    for incident in incidents.as_array().unwrap() {
        if incident["scopeType"] == "agent" {
            resolve(owner, incident, keep_paused()).await.is(200);
        }
    }
    assert_eq!(scene.incidents().await.each("scopeType"), ["company"]);

    scene.end_month().await;
    assert_eq!(scene.incidents().await, json!([]));
    assert_eq!(
        scene.overview().await["policies"].each("status"),
        ["ok", "ok"]
    );
    assert_eq!(scene.state().await, json!(["idle", null, 500]));
    assert_eq!(scene.acme.next_run().await.unwrap().id, run["id"].text());

    scene.spend(500).await;
    assert_eq!(scene.overview().await["pendingApprovalCount"], 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_companys_budget_stops_every_agent_and_only_an_admin_answers(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    let ada = scene.acme.member("ada").await;
    let frugal = scene.acme.worker("Frugal").await;
    let run = owner.wake(&frugal, None).await;
    scene.spend(10).await;
    scene.set_budget("C", 10).await;
    assert!(scene.acme.next_run().await.is_none());
    assert_eq!(scene.waiting_for(&run).await, "company_budget");

    let incident = scene.incidents().await[0].take();
    for verb in ["approve", "reject", "request-revision", "resubmit"] {
        decide(&ada, &incident, verb, json!({}))
            .await
            .fails(403, "admin_required");
    }

    for body in [keep_paused(), raise_to(None)] {
        resolve(&ada, &incident, body)
            .await
            .fails(403, "admin_required");
    }
    decide(owner, &incident, "approve", json!({})).await.is(200);
    assert_eq!(owner.get("C").await.is(200)["budgetMonthlyCents"], 20);
    assert!(scene.acme.next_run().await.is_some());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_budget_that_is_reached_without_a_request_stops_its_agent_too(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let app = &scene.acme.app;
    scene.spend(1).await;
    app.sql("UPDATE daily_costs SET cost_cents = 500").await;
    keep_up(&app.service).await.unwrap();
    assert_eq!(scene.state().await, json!(["paused", "budget", 500]));

    // Format 1 can hold an agent that was resumed after its incident was dismissed.
    let incidents = scene.incidents().await;
    resolve(&scene.acme.owner, &incidents[0], keep_paused())
        .await
        .is(200);
    app.sql("UPDATE agents SET status = 'idle', pause_reason = NULL")
        .await;
    keep_up(&app.service).await.unwrap();
    assert_eq!(scene.state().await, json!(["paused", "budget", 500]));
    assert_eq!(scene.incidents().await, json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_budget_counts_fractions_of_a_cent_and_stays_whole(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.spend(499.9997).await;
    assert_eq!(scene.state().await, json!(["idle", null, 500]));

    scene.spend(0.0003).await;
    assert_eq!(scene.state().await, json!(["paused", "budget", 500]));
    assert_eq!(scene.incidents().await[0]["amountObserved"], json!(500));

    scene.spend(0.25).await;
    let incident = scene.incidents().await[0].take();
    assert_eq!(incident["amountObserved"], 500.25);
    let request = scene.approval_of(&incident).await;
    assert_eq!(request["payload"]["spentCents"], 500.25);

    let owner = &scene.acme.owner;
    resolve(owner, &incident, raise_to(Some(500)))
        .await
        .fails(422, "500.25 cents");
    resolve(owner, &incident, raise_to(None)).await.is(200);
    assert_eq!(scene.state().await, json!(["idle", null, 1001]));

    let fraction = json!({ "budgetMonthlyCents": 1000.5 });
    owner
        .patch("agents/scout/budgets", fraction)
        .await
        .fails(400, "whole number");
}
