//! Written-out histories that pass through the bin.

use foldback_service::MIGRATIONS;
use sqlx::PgPool;

use crate::examples::{OPEN, PRIVATE, handed_off, play};
use crate::replay::Replay;
use crate::rules::Refusal;
use crate::steps::Actor::{Agent, User};
use crate::steps::{Actor, AgentEdit, Edit, NewTask, Scope, Step, Who, Writing};

fn under(parent: usize) -> NewTask {
    NewTask {
        parent: Some(parent),
        ..OPEN
    }
}

/// After a history whose every step is allowed.
async fn assert_restore_is_refused(
    pool: PgPool,
    history: &[(Actor, Step)],
    by: Actor,
    task: usize,
) {
    let mut replay = Replay::start(pool).await.unwrap();
    for &(actor, step) in history {
        assert_eq!(replay.advance(actor, step).await.unwrap(), None);
    }
    let refusal = replay.advance(by, Step::Undelete(task)).await.unwrap();
    assert_eq!(refusal, Some(Refusal::ParentInBin));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_subtree_comes_back_with_its_texts_and_readers(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Create(1, under(0))),
        (User(2), Step::Task(1, Edit::Share(Who::User(3), None))),
        (User(2), Step::Task(1, Edit::Share(Who::User(4), Some(1)))),
        (User(3), Step::Write(1, Writing::Comment(1))),
        (User(3), Step::Write(1, Writing::SaveDocument(2))),
        (User(2), Step::Task(0, Edit::DeleteTree)),
        (User(2), Step::Expire(1)),
        (User(2), Step::Undelete(0)),
    ];
    let world = play(pool, &history).await;
    assert!(world.reads(User(3), Scope::Task(1)));
    assert!(!world.reads(User(4), Scope::Task(1)));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_a_parent_does_not_open_a_secret_that_waits_in_the_bin(pool: PgPool) {
    let secret = NewTask {
        private: Some(true),
        ..under(0)
    };
    let history = [
        (User(2), Step::Create(0, OPEN)),
        (User(3), Step::Create(1, secret)),
        (User(3), Step::Task(1, Edit::Delete)),
        (User(2), Step::Task(0, Edit::Hide)),
        (User(3), Step::Undelete(1)),
    ];
    let world = play(pool, &history).await;
    assert!(!world.reads(User(2), Scope::Task(1)));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_open_task_comes_back_private_after_its_hidden_parent_is_purged(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, OPEN)),
        (User(3), Step::Create(1, under(0))),
        (User(3), Step::Task(1, Edit::Delete)),
        (User(2), Step::Task(0, Edit::Hide)),
        (User(2), Step::Task(0, Edit::Delete)),
        (User(2), Step::Purge(0)),
        (User(3), Step::Undelete(1)),
    ];
    let world = play(pool, &history).await;
    assert!(world.tasks[&1].private);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn someone_removed_from_a_tree_loses_what_they_deleted_from_it(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Task(0, Edit::Share(Who::User(3), None))),
        (User(3), Step::Create(1, under(0))),
        (User(3), Step::Task(1, Edit::Delete)),
        (User(2), Step::Task(0, Edit::RemoveAccess(Who::User(3)))),
        (User(2), Step::Undelete(1)),
    ];
    let world = play(pool, &history).await;
    assert!(!world.reads(User(3), Scope::Task(1)));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_steered_by_someone_else_meanwhile_does_not_get_a_restored_task(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Task(0, Edit::Share(Who::Agent(0), None))),
        (User(2), Step::Task(0, Edit::Delete)),
        (User(3), Step::Agent(0, AgentEdit::Steer(0, 1))),
        (User(2), Step::Undelete(0)),
    ];
    let world = play(pool, &history).await;
    assert!(!world.reads(Agent(0, 2), Scope::Task(0)));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn cut_edges_that_form_a_ring_come_back_as_a_tree(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, OPEN)),
        (User(2), Step::Create(1, under(0))),
        (User(2), Step::Create(2, handed_off(1))),
        (User(2), Step::Task(1, Edit::Delete)),
        (User(2), Step::Task(0, Edit::Parent(Some(2)))),
        (User(2), Step::Task(2, Edit::DeleteTree)),
        (User(2), Step::Undelete(2)),
        (User(2), Step::Undelete(1)),
    ];
    let world = play(pool, &history).await;
    assert_eq!(world.tasks[&1].parent_name(), Some(0));
    assert!(world.tasks[&2].handoff.is_none());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_does_not_leave_its_birthplace_through_the_bin(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Task(0, Edit::Share(Who::User(3), None))),
        (User(3), Step::Create(1, under(0))),
        (User(3), Step::Create(2, under(1))),
        (User(3), Step::Task(1, Edit::DeleteTree)),
    ];
    assert_restore_is_refused(pool, &history, User(3), 2).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_does_not_follow_its_parent_out_of_its_birthplace_in_the_bin(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Task(0, Edit::Share(Who::User(3), None))),
        (User(3), Step::Create(1, PRIVATE)),
        (User(3), Step::Task(1, Edit::Parent(Some(0)))),
        (User(3), Step::Create(2, under(0))),
        (User(3), Step::Task(2, Edit::Parent(Some(1)))),
        (User(3), Step::Task(2, Edit::Delete)),
        (User(3), Step::Task(1, Edit::Parent(None))),
    ];
    assert_restore_is_refused(pool, &history, User(3), 2).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_birthplace_in_the_bin_keeps_its_tasks(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Task(0, Edit::Share(Who::User(3), None))),
        (User(3), Step::Create(1, under(0))),
        (User(2), Step::Task(0, Edit::DeleteTree)),
    ];
    assert_restore_is_refused(pool, &history, User(3), 1).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_removal_reaches_the_bin_under_work_that_was_moved_in_meanwhile(pool: PgPool) {
    let history = [
        (User(2), Step::Create(0, PRIVATE)),
        (User(2), Step::Task(0, Edit::Share(Who::User(3), None))),
        (User(3), Step::Create(1, under(0))),
        (User(3), Step::Task(1, Edit::Delete)),
        (User(4), Step::Create(2, PRIVATE)),
        (User(4), Step::Task(2, Edit::Share(Who::User(2), None))),
        (User(2), Step::Task(0, Edit::Parent(Some(2)))),
        (User(4), Step::Task(2, Edit::RemoveAccess(Who::User(3)))),
    ];
    let world = play(pool, &history).await;
    assert!(!world.may_restore(User(3), 1));
}
