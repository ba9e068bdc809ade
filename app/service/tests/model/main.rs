//! Applies the same random steps to a plain model of the rules and to the service. After each, they must agree
//! on the outcome and on what every principal reads. `PROPTEST_CASES` asks for more histories.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod dice;
mod oversight;
mod real;
mod rules;
mod steps;

use std::collections::BTreeSet;

use dice::{Dice, actors};
use foldback_model::{Choice, Issue};
use foldback_service::{MIGRATIONS, issues, projects};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use real::{Real, input};
use rules::{Actor, Scope, World};
use serde_json::json;
use sqlx::PgPool;
use steps::{Edit, NewTask, Step};
use uuid::Uuid;

const STEPS: usize = 60;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_service_follows_the_rules(pool: PgPool) {
    let cases = std::env::var("PROPTEST_CASES").map_or(8, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let runtime = tokio::runtime::Handle::current();
    let check = move || {
        let histories = prop::collection::vec(any::<u128>(), STEPS);
        let outcome = TestRunner::new(config).run(&histories, |rolls| {
            runtime.block_on(replay(pool.clone(), rolls))
        });
        outcome.map_err(|failure| failure.to_string())
    };
    tokio::task::spawn_blocking(check)
        .await
        .unwrap()
        .unwrap_or_else(|failure| panic!("{failure}"));
}

async fn replay(pool: PgPool, rolls: Vec<u128>) -> TestCaseResult {
    let (mut world, mut real, mut history) = (World::new(), Real::new(pool).await?, String::new());
    for roll in rolls {
        let (actor, step) = Dice(roll).step(&world);
        history += &format!("\n{actor:?} {step:?}");
        let outcome = advance(&mut world, &mut real, actor, step).await;
        outcome.map_err(|failure| TestCaseError::fail(format!("{failure}\nafter:{history}")))?;
    }
    for (actor, task) in actors()
        .into_iter()
        .flat_map(|actor| (0..world.tasks.len()).map(move |task| (actor, task)))
    {
        if world.tasks[task].private && world.manages(actor, Scope::Task(task)) {
            oversight::check_task(&world, &real, actor, task).await?;
        }
    }
    Ok(())
}

async fn advance(world: &mut World, real: &mut Real, actor: Actor, step: Step) -> TestCaseResult {
    let expected = world.after(actor, step);
    if let Some(preview) = real.preview(actor, step).await {
        oversight::check_preview(
            real,
            actor,
            preview,
            (world, expected.as_ref().map_err(|status| *status)),
        )?;
    }
    let outcome = real.apply(actor, step).await;
    prop_assert_eq!(
        outcome.as_ref().err().map(|error| error.status()),
        expected.as_ref().err().copied(),
        "{:?}",
        outcome
    );
    if let Ok(next) = expected {
        *world = next;
    }
    for checked in futures::future::join_all(
        actors()
            .into_iter()
            .map(|actor| compare(world, real, actor)),
    )
    .await
    {
        checked?;
    }
    Ok(())
}

async fn compare(world: &World, real: &Real, actor: Actor) -> TestCaseResult {
    let caller = real.caller(actor);
    let readable: Vec<_> = (0..world.tasks.len())
        .filter(|task| world.reads(actor, Scope::Task(*task)))
        .collect();
    let expected: Vec<_> = readable
        .iter()
        .map(|task| (real.tasks[*task], world.tasks[*task].private))
        .collect();
    let summary = |issues: Vec<Issue>| {
        issues
            .iter()
            .map(|issue| (issue.id, issue.visibility.is_private()))
            .collect::<Vec<_>>()
    };
    let query = |q: Option<&str>| {
        input(
            json!({ "companyId": real.company, "sortField": "created", "sortDir": "asc", "q": q }),
        )
    };
    prop_assert_eq!(
        &summary(issues::list_issues(caller, query(None)).await?.items),
        &expected,
        "list of {:?}",
        actor
    );
    prop_assert_eq!(
        &summary(
            issues::list_issues(caller, query(Some("needle")))
                .await?
                .items
        ),
        &expected,
        "search of {:?}",
        actor
    );
    prop_assert_eq!(
        issues::count_issues(caller, query(None)).await?.count as usize,
        expected.len(),
        "count of {:?}",
        actor
    );

    let listed = projects::list_projects(caller, input(json!({ "companyId": real.company })))
        .await?
        .items;
    for (index, id) in real.projects.iter().enumerate() {
        prop_assert_eq!(
            listed.iter().any(|project| project.id == *id),
            world.reads(actor, Scope::Project(index))
        );
    }
    let id_of = |scope| match scope {
        Scope::Task(task) => Some(real.tasks[task]),
        Scope::Project(project) => Some(real.projects[project]),
        Scope::Personal(_) => listed
            .iter()
            .find(|project| project.is_personal())
            .map(|project| project.id),
    };
    for (index, id) in real.tasks.iter().enumerate() {
        let scope = Scope::Task(index);
        let got = issues::get_issue(caller, input(json!({ "id": id })))
            .await
            .map(|detail| detail.can_manage);
        let expected = if world.reads(actor, scope) {
            Ok(world.manages(actor, scope))
        } else {
            Err(404)
        };
        prop_assert_eq!(
            got.map_err(|error| error.status()),
            expected,
            "task {} for {:?}",
            index,
            actor
        );
        if expected == Ok(true) && world.is_private(scope) {
            let visible = world
                .reasons(scope)
                .into_iter()
                .filter(|(scope, ..)| world.reads(actor, *scope));
            let expected: BTreeSet<_> = visible
                .map(|(scope, who, source)| (id_of(scope), real.subject(who).id(), source))
                .collect();
            prop_assert_eq!(
                reasons(real, actor, *id).await?,
                expected,
                "reasons of task {} for {:?}",
                index,
                actor
            );
        }
    }
    Ok(())
}

async fn reasons(
    real: &Real,
    actor: Actor,
    id: Uuid,
) -> foldback_model::ApiResult<BTreeSet<(Option<Uuid>, String, &'static str)>> {
    let grants = issues::list_access_grants(real.caller(actor), id.into()).await?;
    Ok(grants
        .into_iter()
        .map(|grant| {
            (
                grant.issue_id.or(grant.project_id),
                grant.subject_id,
                grant.source.as_str(),
            )
        })
        .collect())
}

const MEMBER: Actor = Actor {
    user: 2,
    agent: None,
};
const LOOSE: NewTask = NewTask {
    parent: None,
    project: None,
    private: Some(true),
    assignee: None,
    handoff: None,
};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_move_that_closes_a_cycle_through_a_handoff_drops_the_handoff(pool: PgPool) {
    let (mut world, mut real) = (World::new(), Real::new(pool).await.unwrap());
    let steps = [
        Step::Create(LOOSE),
        Step::Create(NewTask {
            handoff: Some(0),
            ..LOOSE
        }),
        Step::Task(0, Edit::Parent(Some(1))),
    ];
    for step in steps {
        advance(&mut world, &mut real, MEMBER, step).await.unwrap();
    }
    assert!(world.tasks[0].parent.is_some() && world.tasks[1].handoff.is_none());
}

/// Beyond what random histories reach, and so not in the model.
#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_chain_of_handoffs_hangs_from_its_first_private_task(pool: PgPool) {
    let mut real = Real::new(pool).await.unwrap();
    for length in 0..70_usize {
        real.apply(
            MEMBER,
            Step::Create(NewTask {
                handoff: length.checked_sub(1),
                ..LOOSE
            }),
        )
        .await
        .unwrap();
    }
    let scopes = async |task: usize| {
        let reasons = reasons(&real, MEMBER, real.tasks[task]).await.unwrap();
        reasons
            .into_iter()
            .filter_map(|(scope, ..)| scope)
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(
        (
            scopes(62).await.len(),
            scopes(63).await.len(),
            scopes(69).await.len()
        ),
        (64, 3, 9)
    );
    assert!(scopes(69).await.contains(&real.tasks[0]));
}
