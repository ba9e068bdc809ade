use foldback_service::migrate;
use foldback_testkit::*;
use sqlx::SqlStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

const INDEX: &str = "CREATE INDEX CONCURRENTLY IF NOT EXISTS samples_by_n ON samples (n)";
const BACKFILL: &str = "DO $$ BEGIN FOR batch IN 0..2 LOOP
    UPDATE samples SET filled = 1 / (n - (TABLE trap)) * 0 + 1 WHERE n / 1000 = batch AND filled IS NULL; COMMIT;
END LOOP; END $$";

/// A table, and then these statements outside a transaction.
fn files(statements: &[&'static str]) -> Migrator {
    let table = "CREATE TABLE samples AS SELECT n, NULL::int AS filled FROM generate_series(0, 2999) n; CREATE TABLE trap AS SELECT 2500";
    let file = |(version, sql): (i64, &&'static str)| {
        Migration::new(
            version,
            "sample".into(),
            MigrationType::Simple,
            SqlStr::from_static(sql),
            version > 1,
        )
    };
    Migrator::with_migrations(
        (1..)
            .zip([&table].into_iter().chain(statements))
            .map(file)
            .collect(),
    )
}

async fn number(pool: &PgPool, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql).fetch_one(pool).await.unwrap()
}

#[sqlx::test(migrations = false)]
async fn an_interrupted_index_build_is_not_journalled_and_is_repaired(pool: PgPool) {
    drop_schema(&pool).await;
    let options = pool.connect_options();
    let both = files(&[INDEX]);
    migrate(&options, &files(&[])).await.unwrap();
    // The build waits for this writer, by when its index is in the catalogue.
    let mut writer = pool.begin().await.unwrap();
    sqlx::query("INSERT INTO samples VALUES (-1)")
        .execute(&mut *writer)
        .await
        .unwrap();
    let kill = "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
        WHERE datname = current_database() AND query LIKE 'CREATE INDEX%' AND wait_event = 'virtualxid'";
    let interrupt = wait_until("built", async || number(&pool, kill).await == 1);
    assert!(
        futures::join!(migrate(&options, &both), interrupt)
            .0
            .is_err()
    );
    writer.commit().await.unwrap();
    let invalid = "SELECT count(*) FROM pg_index WHERE indexrelid = 'samples_by_n'::regclass AND NOT indisvalid";
    assert_eq!(
        (
            number(&pool, invalid).await,
            number(&pool, "SELECT max(version) FROM _sqlx_migrations").await
        ),
        (1, 1)
    );

    assert_eq!(migrate(&options, &both).await.unwrap(), ["0002 sample"]);
    assert_eq!(number(&pool, invalid).await, 0);
}

#[sqlx::test(migrations = false)]
async fn an_interrupted_backfill_keeps_its_batches_and_goes_on(pool: PgPool) {
    drop_schema(&pool).await;
    let options = pool.connect_options();
    let files = files(&[BACKFILL]);
    assert!(
        migrate(&options, &files)
            .await
            .unwrap_err()
            .to_string()
            .contains("division by zero")
    );
    assert_eq!(
        number(&pool, "SELECT count(filled) FROM samples").await,
        2000
    );
    sqlx::raw_sql("DROP TABLE trap; CREATE TABLE trap AS SELECT -1")
        .execute(&pool)
        .await
        .unwrap();
    assert_eq!(migrate(&options, &files).await.unwrap(), ["0002 sample"]);
    assert_eq!(
        number(&pool, "SELECT count(filled) FROM samples").await,
        3000
    );
}

#[sqlx::test(migrations = false)]
async fn servers_that_start_at_once_apply_each_file_once(pool: PgPool) {
    drop_schema(&pool).await;
    let options = pool.connect_options();
    let applied = futures::future::try_join_all([(); 3].map(|()| migrate(&options, &MIGRATIONS)))
        .await
        .unwrap();
    assert_eq!(applied.concat().len(), MIGRATIONS.iter().count());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_newer_database_is_refused(pool: PgPool) {
    sqlx::query("INSERT INTO _sqlx_migrations VALUES (9999, 'later', now(), true, '', 0)")
        .execute(&pool)
        .await
        .unwrap();
    let refusal = migrate(&pool.connect_options(), &MIGRATIONS)
        .await
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("newer than this Foldback") && refusal.contains("9999"),
        "{refusal}"
    );
}

#[sqlx::test(migrations = false)]
async fn stored_tasks_enter_the_totals_by_priority(pool: PgPool) {
    drop_schema(&pool).await;
    let older = MIGRATIONS
        .iter()
        .filter(|file| file.version < 23)
        .cloned()
        .collect();
    migrate(&pool.connect_options(), &Migrator::with_migrations(older))
        .await
        .unwrap();
    let tasks = "INSERT INTO companies (id, name, issue_prefix) VALUES (gen_random_uuid(), 'Acme', 'ACM');
        INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, scopes)
        SELECT gen_random_uuid(), id, n, 'ACM-' || n, 'stored', 'todo', priority, '{}'
        FROM companies, unnest('{high,low,high}'::issue_priority[]) WITH ORDINALITY tasks (priority, n)";
    sqlx::raw_sql(tasks).execute(&pool).await.unwrap();

    migrate(&pool.connect_options(), &MIGRATIONS).await.unwrap();
    let totals =
        "SELECT priority::text || ' ' || sum(total) FROM issue_totals GROUP BY priority ORDER BY 1";
    assert_eq!(
        sqlx::query_scalar::<_, String>(totals)
            .fetch_all(&pool)
            .await
            .unwrap(),
        ["high 2", "low 1"]
    );
}

#[sqlx::test(migrations = false)]
async fn stored_costs_stay_whole_and_enter_the_sums_by_work(pool: PgPool) {
    drop_schema(&pool).await;
    let older = MIGRATIONS.iter().filter(|file| file.version < 38);
    let older = Migrator::with_migrations(older.cloned().collect());
    migrate(&pool.connect_options(), &older).await.unwrap();
    // The second model's name is one that only an import could have stored. The agent has no revision, which a
    // trigger would refuse.
    let costs = "ALTER TABLE agents DISABLE TRIGGER USER;
        INSERT INTO companies (id, name, issue_prefix, budget_monthly_cents) VALUES (gen_random_uuid(), 'Acme', 'ACM', 5);
        INSERT INTO agents (
            id, company_id, name, url_key, role, status, adapter_type, adapter_config, runtime_config,
            budget_monthly_cents, can_create_agents, can_assign_tasks
        )
        SELECT gen_random_uuid(), id, 'Scout', 'scout', 'general', 'idle', 'process', '{}', '{}', 0, false, false FROM companies;
        INSERT INTO cost_events
        SELECT gen_random_uuid(), company_id, id, NULL, NULL, NULL, 'p', model, cents, 1, 2, 3, now()
        FROM agents, (
            VALUES ('a', 2147483647), ('a', 3), ((SELECT 'b' || string_agg(md5(n::text), '') FROM generate_series(1, 500) n), 7)
        ) stored (model, cents);
        INSERT INTO daily_costs SELECT company_id, (now() AT TIME ZONE 'UTC')::date, id, 2147483657, 3, 6, 9 FROM agents";
    sqlx::raw_sql(costs).execute(&pool).await.unwrap();

    migrate(&pool.connect_options(), &MIGRATIONS).await.unwrap();
    let texts = async |sql: &'static str| -> Vec<String> {
        sqlx::query_scalar(sql).fetch_all(&pool).await.unwrap()
    };
    assert_eq!(
        texts("SELECT cost_cents::text FROM cost_events e ORDER BY e.cost_cents").await,
        ["3", "7", "2147483647"]
    );
    assert_eq!(
        texts("SELECT spent::text FROM budgets").await,
        ["2147483657"]
    );
    let by_work = "SELECT concat_ws(' ', left(model, 1), cost_cents, output_tokens, has_unmetered) FROM daily_work_costs ORDER BY 1";
    assert_eq!(texts(by_work).await, ["a 2147483650 6 f", "b 7 3 f"]);
}

/// The name and definition of every function, view and trigger.
async fn definitions(pool: &PgPool) -> Vec<(String, String)> {
    let sql = "SELECT proname::text, pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'public'::regnamespace
        UNION ALL SELECT viewname::text, definition FROM pg_views WHERE schemaname = 'public'
        UNION ALL SELECT tgname::text, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
        ORDER BY 1, 2";
    sqlx::query_as(sql).fetch_all(pool).await.unwrap()
}

/// The name in each `CREATE` statement of the schema folder.
fn names_in_schema_folder() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../migrations/schema");
    let mut names = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        for line in text.lines().filter(|line| line.starts_with("CREATE ")) {
            let mut words = line.split([' ', '(']);
            let name = words.find(|word| word.starts_with(char::is_lowercase));
            names.push(name.unwrap().to_owned());
        }
    }
    names
}

#[sqlx::test(migrations = false)]
async fn the_schema_folder_defines_every_function_view_and_trigger_once(pool: PgPool) {
    drop_schema(&pool).await;
    migrate(&pool.connect_options(), &MIGRATIONS).await.unwrap();

    let definitions = definitions(&pool).await;
    let mut in_database: Vec<_> = definitions.into_iter().map(|(name, _)| name).collect();
    let mut in_folder = names_in_schema_folder();
    in_database.sort();
    in_folder.sort();
    assert_eq!(
        in_database, in_folder,
        "define each object once in migrations/schema, or drop it in a migration"
    );
}

/// Changes a function, edits the record of the last folder, and migrates. Returns whether the function was put right.
async fn is_put_right_after(pool: &PgPool, edit_record: &'static str) -> bool {
    let options = pool.connect_options();
    migrate(&options, &MIGRATIONS).await.unwrap();
    let original = definitions(pool).await;

    let change = "CREATE OR REPLACE FUNCTION is_decision(context jsonb) RETURNS boolean LANGUAGE sql RETURN false";
    sqlx::query(change).execute(pool).await.unwrap();
    sqlx::query(edit_record).execute(pool).await.unwrap();
    migrate(&options, &MIGRATIONS).await.unwrap();
    definitions(pool).await == original
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_changed_schema_folder_is_applied_again(pool: PgPool) {
    let another_folder = "UPDATE schema_folder SET checksum = ''";
    assert!(is_put_right_after(&pool, another_folder).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_schema_folder_is_applied_after_a_crash_that_followed_a_migration(pool: PgPool) {
    let before_last_migration = "UPDATE schema_folder SET migration = migration - 1";
    assert!(is_put_right_after(&pool, before_last_migration).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_unchanged_schema_folder_is_not_applied_again(pool: PgPool) {
    let same_folder = "UPDATE schema_folder SET checksum = checksum";
    assert!(!is_put_right_after(&pool, same_folder).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_later_releases_schema_folder_is_left_in_place(pool: PgPool) {
    let later_release = "UPDATE schema_folder SET checksum = '', release = '{9999,0,0}'";
    assert!(!is_put_right_after(&pool, later_release).await);
}
