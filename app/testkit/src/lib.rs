//! An in-process server over a test's own database, and callers for it.
#![allow(clippy::unwrap_used, reason = "a test should stop where its set-up fails")]

mod client;
mod company;
mod reply;

use axum::Router;
pub use client::Client;
pub use company::Company;
use foldback_api::http::{Site, router};
pub use foldback_model::Role;
pub use foldback_service::MIGRATIONS;
use foldback_service::{Service, Settings};
pub use reply::{Json, Reply};
pub use serde_json::{Value, json};
pub use sqlx::PgPool;

/// A well-formed id that nothing has.
pub const UNUSED: &str = "00000000-0000-4000-8000-00000000dead";

pub const SECRET_KEY: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

#[derive(Clone)]
pub struct App {
    pub service: Service,
    pub pool: PgPool,
    router: Router,
}

impl App {
    /// The API alone.
    pub fn new(pool: PgPool) -> Self {
        Self::serving(pool, router)
    }

    pub fn serving(pool: PgPool, router: fn(Site) -> Router) -> Self {
        let mut settings = Settings::default();
        settings.secret_key = SECRET_KEY.parse().ok();
        let service = Service::new(pool.clone(), settings);
        Self { router: router(Site::new(service.clone())), service, pool }
    }

    /// Runs SQL, to reach a state that the API only reaches with time.
    pub async fn sql(&self, sql: &str) {
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql.to_owned())).execute(&self.pool).await.unwrap();
    }

    /// Every row of every table as text, but for the keys' times of last use.
    pub async fn dump(&self) -> String {
        let select_all = "SELECT string_agg(format($$SELECT %L || (to_jsonb(t) - 'last_used_at')::text FROM %I t$$,
            tablename, tablename), ' UNION ALL ') || ' ORDER BY 1' FROM pg_tables WHERE schemaname = 'public'";
        let sql: String = sqlx::query_scalar(select_all).fetch_one(&self.pool).await.unwrap();
        let rows: Vec<String> = sqlx::query_scalar(sqlx::AssertSqlSafe(sql)).fetch_all(&self.pool).await.unwrap();
        rows.join("\n")
    }
}
