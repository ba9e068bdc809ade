//! Budgets and prices are checked before each call.

use futures::future::join_all;

use super::*;

async fn set_budget(world: &World, path: &str, cents: u32) {
    let budget = json!({ "budgetMonthlyCents": cents });
    world.acme.owner.patch(path, budget).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_call_that_reaches_an_agents_budget_is_its_last(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let other = world.run("Other", "open").await;
    set_budget(
        &world,
        &format!("agents/{}/budgets", engine.run.agent_id),
        200,
    )
    .await;

    for caller in [&engine, &other, &engine, &other] {
        let call = caller.call("/v1/messages", hello());
        world.asked().await.answer(200, answer());
        call.reply().await.is(200);
    }
    let refused = engine.call("/v1/messages", hello()).reply().await;
    assert!(
        refused.is(403)["error"]["message"]
            .text()
            .contains("budget")
    );
    assert!(world.was_not_asked().await);
    let run = engine.state().await;
    assert_eq!(run["status"], "cancelled");
    assert_eq!(run["errorCode"], "agent_stopped");
    assert_eq!(other.state().await["status"], "running");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn concurrent_runs_exceed_the_companys_budget_by_one_call_at_most(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let mut engines = Vec::new();
    for name in ["A", "B", "C", "D"] {
        engines.push(world.run(name, "open").await);
    }
    set_budget(&world, "C/budgets", 300).await;

    let calls = engines.iter().cycle().take(12);
    let replies = join_all(calls.map(|engine| engine.call("/v1/messages", hello()).reply()));
    let provider = async {
        loop {
            world.asked().await.answer(200, answer());
        }
    };
    let replies = tokio::select! {
        replies = replies => replies,
        () = provider => unreachable!(),
    };
    let count = |status: u16| {
        replies
            .iter()
            .filter(|reply| reply.status == status)
            .count()
    };
    assert_eq!((count(200), count(403)), (3, 9));
    let summary = world.acme.owner.get("C/costs/summary").await.is(200);
    assert_eq!(summary["spendCents"].as_f64(), Some(330.0));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn calls_run_side_by_side_while_the_budget_has_room_for_them(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    set_budget(&world, "C/budgets", 1_000_000).await;
    let calls = [(); 3].map(|()| engine.call("/v1/messages", hello()));
    for asked in [
        world.asked().await,
        world.asked().await,
        world.asked().await,
    ] {
        asked.answer(200, answer());
    }
    join_all(calls.map(Pending::reply)).await;
    assert_eq!(engine.used().await[0], 330.0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_call_has_the_present_price_and_needs_one_only_under_a_budget(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let owner = &world.acme.owner;
    let engine = world.run("Scout", "open").await;
    let mut unpriced = hello();
    unpriced["model"] = "words-of-the-run".into();
    let call = engine.call("/v1/messages", &unpriced);
    world.asked().await.answer(200, answer());
    call.reply().await.is(200);
    assert_eq!(engine.state().await["usageJson"]["hasUnmetered"], true);
    assert!(!world.acme.app.dump().await.contains("words-of-the-run"));

    let prices =
        json!([{ "model": "m", "inputCentsPerMillion": 100_000, "outputCentsPerMillion": 25_000 }]);
    let path = format!("model-connections/{}", world.connection.id);
    owner
        .patch(&path, json!({ "prices": prices }))
        .await
        .is(200);
    let call = engine.call("/v1/messages", hello());
    world.asked().await.answer(200, answer());
    call.reply().await.is(200);
    assert_eq!(engine.used().await[0], 1.25);

    set_budget(&world, "C/budgets", 1000).await;
    engine.call("/v1/messages", &unpriced).reply().await.is(403);
    assert!(world.was_not_asked().await);
    let run = engine.state().await;
    assert_eq!(run["errorCode"], "model_not_priced");
    assert!(run["error"].text().contains("words-of-the-run"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_wait_for_a_budget_shows_on_the_run(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    set_budget(&world, "C/budgets", 300).await;
    let calls = [(); 2].map(|()| engine.call("/v1/messages", hello()));
    let first = world.asked().await;
    wait_until("warned", async || !engine.warnings().await.is_empty()).await;

    first.answer(200, answer());
    world.asked().await.answer(200, answer());
    for call in calls {
        call.reply().await.is(200);
    }
    let warning = "A model call had to wait, because the calls under way may use up a budget";
    assert_eq!(engine.warnings().await, [warning]);
}
