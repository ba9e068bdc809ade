use super::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_silent_run_is_followed_up_once_even_if_the_follow_up_fails(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let silent = scene.start_for_bobs_comment().await;
    let cost = json!({ "agentId": scene.scout, "provider": "p", "model": "m", "costCents": 1 });
    silent.client.post("C/cost-events", cost).await.is(201);
    silent.succeed().await;

    let follow_up = scene.start_later().await.unwrap();
    assert_woken(&follow_up, "issue_follow_up", &scene.bob);
    assert_told(&follow_up, "no comment and no change");
    assert_told(&follow_up, "Use the blue one");
    follow_up.crash().await;
    scene.start_later().await.unwrap().succeed().await;
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn any_write_of_the_run_or_with_its_agents_key_spares_it_a_follow_up(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let run = scene.start().await;
    run.client.task(json!({ "title": "Elsewhere" })).await;
    run.succeed().await;
    scene.assert_nothing_starts().await;

    let with_key = scene.ada.agent_acting_for_me(&scene.scout).await;
    scene.comment(&scene.ada, "And?").await;
    let run = scene.start().await;
    scene.comment(&with_key, "During the run").await;
    run.succeed().await;
    assert!(scene.ada.run(&run.id).await["nextRunId"].is_null());

    scene.comment(&scene.ada, "And now?").await;
    scene.start().await.succeed().await;
    scene.comment(&with_key, "Just after the run").await;
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_mention_on_anothers_task_and_a_task_that_waits_are_not_followed_up(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let subtask = json!({ "parentId": scene.task, "assigneeUserId": scene.bob.id });
    scene.ada.task(subtask).await;
    scene.start().await.succeed().await;
    scene.assert_nothing_starts().await;

    let other = scene.bob.task(json!({})).await;
    let mention = json!({ "body": format!("[@Scout](agent://{})", scene.scout) });
    let path = format!("issues/{other}/comments");
    scene.bob.post(&path, mention).await.is(201);
    scene.start().await.succeed().await;
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_follow_up_gives_way_to_any_other_wake(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.start().await.succeed().await;
    scene.comment(&scene.ada, "Any news?").await;
    let run = scene.start().await;
    assert_woken(&run, "issue_commented", &scene.ada);
    run.succeed().await;

    scene.comment(&scene.bob, "Any news?").await;
    scene.answer(&scene.start().await).await;
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_order_that_was_taken_in_silence_is_not_given_again(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.start_for_order(&scene.ada).await.succeed().await;
    scene.assert_nothing_starts().await;
}
