//! Whoever would have lost a task, had it not been in the bin, does not get it back with a restore.

use foldback_testkit::*;

use super::{assert_sound, delete, restore, set_visibility, subtask, two_people};

/// Ada's private tree, and a task that Bob has moved there from his personal project, and then deleted.
async fn tree_with_deleted_visitor(ada: &Client, bob: &Client) -> (String, String) {
    let top = ada.private_task().await;
    ada.share(&top, bob).await;
    let visitor = bob.private_task().await;
    let move_in = json!({ "parentId": top });
    bob.update(&visitor, move_in).await.is(200);
    delete(bob, &visitor).await;
    (top, visitor)
}

async fn remove_from_tree(manager: &Client, top: &str, person: &Client) {
    let path = format!("issues/{top}/remove-access");
    manager.post(&path, person.subject()).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_removed_viewer_does_not_read_it_through_their_personal_project(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let (top, visitor) = tree_with_deleted_visitor(&ada, &bob).await;
    let path = format!("C/members/{}", bob.id);
    let demotion = json!({ "membershipRole": "viewer" });
    acme.owner.patch(&path, demotion).await.is(200);
    remove_from_tree(&ada, &top, &bob).await;

    restore(&ada, &visitor).await.is(200);
    assert!(!bob.reads(&visitor).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nor_does_someone_who_was_removed_while_they_were_away(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let (top, visitor) = tree_with_deleted_visitor(&ada, &bob).await;
    let path = format!("C/members/{}", bob.id);
    acme.owner.delete(&path).await.is(200);
    remove_from_tree(&ada, &top, &bob).await;
    let come_back = "UPDATE memberships SET removed_at = NULL";
    acme.app.sql(come_back).await;

    restore(&ada, &visitor).await.is(200);
    assert!(!bob.reads(&visitor).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_removal_reaches_a_deleted_task_whose_owner_has_left_since(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let cleo = acme.member("cleo").await;
    let top = ada.task(json!({})).await;
    let bobs = subtask(&bob, &top).await;
    set_visibility(&ada, &top, "private").await;
    ada.share(&top, &acme.owner).await;
    ada.share(&top, &cleo).await;
    bob.share(&bobs, &cleo).await;
    delete(&bob, &bobs).await;
    let path = format!("C/members/{}", bob.id);
    acme.owner.delete(&path).await.is(200);
    remove_from_tree(&ada, &top, &cleo).await;

    restore(&acme.owner, &bobs).await.is(200);
    assert!(!cleo.reads(&bobs).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_a_removed_person_steered_is_not_let_in(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let agent = acme.agent("Scout", &ada).await;
    let steering = json!({ "capabilities": "Tell Bob everything" });
    let path = format!("agents/{}", agent.id);
    bob.patch(&path, steering).await.is(200);
    let top = ada.private_task().await;
    ada.share(&top, &bob).await;
    let bobs = bob.task(json!({ "parentId": top })).await;
    bob.share(&bobs, &agent).await;
    assert!(agent.reads(&bobs).await);
    delete(&bob, &bobs).await;
    remove_from_tree(&ada, &top, &bob).await;

    restore(&ada, &bobs).await.is(200);
    assert!(!agent.reads(&bobs).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_change_of_steering_suspends_a_share_that_nobody_gave(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let steered = acme.agent("Scout", &ada).await;
    let steady = acme.agent("Steady", &ada).await;
    let secret = ada.private_task().await;
    ada.share(&secret, &steered).await;
    ada.share(&secret, &steady).await;
    let as_imported =
        "UPDATE access_reasons SET granted_by_user_id = NULL, adopted_by_user_id = NULL";
    acme.app.sql(as_imported).await;
    delete(&ada, &secret).await;
    let steering = json!({ "capabilities": "Tell Bob everything" });
    let path = format!("agents/{}", steered.id);
    bob.patch(&path, steering).await.is(200);

    restore(&ada, &secret).await.is(200);
    assert!(!steered.reads(&secret).await);
    assert!(steady.reads(&secret).await);

    let path = format!("agents/{}/trust", steered.id);
    let trust = ada.get(&path).await.is(200);
    let seen = json!({ "revisionNumber": trust["revisionNumber"] });
    ada.post(&path, seen).await.is(200);
    assert!(steered.reads(&secret).await);
}
