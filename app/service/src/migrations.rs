//! Brings the schema up to date, in a way that may be interrupted anywhere and started by several servers at once.
//!
//! A file runs in a transaction, unless its first line is `-- no-transaction`. Such a file holds one statement that
//! can be repeated: a concurrent index build, or a `DO` block that commits batch by batch.
//!
//! Functions, views and triggers are defined in `migrations/schema`, which is applied after the migrations.

use std::time::Duration;

use sha2::{Digest, Sha256};
use sqlx::migrate::{Migrate, MigrateError, Migration, Migrator};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use crate::domains::search;

pub static MIGRATIONS: Migrator = sqlx::migrate!("../../migrations");

/// The files of `migrations/schema`, which `build.rs` joins.
const SCHEMA: &str = include_str!(concat!(env!("OUT_DIR"), "/schema.sql"));
const RELEASE: [&str; 3] = [
    env!("CARGO_PKG_VERSION_MAJOR"),
    env!("CARGO_PKG_VERSION_MINOR"),
    env!("CARGO_PKG_VERSION_PATCH"),
];
const JOURNAL: &str = "_sqlx_migrations";
const LOCK_POLL: Duration = Duration::from_millis(50);

/// Returns the names of the migrations that it applied.
pub async fn migrate(options: &PgConnectOptions, migrator: &Migrator) -> sqlx::Result<Vec<String>> {
    // Not from a pool: the lock must end with the connection.
    let mut db = PgConnection::connect_with(options).await?;
    wait_for_other_servers(&mut db).await?;
    refuse_foreign_database(&mut db).await?;
    let pending = pending_migrations(&mut db, migrator).await?;
    for file in pending.iter().filter(|file| file.no_tx) {
        drop_half_built_indexes(&mut db, file).await?;
    }
    migrator
        .run_direct(None, &mut db, false)
        .await
        .map_err(explained)?;
    // The folder fits the tables only as the last migration leaves them.
    let is_fully_migrated = last_version(migrator) == last_version(&MIGRATIONS);
    if is_fully_migrated && schema_folder_is_pending(&mut db).await? {
        apply_schema_folder(&mut db).await?;
    }
    search::index_backlog(&mut db).await?;
    db.close().await?;
    let names = pending
        .iter()
        .map(|file| format!("{:04} {}", file.version, file.description));
    Ok(names.collect())
}

/// The number of the last migration that this release knows.
pub fn latest_migration() -> i64 {
    last_version(&MIGRATIONS).unwrap_or_default()
}

/// Polls for the lock. A concurrent index build waits for every open query, and would deadlock with one that waited.
async fn wait_for_other_servers(db: &mut PgConnection) -> sqlx::Result<()> {
    loop {
        let is_locked = sqlx::query_scalar!(
            r#"SELECT pg_try_advisory_lock(hashtext('foldback'), 1) AS "locked!""#
        )
        .fetch_one(&mut *db)
        .await?;
        if is_locked {
            return Ok(());
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

async fn refuse_foreign_database(db: &mut PgConnection) -> sqlx::Result<()> {
    let is_foreign = sqlx::query_scalar!(
        r#"SELECT to_regclass($1) IS NULL AND to_regclass('companies') IS NOT NULL AS "foreign!""#,
        JOURNAL,
    )
    .fetch_one(db)
    .await?;
    if is_foreign {
        let problem = "it holds another program's tables; give Foldback an empty database";
        return Err(sqlx::Error::InvalidArgument(problem.into()));
    }
    Ok(())
}

async fn pending_migrations<'a>(
    db: &mut PgConnection,
    migrator: &'a Migrator,
) -> sqlx::Result<Vec<&'a Migration>> {
    db.ensure_migrations_table(JOURNAL).await?;
    let applied = db.list_applied_migrations(JOURNAL).await?;
    let is_applied = |file: &Migration| applied.iter().any(|row| row.version == file.version);
    Ok(migrator.iter().filter(|file| !is_applied(file)).collect())
}

fn last_version(migrator: &Migrator) -> Option<i64> {
    migrator.iter().map(|file| file.version).max()
}

/// Whether a fully migrated database has yet to get this release's schema folder.
///
/// The record names the migration that the folder followed, so a crash between the two leaves it pending. A later
/// release's folder is left in place. It serves this release too, because removing an object takes a migration.
pub(crate) async fn schema_folder_is_pending(db: &mut PgConnection) -> sqlx::Result<bool> {
    let checksum = Sha256::digest(SCHEMA).to_vec();
    sqlx::query_scalar!(
        r#"SELECT NOT EXISTS (
               SELECT FROM schema_folder WHERE migration = $1 AND (checksum = $2 OR release > $3::text[]::integer[])
           ) AS "pending!""#,
        latest_migration(),
        checksum,
        RELEASE.as_slice() as _,
    )
    .fetch_one(db)
    .await
}

async fn apply_schema_folder(db: &mut PgConnection) -> sqlx::Result<()> {
    let checksum = Sha256::digest(SCHEMA).to_vec();

    let mut tx = db.begin().await?;
    tx.execute(sqlx::raw_sql(SCHEMA)).await?;
    sqlx::query!(
        "INSERT INTO schema_folder (checksum, migration, release) VALUES ($1, $2, $3::text[]::integer[])
         ON CONFLICT (only_row) DO UPDATE
         SET checksum = excluded.checksum, migration = excluded.migration, release = excluded.release",
        checksum,
        latest_migration(),
        RELEASE.as_slice() as _,
    )
    .execute(&mut *tx)
    .await?;
    tx.commit().await
}

/// An interrupted build leaves an invalid index, which `IF NOT EXISTS` would take for a finished one.
async fn drop_half_built_indexes(db: &mut PgConnection, file: &Migration) -> sqlx::Result<()> {
    let half_built = sqlx::query_scalar!(
        r#"SELECT indexrelid::regclass::text AS "name!" FROM pg_index
           WHERE NOT indisvalid AND indexrelid::regclass::text = ANY (regexp_split_to_array($1, '\W+'))"#,
        file.sql.as_str(),
    )
    .fetch_all(&mut *db)
    .await?;
    for index in half_built {
        tracing::warn!(index, "building an interrupted index again");
        sqlx::query(AssertSqlSafe(format!("DROP INDEX CONCURRENTLY {index}")))
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

fn explained(error: MigrateError) -> sqlx::Error {
    match error {
        MigrateError::VersionMissing(version) => sqlx::Error::InvalidArgument(format!(
            "it is newer than this Foldback, which does not know its migration {version}; run the release that wrote it, or a later one"
        )),
        other => other.into(),
    }
}
