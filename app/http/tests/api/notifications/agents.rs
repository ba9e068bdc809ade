//! What a person hears of their agent.

use foldback_service::runs::Ending;
use foldback_testkit::*;

use super::{comment, follow, inbox, kinds};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn your_agents_acts_tell_you(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.agent("Scout", &ada).await;
    let task = ada.task(json!({})).await;
    comment(&agent, &task, "Found it").await;

    let items = inbox(&ada).await;
    assert_eq!(items.each("actorType"), ["agent"]);
    assert_eq!(items[0]["actorName"], "Scout");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_finished_run_stands_for_all_that_it_told_its_person(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let scout = acme.worker("Scout").await;
    let task = ada.task(json!({ "assigneeAgentId": scout })).await;
    follow(&ben, &task).await;
    let run = acme.next_run().await.unwrap();
    comment(&run.client, &task, "Halfway").await;
    let closing = json!({ "status": "done", "comment": "All done" });
    run.client.update(&task, closing).await.is(200);
    run.succeed().await;

    let items = inbox(&ada).await;
    assert_eq!(items.each("kind"), ["agent_finished"]);
    assert_eq!(items[0]["snippet"], "All done");
    assert_eq!(items[0]["newStatus"], "done");
    assert_eq!(items[0]["runId"], run.id);
    assert_eq!(kinds(&ben).await, ["commented", "commented"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn retries_and_follow_ups_make_one_item_at_their_end(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    ada.task(json!({ "assigneeAgentId": scout })).await;
    acme.next_run().await.unwrap().crash().await;
    acme.app.skip_waits().await;
    acme.next_run().await.unwrap().succeed().await;
    assert_eq!(inbox(&ada).await, json!([]));

    acme.app.skip_waits().await;
    acme.next_run().await.unwrap().succeed().await;

    assert_eq!(kinds(&ada).await, ["agent_finished"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_conversation_has_one_item_for_its_latest_answer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    let question = json!({ "agentId": scout, "body": "How many seats?" });
    ada.post("C/conversations", question).await.is(201);
    let first = acme.next_run().await.unwrap();
    first
        .run
        .finish(Ending::success(), "Ten", "")
        .await
        .unwrap();
    comment(&ada, "ACM-1", "And now?").await;
    let second = acme.next_run().await.unwrap();
    second
        .run
        .finish(Ending::success(), "Eleven", "")
        .await
        .unwrap();

    let items = inbox(&ada).await;
    assert_eq!(items.each("kind"), ["agent_finished"]);
    assert_eq!(items[0]["snippet"], "Eleven");
    assert_eq!(items[0]["isConversation"], true);
}
