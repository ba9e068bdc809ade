//! `foldback inspection`.

use anyhow::Context;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use chrono::{TimeDelta, Utc};
use foldback_http::PERMIT_HEADER;
use foldback_model::oversight::InspectionQuery;
use foldback_model::{CompanyId, JsonObject, Name, Title, decode};
use serde_json::{Value, json};
use uuid::Uuid;

use super::CONSUME_PATH;
use super::ledger::{Grant, Ledger};
use crate::addresses;
use crate::database::Storage;

#[derive(clap::Subcommand)]
pub enum Issuer {
    /// Make the signing key if there is none, and print its public half as a JSON Web Key Set
    Key,
    /// Allow inspection of one company for a while, and print the grant's id
    Grant {
        /// The company's id
        #[arg(long, env = "FOLDBACK_COMPANY")]
        company: CompanyId,
        /// The server that may be read
        #[arg(long, env = "PAPERCLIP_CLOUD_STACK_ID", value_name = "ID")]
        stack_id: Name,
        /// Why, for the trail
        #[arg(long, env = "FOLDBACK_REASON")]
        reason: Title,
        /// How long the grant lasts
        #[arg(long, env = "FOLDBACK_MINUTES", default_value_t = 60, value_parser = clap::value_parser!(i64).range(1..=10_080))]
        minutes: i64,
    },
    /// Print a permit for one query, good once and for a minute
    Sign {
        grant: Uuid,
        /// The request's body, as JSON
        query: String,
    },
    /// End a grant, and with it the permits that are signed but not used
    Revoke { grant: Uuid },
    /// Serve the endpoint at which servers consume permits
    Serve {
        /// The address and port to listen on
        #[arg(
            long,
            env = "FOLDBACK_ISSUER_LISTEN",
            default_value = "127.0.0.1:3101",
            value_name = "ADDRESS"
        )]
        listen: String,
    },
}

impl Issuer {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let ledger = Ledger::open(storage.data_dir()?)?;
        match self {
            Self::Key => {
                ledger.make_key()?;
                println!("{}", json!(ledger.public_keys()?));
            }
            Self::Grant {
                company,
                stack_id,
                reason,
                minutes,
            } => {
                let grant = Grant {
                    id: Uuid::new_v4(),
                    stack_id: stack_id.to_string(),
                    company_id: company,
                    reason: reason.to_string(),
                    expires_at: Utc::now() + TimeDelta::minutes(minutes),
                };
                ledger.grant(&grant)?;
                println!("{}", grant.id);
            }
            Self::Sign { grant, query } => {
                let query: JsonObject =
                    serde_json::from_str(&query).context("the query is not a JSON object")?;
                decode::<InspectionQuery>("query", query.clone())?;
                println!("{}", ledger.sign(grant, query)?);
            }
            Self::Revoke { grant } => ledger.revoke(grant)?,
            Self::Serve { listen } => serve(ledger, &listen).await?,
        }
        Ok(())
    }
}

async fn serve(ledger: Ledger, address: &str) -> anyhow::Result<()> {
    // Fails now if there is no key, rather than at the first permit.
    ledger.public_keys()?;
    let listener = addresses::listen(address).await?;
    println!("The issuer is ready at http://{}", listener.local_addr()?);
    let router = Router::new()
        .route(CONSUME_PATH, post(consume))
        .with_state(ledger);
    Ok(axum::serve(listener, router).await?)
}

async fn consume(State(ledger): State<Ledger>, headers: HeaderMap) -> (StatusCode, Json<Value>) {
    let permit = headers
        .get(PERMIT_HEADER)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    match tokio::task::block_in_place(|| ledger.consume(permit)) {
        Ok(()) => (StatusCode::OK, Json(json!({ "consumed": true }))),
        Err(why) => (
            StatusCode::FORBIDDEN,
            Json(json!({ "error": why.to_string() })),
        ),
    }
}
