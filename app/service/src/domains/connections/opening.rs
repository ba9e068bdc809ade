//! Makes a stored connection ready for calls, or says why it cannot be used.

use foldback_model::connections::{ModelPrice, Provider};
use foldback_model::{ApiResult, CompanyId, ConnectionId};
use sqlx::PgConnection;
use url::Url;

use super::read::{self, Stored};
use crate::kernel::{Settings, outbound};

/// The name that a key is sealed under.
pub(super) const SECRET_NAME: &str = "model_connection";

const MISSING: &str =
    "This agent's model connection does not exist, or was deleted. Choose another in its settings.";
const KEY_IS_LOST: &str = "Its key was encrypted with a secret key that this server does not have. An admin can replace the connection.";

/// It holds the key in the clear, so it is neither `Debug` nor `Serialize`.
#[derive(Clone)]
pub struct Connection {
    pub id: ConnectionId,
    pub name: String,
    pub provider: Provider,
    /// It holds the API's version, and has no slash at its end.
    pub base_url: Url,
    pub key: Option<String>,
    pub subscription: bool,
    /// Whether the operator has listed its origin. If not, the sender checks what its name resolves to.
    pub may_be_private: bool,
    pub prices: Vec<ModelPrice>,
}

/// The inner error is a sentence for the run.
pub(crate) async fn open(
    db: &mut PgConnection,
    settings: &Settings,
    company_id: CompanyId,
    id: ConnectionId,
) -> ApiResult<Result<Connection, String>> {
    let Some(stored) = read::stored(db, company_id, Some(id)).await?.pop() else {
        return Ok(Err(MISSING.into()));
    };
    let name = &stored.name;
    let explain = |problem| format!("The model connection “{name}” cannot be used. {problem}");
    Ok(opened(&stored, settings).map_err(explain))
}

pub(super) fn opened(stored: &Stored, settings: &Settings) -> Result<Connection, String> {
    let base_url = Url::parse(&stored.base_url)
        .map_err(|problem| format!("Its address is not a URL: {problem}."))?;
    let may_be_private = check_origin(&base_url, settings)?;
    Ok(Connection {
        id: stored.id,
        name: stored.name.clone(),
        provider: stored.provider,
        base_url,
        key: key_of(stored, settings)?,
        subscription: stored.subscription,
        may_be_private,
        prices: stored.prices.0.clone(),
    })
}

/// Returns whether the operator has listed it.
fn check_origin(url: &Url, settings: &Settings) -> Result<bool, String> {
    let is_listed = outbound::may_be_private(url, settings).map_err(|why| format!("{why}."))?;
    if url.scheme() == "http" && !is_listed {
        let origin = url.origin().ascii_serialization();
        return Err(format!(
            "{origin} is not encrypted, and the operator has not listed it with --allow-origin."
        ));
    }
    Ok(is_listed)
}

fn key_of(stored: &Stored, settings: &Settings) -> Result<Option<String>, String> {
    let Some(sealed) = &stored.sealed_key else {
        return Ok(None);
    };
    let secret_key = settings.secret_key.as_ref().ok_or(KEY_IS_LOST)?;
    let key = secret_key.open(stored.id, SECRET_NAME, sealed);
    Ok(Some(key.ok_or(KEY_IS_LOST)?))
}
