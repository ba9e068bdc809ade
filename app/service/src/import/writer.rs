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

struct Statement {
    sql: String,
    /// Its one parameter, if it has one: rows, as a JSON array.
    rows: Option<String>,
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
            statements.push(Statement {
                sql: insert(table, &rows[0]),
                rows: Some(serde_json::to_string(&rows)?),
            });
            let count = self.batches.entry(table).or_default();
            *count += 1;
            // Foreign keys are checked with plans that would otherwise go on taking a growing table for empty.
            if *count == 2 {
                statements.push(Statement {
                    sql: format!("ANALYZE {table}"),
                    rows: None,
                });
            }
        }
        self.flush().await?;
        self.under_way = Some(tokio::spawn(commit(pool, statements)));
        Ok(())
    }

    pub async fn flush(&mut self) -> anyhow::Result<()> {
        match self.under_way.take() {
            Some(writing) => writing.await?,
            None => Ok(()),
        }
    }
}

async fn commit(pool: PgPool, statements: Vec<Statement>) -> anyhow::Result<()> {
    // A batch that a crash loses is written again by the next run.
    let mut tx = pool
        .begin_with("BEGIN; SET LOCAL synchronous_commit = off; SET LOCAL enable_seqscan = off")
        .await?;
    for statement in statements {
        let mut query = sqlx::query(AssertSqlSafe(statement.sql));
        if let Some(rows) = statement.rows {
            query = query.bind(rows);
        }
        query
            .execute(&mut *tx)
            .await
            .map_err(|error| anyhow::anyhow!("{error}"))
            .context("cannot write a batch")?;
    }
    Ok(tx.commit().await?)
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
