use foldback_testkit::*;

async fn decide(by: &Client, hire: &Value, verb: &str) -> Reply {
    by.post(
        &format!("approvals/{}/{verb}", hire["approval"]["id"].text()),
        json!({ "decisionNote": "Noted" }),
    )
    .await
}

async fn status(by: &Client, hire: &Value) -> Value {
    by.get(&format!("agents/{}", hire["agent"]["id"].text()))
        .await
        .is(200)["status"]
        .take()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hire_waits_for_the_board(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let other = acme.agent("Other", &acme.owner).await;
    let hire = owner
        .post("C/agent-hires", json!({ "name": "Scout" }))
        .await
        .is(201);
    assert_eq!(status(owner, &hire).await, "pending_approval");
    assert_eq!(hire["approval"]["payload"]["agentId"], hire["agent"]["id"]);

    owner
        .post("agents/scout/keys", json!({}))
        .await
        .fails(409, "agent_not_active");
    owner
        .post(
            "C/issues",
            json!({ "title": "x", "assigneeAgentId": hire["agent"]["id"] }),
        )
        .await
        .fails(422, "approved");
    decide(&other, &hire, "approve")
        .await
        .fails(403, "Board access required");

    assert_eq!(
        decide(owner, &hire, "approve").await.is(200)["decisionNote"],
        "Noted"
    );
    decide(owner, &hire, "approve").await.is(200);
    decide(owner, &hire, "reject")
        .await
        .fails(422, "already_decided");
    assert_eq!(status(owner, &hire).await, "idle");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_rejected_hire_is_terminated_and_frees_its_name(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let hire = async || {
        owner
            .post("C/agent-hires", json!({ "name": "QA" }))
            .await
            .is(201)
    };

    let first = hire().await;
    assert_eq!(hire().await["agent"]["name"], "QA 2");

    decide(&owner, &first, "reject").await.is(200);
    assert_eq!(status(&owner, &first).await, "terminated");

    hire().await;
    assert_eq!(
        owner.get("C/agents").await.is(200).each("name"),
        ["QA 2", "QA"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hire_gets_no_more_than_its_requester_holds(pool: PgPool) {
    let acme = Company::new(pool).await;
    let plain = acme.agent("Plain", &acme.owner).await;
    plain
        .post("C/agent-hires", json!({ "name": "X" }))
        .await
        .fails(403, "canCreateAgents");
    let recruiter = acme
        .hire(json!({
            "name": "HR",
            "permissions": { "canCreateAgents": true, "canAssignTasks": false },
        }))
        .await;
    let recruiter = acme.owner.agent_acting_for_me(&recruiter).await;
    recruiter
        .post("C/agent-hires", json!({ "name": "X", "role": "ceo" }))
        .await
        .is(403);
    recruiter
        .post(
            "C/agent-hires",
            json!({ "name": "X", "permissions": { "canAssignTasks": true } }),
        )
        .await
        .is(403);

    let hire = recruiter
        .post("C/agent-hires", json!({ "name": "X" }))
        .await
        .is(201);
    assert_eq!(
        hire["agent"]["permissions"],
        json!({ "canCreateAgents": false, "canAssignTasks": false })
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_key_acts_for_whoever_made_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let noor = acme.member("noor").await;
    let agent = acme.agent("Scout", &maya).await;
    assert_eq!(agent.get("agents/me").await.is(200)["name"], "Scout");

    maya.get("agents/me").await.is(401);
    agent.get("cli-auth/me").await.is(401);
    for (path, body) in [
        ("agents/scout/keys", json!({})),
        ("board-api-keys", json!({})),
        ("companies", json!({ "name": "X" })),
    ] {
        agent
            .post(path, body)
            .await
            .fails(403, "Board access required");
    }

    let task_id = agent.task(json!({})).await;
    let task = agent.issue(&task_id).await;
    assert_eq!(task["responsibleUserId"], maya.id);
    assert_eq!(task["createdByAgentId"], agent.id);

    agent
        .post(
            "C/issues",
            json!({ "title": "x", "responsibleUserId": noor.id }),
        )
        .await
        .is(403);

    let keys = noor.get("agents/scout/keys").await.is(200);
    let key = format!("agents/scout/keys/{}", keys[0]["id"].text());
    noor.delete(&key).await.fails(403, "admin_required");
    agent.get("agents/me").await.is(200);
    maya.delete(&key).await.is(200);
    agent.get("agents/me").await.is(401);
}
