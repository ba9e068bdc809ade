//! Commits batches, one behind the reading.

use std::collections::HashMap;

use anyhow::Context;
use serde_json::Value;
use sqlx::{AssertSqlSafe, PgPool};
use tokio::task::JoinHandle;

/// Rows for one transaction, by table, in the order in which they must be written. A row's fields are its columns,
/// but for those that start with `_`.
#[derive(Default)]
pub(super) struct Batch(Vec<(&'static str, Vec<Value>)>);

impl Batch {
    pub fn add(&mut self, table: &'static str, row: Value) {
        match self.0.iter_mut().find(|(name, _)| *name == table) {
            Some((_, rows)) => rows.push(row),
            None => self.0.push((table, vec![row])),
        }
    }

    pub fn then(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }
}

pub(super) struct Writer {
    /// None in a dry run.
    pool: Option<PgPool>,
    under_way: Option<JoinHandle<anyhow::Result<()>>>,
    batches: HashMap<&'static str, u32>,
}

impl Writer {
    pub fn new(pool: Option<PgPool>) -> Self {
        Self {
            pool,
            under_way: None,
            batches: HashMap::new(),
        }
    }

    pub async fn write(&mut self, batch: Batch) -> anyhow::Result<()> {
        let Some(pool) = self.pool.clone() else {
            return Ok(());
        };
        let mut statements = Vec::new();
        for (table, rows) in batch.0 {
            statements.push((insert(table, &rows[0]), Some(serde_json::to_string(&rows)?)));
            // Foreign keys are checked with plans that would otherwise go on taking a growing table for empty.
            let count = self
                .batches
                .entry(table)
                .and_modify(|count| *count += 1)
                .or_insert(1);
            statements.extend((*count == 2).then(|| (format!("ANALYZE {table}"), None)));
        }
        self.flush().await?;
        self.under_way = Some(tokio::spawn(async move {
            // A batch that a crash loses is written again by the next run.
            let mut tx = pool
                .begin_with(
                    "BEGIN; SET LOCAL synchronous_commit = off; SET LOCAL enable_seqscan = off",
                )
                .await?;
            for (sql, rows) in statements {
                let query = rows
                    .into_iter()
                    .fold(sqlx::query(AssertSqlSafe(sql)), |query, rows| {
                        query.bind(rows)
                    });
                query
                    .execute(&mut *tx)
                    .await
                    .map_err(|error| anyhow::anyhow!("{error}"))
                    .context("cannot write a batch")?;
            }
            Ok(tx.commit().await?)
        }));
        Ok(())
    }

    pub async fn flush(&mut self) -> anyhow::Result<()> {
        match self.under_way.take() {
            Some(writing) => writing.await?,
            None => Ok(()),
        }
    }
}

fn insert(table: &str, sample: &Value) -> String {
    let names = sample
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str());
    let columns = Vec::from_iter(names.filter(|name| !name.starts_with('_'))).join(", ");
    let unless_written = match table {
        // It has no key to conflict on, but it is written in order.
        "audit_events" => format!(
            "WHERE coalesce((created_at, id) > (SELECT created_at, id FROM audit_events WHERE company_id = '{}' ORDER BY seq DESC LIMIT 1), true)",
            super::tables::uuid(&sample["company_id"]).unwrap_or_default(),
        ),
        _ => format!("ON CONFLICT ON CONSTRAINT {table}_pkey DO NOTHING"),
    };
    format!(
        "INSERT INTO {table} ({columns}) SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1::json) r {unless_written}"
    )
}
