//! Who may change what about an agent.

use foldback_testkit::*;

/// The status that each caller gets for a change of each field. A rollback to a revision that
/// differs in that field must give the same status.
#[rustfmt::skip]
const GRID: [(&str, [u16; 7]); 12] = [
    //                  board CEO  self peer boss viewer stranger
    ("name",            [200, 200, 200, 403, 403, 403,   404]),
    ("title",           [200, 200, 200, 403, 403, 403,   404]),
    ("capabilities",    [200, 200, 200, 403, 403, 403,   404]),
    ("adapterType",     [200, 200, 200, 403, 403, 403,   404]),
    ("adapterConfig",   [200, 200, 200, 403, 403, 403,   404]),
    ("runtimeConfig",   [200, 200, 200, 403, 403, 403,   404]),
    ("role",            [200, 200, 403, 403, 403, 403,   404]),
    ("reportsTo",       [200, 200, 403, 403, 403, 403,   404]),
    ("a lower budget",  [200, 200, 403, 403, 403, 403,   404]),
    ("a higher budget", [200, 403, 403, 403, 403, 403,   404]),
    ("status",          [200, 200, 403, 403, 403, 403,   404]),
    ("permissions",     [400, 400, 403, 403, 403, 403,   404]),
];
const CALLERS: [&str; 7] = [
    "board",
    "CEO",
    "self",
    "a peer that may hire",
    "its manager",
    "a viewer",
    "another company",
];

fn change_of(row: &str) -> Value {
    match row {
        "adapterType" => json!({ row: "http" }),
        "adapterConfig" | "runtimeConfig" => json!({ row: { "model": "large" } }),
        "role" => json!({ row: "qa" }),
        "reportsTo" => json!({ row: null }),
        "a lower budget" => json!({ "budgetMonthlyCents": 50 }),
        "a higher budget" => json!({ "budgetMonthlyCents": 200 }),
        "status" => json!({ row: "paused" }),
        "permissions" => json!({ row: { "canCreateAgents": true } }),
        _ => json!({ row: "Changed" }),
    }
}

/// The company, the id of its CTO, and one client for each of `CALLERS`.
async fn company_with_callers(pool: PgPool) -> (Company, String, [Client; 7]) {
    let acme = Company::new(pool).await;
    let board = acme.member("maya").await;
    let agent = async |fields| {
        let id = acme.hire(fields).await;
        board.agent_acting_for_me(&id).await
    };
    let ceo = agent(json!({ "name": "CEO", "role": "ceo" })).await;
    let boss = agent(json!({ "name": "Boss" })).await;
    let peer = agent(json!({ "name": "HR", "permissions": { "canCreateAgents": true } })).await;
    let cto = agent(
        json!({ "name": "CTO", "role": "cto", "reportsTo": boss.id, "budgetMonthlyCents": 100 }),
    )
    .await;
    let viewer = acme.person("victor", Role::Viewer).await;
    let stranger = acme.app.company("Globex").await.owner;
    (
        acme,
        cto.id.clone(),
        [board, ceo, cto, peer, boss, viewer, stranger],
    )
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn patch_and_rollback_follow_one_grid(pool: PgPool) {
    let (acme, agent, callers) = company_with_callers(pool).await;
    let owner = &acme.owner;
    let path = format!("agents/{agent}");
    let original = owner.revisions(&agent).await[0].take();

    for (row, expected) in GRID {
        let by_board = owner.patch(&path, change_of(row)).await;
        let changed = owner.revisions(&agent).await[0].take();
        let is_configuration = by_board.status == 200 && row != "status";
        for ((caller, who), expected) in callers.iter().zip(CALLERS).zip(expected) {
            for rolls_back in [false, true] {
                // Only a change of configuration makes a revision to roll back to.
                if rolls_back && !is_configuration {
                    continue;
                }
                let reset = owner.roll_back(&original).await.is(200);
                let before = reset["revisionNumber"].as_u64().unwrap();
                let reply = if rolls_back {
                    caller.roll_back(&changed).await
                } else {
                    caller.patch(&path, change_of(row)).await
                };
                assert_eq!(
                    reply.status, expected,
                    "{row} by {who}, rollback: {rolls_back}: {}",
                    reply.text
                );
                let appended = u64::from(expected == 200 && is_configuration);
                assert_eq!(
                    owner.get(&path).await.is(200)["revisionNumber"],
                    before + appended,
                    "{row} by {who}"
                );
            }
        }
        owner.roll_back(&original).await.is(200);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn permissions_status_and_history_have_their_own_rows(pool: PgPool) {
    let (_, agent, callers) = company_with_callers(pool).await;
    for (method, route, expected) in [
        ("PATCH", "permissions", [200, 200, 403, 403, 403, 403, 404]),
        ("POST", "pause", [200, 200, 403, 403, 403, 403, 404]),
        ("POST", "resume", [200, 200, 403, 403, 403, 403, 404]),
        ("POST", "keys", [201, 403, 403, 403, 403, 403, 404]),
        ("GET", "configuration", [200, 200, 200, 403, 403, 200, 404]),
        (
            "GET",
            "config-revisions",
            [200, 200, 200, 403, 403, 200, 404],
        ),
        ("GET", "config-diff", [200, 200, 200, 403, 403, 200, 404]),
    ] {
        for ((caller, who), expected) in callers.iter().zip(CALLERS).zip(expected) {
            let reply = caller
                .send(method, &format!("agents/{agent}/{route}"), ())
                .await;
            assert_eq!(reply.status, expected, "{route} by {who}");
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_ceo_patches_the_cto_and_loses_that_right_with_its_role(pool: PgPool) {
    let (acme, _, [_, ceo, ..]) = company_with_callers(pool).await;
    let patched = ceo
        .patch("agents/cto", json!({ "title": "Chief" }))
        .await
        .is(200);
    assert_eq!(patched["title"], "Chief");

    ceo.patch("agents/cto", json!({ "budgetMonthlyCents": 0 }))
        .await
        .fails(403, "removes its limit");
    acme.owner
        .patch("agents/ceo", json!({ "role": "general" }))
        .await
        .is(200);
    ceo.patch("agents/cto", json!({ "title": "Chef" }))
        .await
        .is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_terminated_agent_stays_so_and_keeps_its_history(pool: PgPool) {
    let (acme, agent, [_, _, cto, _, boss, ..]) = company_with_callers(pool).await;
    let owner = &acme.owner;
    let path = format!("agents/{agent}");
    assert_eq!(
        cto.get("agents/me").await.is(200)["chainOfCommand"].each("name"),
        ["Boss"]
    );
    assert_eq!(
        owner.get("C/org").await.is(200)[1]["reports"].each("name"),
        ["CTO"]
    );

    owner.post("agents/boss/terminate", json!({})).await.is(200);
    boss.get("agents/me").await.is(401);
    assert_eq!(
        owner.get("C/org").await.is(200).each("name"),
        ["CEO", "HR", "CTO"]
    );

    owner
        .patch(&path, json!({ "status": "running" }))
        .await
        .fails(422, "status can be set to");
    owner
        .patch(&path, json!({ "status": "terminated" }))
        .await
        .is(200);
    owner
        .patch(&path, json!({ "status": "idle" }))
        .await
        .fails(409, "agent_not_active");
    owner
        .post(&format!("{path}/resume"), json!({}))
        .await
        .fails(409, "agent_not_active");
    owner.delete(&path).await.fails(409, "history is kept");
    assert_eq!(owner.revisions(&agent).await.each("source"), ["create"]);
}
