//! Examines the database and the files. It names tasks by identifier alone, and mends nothing.

use std::collections::HashSet;

use anyhow::{bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use sqlx::PgPool;

use super::latest_migration;
use crate::Service;
use crate::access::unfiltered;
use crate::agents::adopt_secret_key;
use crate::audit::verify_chains;

const MAX_NAMED: usize = 10;

pub struct Finding {
    pub subject: &'static str,
    /// What was found in order, or what is wrong.
    pub outcome: anyhow::Result<String>,
}

pub async fn examine(service: &Service, mut report: impl FnMut(Finding)) {
    let (db, mut found) = (&service.pool, |subject, outcome| {
        report(Finding { subject, outcome })
    });
    found("PostgreSQL", postgres(db).await);
    let schema = schema(db).await;
    let is_current = schema.is_ok();
    found("Schema", schema);
    if is_current {
        found("Secret key", secret_key(service).await);
        found("Files", files(service).await);
        found("Scopes", scopes(db).await);
        found("Reasons", reasons(db).await);
        found("Totals", totals(db).await);
        found("Audit log", audit_log(service).await);
    }
}

async fn postgres(db: &PgPool) -> anyhow::Result<String> {
    let harmful = sqlx::query_scalar!(
        r#"SELECT name || ' is ' || setting AS "problem!" FROM pg_settings WHERE CASE
               WHEN name IN ('fsync', 'full_page_writes', 'synchronous_commit', 'autovacuum') THEN setting = 'off'
               WHEN name = 'transaction_read_only' THEN setting = 'on'
               WHEN name = 'server_encoding' THEN setting <> 'UTF8'
               WHEN name = 'server_version_num' THEN setting::integer < 150000
           END ORDER BY name"#
    );
    none_of(
        harmful.fetch_all(db).await?,
        "it may lose data or work badly",
    )?;
    let version = sqlx::query_scalar!(r#"SELECT current_setting('server_version') AS "version!""#)
        .fetch_one(db)
        .await?;
    Ok(format!("version {version}, with durable commits"))
}

async fn schema(db: &PgPool) -> anyhow::Result<String> {
    let applied: i64 = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations")
        .fetch_one(db)
        .await?;
    match latest_migration() {
        latest if applied < latest => {
            bail!("at migration {applied} of {latest}; run foldback migrate")
        }
        latest if applied > latest => bail!("at migration {applied}, which a later release wrote"),
        _ => Ok(format!("at migration {applied}")),
    }
}

async fn secret_key(service: &Service) -> anyhow::Result<String> {
    adopt_secret_key(service, false).await?;
    Ok("is the one that this database uses".into())
}

async fn files(service: &Service) -> anyhow::Result<String> {
    let store = &service.settings.files;
    store.try_writing().await?;
    let files = sqlx::query!(
        r#"SELECT DISTINCT coalesce(copy_of, id) AS "id!", byte_size FROM assets ORDER BY 1"#
    )
    .fetch_all(&service.pool)
    .await?;
    let sizes: Vec<_> = stream::iter(&files)
        .map(|file| store.size(file.id))
        .buffered(16)
        .try_collect()
        .await?;
    let odd = files
        .iter()
        .zip(sizes)
        .filter(|(file, size)| *size != Some(file.byte_size.cast_unsigned()));
    // One that has been deleted meanwhile is no fault.
    let lost = sqlx::query_scalar!(
        r#"SELECT id::text AS "id!" FROM assets WHERE id = ANY ($1) OR copy_of = ANY ($1) ORDER BY 1"#,
        &Vec::from_iter(odd.map(|(file, _)| file.id)),
    );
    none_of(lost.fetch_all(&service.pool).await?, "missing or cut short")?;
    Ok(format!(
        "{} present, and the store takes new ones",
        files.len()
    ))
}

async fn scopes(db: &PgPool) -> anyhow::Result<String> {
    none_of(
        unfiltered::with_wrong_scopes(db).await?,
        "they do not follow from the tree",
    )?;
    Ok("every task's follow from the tree".into())
}

async fn reasons(db: &PgPool) -> anyhow::Result<String> {
    none_of(
        unfiltered::with_wrong_reasons(db).await?,
        "they differ from the task's owners and assignee",
    )?;
    Ok("match every task's owners and assignee".into())
}

async fn totals(db: &PgPool) -> anyhow::Result<String> {
    none_of(
        unfiltered::with_wrong_totals(db).await?,
        "they differ from a count of the company's tasks",
    )?;
    Ok("match a count of the tasks".into())
}

async fn audit_log(service: &Service) -> anyhow::Result<String> {
    let verdicts = verify_chains(service, &mut HashSet::new()).await?;
    let faults = verdicts.iter().filter_map(|verdict| {
        Some(format!(
            "{}: {}",
            verdict.company,
            verdict.outcome.as_ref().err()?
        ))
    });
    none_of(faults.collect(), "it has been changed")?;
    Ok("every chain is intact".into())
}

fn none_of(mut names: Vec<String>, problem: &str) -> anyhow::Result<()> {
    if names.len() > MAX_NAMED {
        let more = names.drain(MAX_NAMED..).len();
        names.push(format!("and {more} more"));
    }
    ensure!(names.is_empty(), "{problem}: {}", names.join(", "));
    Ok(())
}
