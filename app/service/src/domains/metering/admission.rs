//! Decides whether a run's model call may begin. The rule itself is the SQL function `admit_model_call`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldback_model::connections::{ModelPrice, Provider, price_of};
use foldback_model::runs::RunErrorCode;
use foldback_model::{ApiResult, Choice, ConnectionId};
use sqlx::types::Json;
use uuid::Uuid;

use super::{OpenCall, Tokens};
use crate::domains::connections::Connection;
use crate::domains::runs::Ending;
use crate::domains::runs::queue::Claimed;

/// What is known of a call before it is sent.
pub struct Demand {
    pub model: String,
    /// An estimate, which stands until the provider gives its own count.
    pub likely_input: u32,
    pub most_input: u32,
    pub most_output: u32,
}

impl Demand {
    fn likely(&self) -> Tokens {
        Tokens {
            input: self.likely_input,
            ..Tokens::default()
        }
    }

    /// Its input is taken to be of the dearest kind.
    fn most(&self) -> Tokens {
        Tokens {
            hour_cache_write: self.most_input,
            output: self.most_output,
            ..Tokens::default()
        }
    }
}

pub enum Admission {
    Admitted(OpenCall),
    /// The calls under way may use up a budget. Ask again shortly.
    MustWait,
    /// The run has ended, before or because of this call. The text says why.
    Refused(String),
}

#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
enum Verdict {
    Admitted,
    MustWait,
    RunEnded,
    PricesChanged,
    OverBudget,
    NotPriced,
}

/// The connection's prices as they were last read. The database compares the digest before each call.
struct KnownPrices {
    list: Vec<ModelPrice>,
    digest: String,
}

/// Meters one run's calls to one connection.
pub struct Meter {
    run: Arc<Claimed>,
    connection_id: ConnectionId,
    connection_name: String,
    provider: Provider,
    subscription: bool,
    prices: Mutex<KnownPrices>,
}

impl Meter {
    pub fn new(run: Arc<Claimed>, connection: &Connection) -> Self {
        Self {
            run,
            connection_id: connection.id,
            connection_name: connection.name.clone(),
            provider: connection.provider,
            subscription: connection.subscription,
            prices: Mutex::new(KnownPrices {
                list: connection.prices.clone(),
                digest: String::new(),
            }),
        }
    }

    /// For a call that costs nothing, and so needs no admission.
    pub async fn is_run_live(&self) -> ApiResult<bool> {
        let service = &self.run.service;
        let query =
            sqlx::query_scalar!(r#"SELECT may_call_model($1) AS "live!""#, self.run.id as _);
        let asking = async { Ok(query.fetch_one(&service.pool).await?) };
        service.step(asking).await
    }

    /// Ends the run if it is over a budget, or if a budget applies and the model has no price.
    pub async fn admit(&self, demand: &Demand) -> ApiResult<Admission> {
        let id = Uuid::new_v4();
        loop {
            let (price, digest) = self.known_price(&demand.model);
            let asking = self.ask(id, demand, price.as_ref(), &digest);
            return match self.run.service.step(asking).await? {
                Verdict::PricesChanged => continue,
                Verdict::Admitted => {
                    let call = OpenCall::new(id, self.run.clone(), price);
                    Ok(Admission::Admitted(call))
                }
                Verdict::MustWait => Ok(Admission::MustWait),
                Verdict::RunEnded => Ok(Admission::Refused("This run has ended".into())),
                Verdict::OverBudget => self.refuse_over_budget().await,
                Verdict::NotPriced => self.refuse_unpriced(&demand.model).await,
            };
        }
    }

    fn prices(&self) -> MutexGuard<'_, KnownPrices> {
        self.prices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the digest of the list that it came from too.
    fn known_price(&self, model: &str) -> (Option<ModelPrice>, String) {
        let prices = self.prices();
        let price = if self.subscription {
            None
        } else {
            price_of(&prices.list, model).cloned()
        };
        (price, prices.digest.clone())
    }

    async fn ask(
        &self,
        id: Uuid,
        demand: &Demand,
        price: Option<&ModelPrice>,
        digest: &str,
    ) -> ApiResult<Verdict> {
        let answer = sqlx::query!(
            r#"SELECT verdict AS "verdict!: Verdict", new_prices AS "new_prices: Json<Vec<ModelPrice>>", new_digest
               FROM admit_model_call($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)"#,
            id,
            self.run.id as _,
            self.connection_id as _,
            digest,
            self.provider.as_str(),
            demand.model,
            price.map(|price| &*price.model),
            price.is_none() && !self.subscription,
            price.map_or(0.0, |price| demand.most().cents(price)),
            price.map(|price| demand.likely().cents(price)),
            i64::from(demand.likely_input),
        )
        .fetch_one(&self.run.service.pool)
        .await?;
        if let Some(Json(list)) = answer.new_prices
            && let Some(digest) = answer.new_digest
        {
            *self.prices() = KnownPrices { list, digest };
        }
        Ok(answer.verdict)
    }

    async fn refuse_over_budget(&self) -> ApiResult<Admission> {
        let why = "Its agent or its company has reached the monthly budget";
        let ending = Ending::cancelled(RunErrorCode::AgentStopped, why);
        self.run.service.in_time(self.run.end(&ending)).await?;
        Ok(Admission::Refused(why.into()))
    }

    async fn refuse_unpriced(&self, model: &str) -> ApiResult<Admission> {
        let connection = &self.connection_name;
        let why = format!(
            "A budget applies, and the model {model} has no price. Add one to the connection {connection}."
        );
        self.run.fail(RunErrorCode::ModelNotPriced, &why).await?;
        Ok(Admission::Refused(why))
    }
}
