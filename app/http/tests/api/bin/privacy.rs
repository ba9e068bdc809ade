//! An entry is as private as it was, and nobody gains access by way of the bin.

use foldback_testkit::*;

use super::{
    assert_missing, assert_sound, bin_of, delete, private_subtask, purge, restore, restore_entry,
    set_visibility, subtask, two_people,
};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_entry_is_for_those_who_managed_it(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let agent = acme.agent("Scout", &ada).await;
    let stranger = acme.app.company("Other").await.owner;
    let open = ada.task(json!({})).await;
    let secret = ada.private_task().await;
    ada.share(&secret, &bob).await;
    delete(&ada, &open).await;
    delete(&ada, &secret).await;
    let late_admin = acme.person("late", Role::Admin).await;

    assert_eq!(bin_of(&ada).await.items().len(), 2);
    assert_eq!(bin_of(&acme.owner).await.each("id"), [open.as_str()]);
    assert_missing(&acme.owner, &secret).await;
    for person in [&bob, &late_admin, &stranger] {
        assert_missing(person, &open).await;
        assert_missing(person, &secret).await;
    }
    agent.get("C/bin").await.fails(403, "board_required");
    restore(&agent, &open).await.is(404);
    restore_entry(&agent, &open).await.is(404);
    purge(&agent, &open).await.is(404);

    restore(&ada, &secret).await.is(200);
    assert!(bob.reads(&secret).await);
    assert!(!acme.owner.reads(&secret).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_count_leaves_out_a_hidden_subtask_that_comes_back_too(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let top = ada.task(json!({})).await;
    let secret = private_subtask(&ada, &top).await;
    delete(&ada, &top).await;

    assert_eq!(bin_of(&ada).await[0]["subtaskCount"], 1);
    assert_eq!(bin_of(&acme.owner).await[0]["subtaskCount"], 0);
    assert_eq!(restore(&acme.owner, &top).await.is(200)["subtaskCount"], 0);
    assert!(ada.reads(&secret).await);
    assert!(!acme.owner.reads(&secret).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_revoked_share_above_takes_the_entry_away(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let top = ada.private_task().await;
    let grant = ada.share(&top, &acme.owner).await;
    let child = subtask(&ada, &top).await;
    delete(&acme.owner, &child).await;
    assert_eq!(bin_of(&acme.owner).await.each("id"), [child.as_str()]);

    ada.revoke(&top, &grant).await.is(200);
    assert_missing(&acme.owner, &child).await;
    restore(&ada, &child).await.is(200);
    assert!(!acme.owner.reads(&child).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_open_task_comes_back_as_private_as_its_parent_now_is(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.task(json!({})).await;
    let child = subtask(&bob, &top).await;
    let below = subtask(&bob, &child).await;
    delete(&bob, &child).await;
    set_visibility(&ada, &top, "private").await;

    assert_missing(&acme.owner, &child).await;
    let entry = &bin_of(&bob).await[0];
    assert_eq!(entry["visibility"], "open");
    assert_eq!(entry["restoredVisibility"], "private");
    let restored = restore(&bob, &child).await.is(200);
    assert_eq!(restored["notes"], json!(["made_private"]));
    assert!(ada.reads(&below).await);
    assert!(!acme.owner.reads(&below).await);
    assert!(!bob.reads(&top).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_the_parent_meanwhile_opens_no_secret(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.task(json!({})).await;
    let secret = private_subtask(&bob, &top).await;
    delete(&bob, &secret).await;
    set_visibility(&ada, &top, "private").await;

    let restored = restore(&bob, &secret).await.is(200);
    assert_eq!(restored["notes"], json!(["sealed"]));
    assert_eq!(restored["parentId"], top);
    assert!(!ada.reads(&secret).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn opening_the_parent_and_hiding_it_again_opens_no_secret(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.private_task().await;
    let secret = subtask(&ada, &top).await;
    delete(&ada, &secret).await;
    set_visibility(&ada, &top, "open").await;
    set_visibility(&acme.owner, &top, "private").await;
    ada.share(&top, &bob).await;

    restore(&ada, &secret).await.is(200);
    assert!(!bob.reads(&secret).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_detached_secret_is_sealed_under_a_parent_that_comes_back_private(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.task(json!({})).await;
    let middle = subtask(&ada, &top).await;
    let secret = private_subtask(&bob, &middle).await;
    let published = private_subtask(&bob, &middle).await;
    delete(&ada, &middle).await;
    set_visibility(&ada, &top, "private").await;
    set_visibility(&bob, &published, "open").await;

    restore(&ada, &middle).await.is(200);
    assert_eq!(bob.issue(&secret).await["parentId"], middle);
    assert!(!ada.reads(&secret).await);
    assert_eq!(acme.owner.issue(&published).await["parentId"], Value::Null);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn removal_from_a_tree_reaches_into_the_bin(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.private_task().await;
    ada.share(&top, &bob).await;
    let fields = json!({ "parentId": top, "assigneeUserId": bob.id, "status": "in_progress" });
    let bobs = bob.task(fields).await;
    let below = subtask(&bob, &bobs).await;
    delete(&bob, &below).await;
    delete(&bob, &bobs).await;

    let path = format!("issues/{top}/remove-access");
    ada.post(&path, bob.subject()).await.is(200);
    for task in [&bobs, &below] {
        assert_missing(&bob, task).await;
        let restored = restore(&ada, task).await.is(200);
        assert_eq!(restored["responsibleUserId"], ada.id);
        assert_eq!(restored["assigneeUserId"], Value::Null);
        assert!(!bob.reads(task).await);
    }
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_share_stays_ended_for_someone_who_left_and_came_back(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let secret = ada.private_task().await;
    ada.share(&secret, &bob).await;
    delete(&ada, &secret).await;
    let path = format!("C/members/{}", bob.id);
    acme.owner.delete(&path).await.is(200);
    acme.app
        .sql("UPDATE memberships SET removed_at = NULL")
        .await;

    restore(&ada, &secret).await.is(200);
    assert!(!bob.reads(&secret).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_its_parent_takes_no_task_out_of_its_birthplace(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.private_task().await;
    ada.share(&top, &bob).await;
    let middle = subtask(&bob, &top).await;
    let bottom = subtask(&bob, &middle).await;
    delete(&bob, &middle).await;

    restore(&bob, &bottom).await.fails(409, "created in");
    // She may take it out, but would then lose it.
    restore(&ada, &bottom).await.fails(409, "parent_in_bin");
    restore(&bob, &middle).await.is(200);
    assert!(ada.reads(&bottom).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_follows_its_parent_out_of_its_birthplace_only_if_a_manager_let_that_go(
    pool: PgPool,
) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.private_task().await;
    ada.share(&top, &bob).await;
    let move_out = json!({ "parentId": null });

    let visitor = bob.private_task().await;
    let smuggled = subtask(&bob, &top).await;
    for (task, parent) in [(&visitor, &top), (&smuggled, &visitor)] {
        let fields = json!({ "parentId": parent });
        bob.update(task, fields).await.is(200);
    }
    delete(&bob, &smuggled).await;
    bob.update(&visitor, move_out.clone()).await.is(200);
    restore(&bob, &smuggled).await.fails(409, "created in");

    let released = subtask(&bob, &top).await;
    let below = subtask(&bob, &released).await;
    delete(&bob, &below).await;
    ada.update(&released, move_out).await.is(200);
    assert_eq!(restore(&bob, &below).await.is(200)["parentId"], released);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_birthplace_in_the_bin_still_holds_its_tasks(pool: PgPool) {
    let (_acme, ada, bob) = two_people(pool).await;
    let top = ada.private_task().await;
    ada.share(&top, &bob).await;
    let bobs = subtask(&bob, &top).await;
    delete(&ada, &top).await;

    restore(&bob, &bobs).await.fails(409, "created in");
    restore(&ada, &top).await.is(200);
    assert!(bob.reads(&bobs).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_a_project_neither_loses_nor_opens_an_entry(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let project = ada.project("Deal", "open").await;
    let was_open = ada.task(json!({ "projectId": project })).await;
    let was_private = ada.task(json!({ "projectId": project })).await;
    delete(&ada, &was_open).await;
    let path = format!("projects/{project}");
    let private = json!({ "visibility": "private" });
    ada.patch(&path, private).await.is(200);
    delete(&ada, &was_private).await;
    ada.delete(&path).await.is(200);

    for task in [&was_open, &was_private] {
        assert_missing(&acme.owner, task).await;
        let restored = restore(&ada, task).await.is(200);
        assert_eq!(restored["notes"][0], "without_project");
        assert_eq!(restored["visibility"], "private");
        assert!(!bob.reads(task).await);
    }
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_follows_its_restored_task_again(pool: PgPool) {
    let (_acme, ada, bob) = two_people(pool).await;
    let secret = ada.private_task().await;
    let grant = ada.share(&secret, &bob).await;
    let approval = ada.request(json!({ "issueIds": [secret] })).await;
    let path = format!("approvals/{approval}");
    delete(&ada, &secret).await;
    bob.get(&path).await.is(200);

    restore(&ada, &secret).await.is(200);
    let linked = ada.get("issues/ACM-1/approvals").await.is(200);
    assert_eq!(linked.each("status"), ["cancelled"]);
    ada.revoke(&secret, &grant).await.is(200);
    bob.get(&path).await.is(404);
}
