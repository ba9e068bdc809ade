use std::collections::HashSet;

use foldback_service::audit::{extend_chains, verify_chains};
use foldback_testkit::*;

/// What verification finds wrong with the company's chain, if anything.
async fn fault(acme: &Company) -> Option<String> {
    verify_chains(&acme.app.service, &mut HashSet::new())
        .await
        .unwrap()
        .remove(0)
        .outcome
        .err()
}

/// Runs SQL with the append-only triggers switched off, as the database's owner could.
async fn rewrite(acme: &Company, sql: &str) {
    acme.app
        .sql(&format!(
            "BEGIN; SET LOCAL session_replication_role = replica; {sql}; COMMIT"
        ))
        .await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn verification_names_the_first_row_that_is_not_as_it_was(pool: PgPool) {
    let acme = Company::new(pool).await;
    let service = &acme.app.service;
    let tasks = (0..20).map(|_| acme.owner.task(json!({})));
    let (_, first, second) = futures::join!(
        futures::future::join_all(tasks),
        extend_chains(service),
        extend_chains(service)
    );
    assert!(first.is_ok());
    assert!(second.is_ok());
    assert_eq!(fault(&acme).await, None);

    for sql in [
        "UPDATE audit_events SET action = 'x'",
        "DELETE FROM audit_events",
        "TRUNCATE audit_events",
        "DELETE FROM audit_chain",
    ] {
        let outcome = sqlx::raw_sql(sql).execute(&acme.app.pool).await;
        assert!(outcome.is_err(), "{sql}");
    }

    acme.app
        .sql(
            "CREATE TABLE kept AS TABLE audit_events; CREATE TABLE kept_chain AS TABLE audit_chain",
        )
        .await;
    let restore =
        "DELETE FROM audit_events; INSERT INTO audit_events OVERRIDING SYSTEM VALUE TABLE kept;
        DELETE FROM audit_chain; INSERT INTO audit_chain TABLE kept_chain";
    let changes = [
        (
            "UPDATE audit_events SET actor_id = 'x' WHERE seq IN (2, 9)",
            "the row with seq 2 was altered",
        ),
        (
            "UPDATE audit_events SET created_at = created_at + '1 microsecond' WHERE seq = 2",
            "the row with seq 2 was altered",
        ),
        (
            "DELETE FROM audit_events WHERE seq = 2",
            "the row with seq 2 was removed",
        ),
        (
            "DELETE FROM audit_events WHERE seq = 1; DELETE FROM audit_chain WHERE seq = 1",
            "a row before seq 2 was removed",
        ),
        (
            "UPDATE audit_events SET seq = DEFAULT WHERE seq = 2",
            "the row with seq 2 was reordered",
        ),
        (
            "INSERT INTO audit_events OVERRIDING SYSTEM VALUE SELECT (jsonb_populate_record(kept, '{\"seq\": 999}')).* FROM kept LIMIT 1",
            "the row with seq 999 was added outside the chain",
        ),
    ];
    for (sql, expected) in changes {
        rewrite(&acme, &format!("{restore}; {sql}")).await;
        assert_eq!(fault(&acme).await.as_deref(), Some(expected));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_saved_head_shows_that_the_end_was_cut_off(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({})).await;
    extend_chains(&acme.app.service).await.unwrap();
    let head = acme.owner.get("C/audit/head").await.is(200);
    let still_holds = async || {
        let mut saved = HashSet::from([hex::decode(head["hash"].text()).unwrap()]);
        let chains = verify_chains(&acme.app.service, &mut saved).await.unwrap();
        assert!(chains[0].outcome.is_ok());

        // Verification takes each hash that it finds out of the set.
        saved.is_empty()
    };
    acme.owner
        .update(&task, json!({ "priority": "low" }))
        .await
        .is(200);
    assert!(still_holds().await);

    rewrite(
        &acme,
        &format!(
            "DELETE FROM audit_events WHERE seq >= {0}; DELETE FROM audit_chain WHERE seq >= {0}",
            head["rows"]
        ),
    )
    .await;
    assert!(!still_holds().await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_log_names_and_finds_by_identifier_only_the_tasks_that_the_admin_reads(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let open = maya.task(json!({})).await;
    let hidden = maya.private_task().await;
    let created = async |filter: &str| {
        let path = format!("C/audit?action=issue.created{filter}");
        acme.owner.get(&path).await.is(200)
    };

    let all = created("").await;
    assert_eq!(all[0]["entityId"], hidden);
    assert_eq!(all[0]["issueIdentifier"], Value::Null);
    assert_eq!(all[1]["issueIdentifier"], "ACM-1");

    assert_eq!(created("&entityId=acm-1").await.each("entityId"), [&open]);
    assert_eq!(created("&entityId=ACM-2").await, json!([]));
    let by_id = created(&format!("&entityId={hidden}")).await;
    assert_eq!(by_id.each("entityId"), [&hidden]);
}
