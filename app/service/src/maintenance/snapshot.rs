//! The database at one moment, and the files that belong to that moment.

use anyhow::{Context, ensure};
use foldback_model::{ApiError, FileId};
use futures::{StreamExt, TryStreamExt, stream};
use sqlx::{Connection, PgConnection};

use crate::kernel::{FileStore, Service};

const FILES_AT_ONCE: usize = 4;

#[derive(serde::Serialize, serde::Deserialize, sqlx::FromRow)]
pub struct StoredFile {
    id: FileId,
    sha256: String,
}

impl StoredFile {
    /// Fails at the first file that is missing, or is not what was uploaded.
    pub async fn copy_all(files: &[Self], from: &FileStore, to: &FileStore) -> anyhow::Result<()> {
        stream::iter(files)
            .map(|file| file.copy(from, to))
            .buffer_unordered(FILES_AT_ONCE)
            .try_collect()
            .await
    }

    /// Returns the files that were copied whole, and a line about each other one. It fails only if a store does.
    pub async fn copy_sound(
        files: Vec<Self>,
        from: &FileStore,
        to: &FileStore,
    ) -> anyhow::Result<(Vec<Self>, Vec<String>)> {
        let mut copies = stream::iter(files)
            .map(async |file| (file.copy(from, to).await, file))
            .buffered(FILES_AT_ONCE);
        let mut sound = Vec::new();
        let mut failed = Vec::new();
        while let Some((outcome, file)) = copies.next().await {
            let Err(error) = outcome else {
                sound.push(file);
                continue;
            };
            to.try_writing().await?;
            from.try_listing().await?;
            failed.push(match from.size(file.id).await {
                Ok(None) => format!("the file {} is missing", file.id),
                _ => format!("{error:#}"),
            });
        }
        Ok((sound, failed))
    }

    async fn copy(&self, from: &FileStore, to: &FileStore) -> anyhow::Result<()> {
        let id = self.id;
        let sha256 = from
            .copy_to(to, id)
            .await
            .with_context(|| format!("cannot copy the file {id}"))?;
        ensure!(sha256 == self.sha256, "the file {id} is damaged");
        Ok(())
    }
}

/// While it lives, `pg_dump` can read the same moment, and no server removes a file.
pub struct Snapshot {
    _connection: PgConnection,
    /// For `pg_dump --snapshot`.
    pub name: String,
    pub migration: i64,
    pub schema: String,
    pub postgres_version: u32,
    pub files: Vec<StoredFile>,
}

#[derive(sqlx::FromRow)]
struct Facts {
    name: String,
    migration: i64,
    schema: String,
    postgres_version: i32,
}

impl Snapshot {
    /// Its queries are unchecked, because the schema may be that of an earlier release.
    pub async fn take(service: &Service) -> anyhow::Result<Self> {
        let mut db = PgConnection::connect_with(&service.pool.connect_options()).await?;
        sqlx::query("SELECT pg_advisory_lock(hashtext('foldback'), 2)")
            .execute(&mut db)
            .await?;
        let begin = "SET idle_in_transaction_session_timeout = 0; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        sqlx::raw_sql(begin).execute(&mut db).await?;
        let facts: Facts = sqlx::query_as(
            "SELECT pg_export_snapshot() AS name, max(version) AS migration, current_schema()::text AS schema,
                 current_setting('server_version_num')::integer / 10000 AS postgres_version
             FROM _sqlx_migrations",
        )
        .fetch_one(&mut db)
        .await?;
        let files = stored_files(&mut db).await?;
        Ok(Self {
            _connection: db,
            name: facts.name,
            migration: facts.migration,
            schema: facts.schema,
            postgres_version: facts.postgres_version.cast_unsigned(),
            files,
        })
    }
}

/// Those in the bin too.
async fn stored_files(db: &mut PgConnection) -> sqlx::Result<Vec<StoredFile>> {
    let has_bin: bool = sqlx::query_scalar("SELECT to_regclass('bin_rows') IS NOT NULL")
        .fetch_one(&mut *db)
        .await?;
    let query = if has_bin {
        "SELECT coalesce(copy_of, id) AS id, sha256 FROM assets
         UNION SELECT stored_file_id, data ->> 'sha256' FROM bin_rows WHERE stored_file_id IS NOT NULL ORDER BY 1"
    } else {
        // `copy_of` is read through JSON, because an early schema has no such column.
        "SELECT DISTINCT coalesce((to_jsonb(a) ->> 'copy_of')::uuid, id) AS id, sha256 FROM assets a ORDER BY 1"
    };
    sqlx::query_as(query).fetch_all(db).await
}

/// Whether the database has no table yet.
pub async fn is_empty(service: &Service) -> sqlx::Result<bool> {
    sqlx::query_scalar!(r#"SELECT NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema()) AS "empty!""#)
        .fetch_one(&service.pool)
        .await
}

/// The schema in which Foldback's tables are, or would be made.
pub async fn current_schema(service: &Service) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar!("SELECT current_schema()::text")
        .fetch_one(&service.pool)
        .await
}

/// The names that this PostgreSQL takes in a `SET`, in lower case.
pub async fn setting_names(service: &Service) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(r#"SELECT lower(name) AS "name!" FROM pg_settings"#)
        .fetch_all(&service.pool)
        .await
}

/// A dump holds no statistics. Should this fail, it is logged, and autovacuum gathers them later.
pub async fn analyze(service: &Service) {
    if let Err(error) = sqlx::query!("ANALYZE").execute(&service.pool).await {
        // The conversion logs the error.
        let _ = ApiError::from(error);
    }
}
