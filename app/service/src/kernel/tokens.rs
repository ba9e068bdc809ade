//! Bearer secrets. Only their digests are stored.

use foldback_model::{ApiError, ApiResult};
use sha2::{Digest, Sha256};

pub const BOARD_KEY_PREFIX: &str = "pcp_board_";
pub const RUN_TOKEN_PREFIX: &str = "pcp_run_";
pub const PLUGIN_TOKEN_PREFIX: &str = "pcp_plugin_";
pub const AGENT_KEY_PREFIX: &str = "pcp_";
/// How many hex digits follow the prefix.
pub const DIGITS: usize = 48;

pub fn generate(prefix: &str) -> ApiResult<String> {
    let mut bytes = [0; DIGITS / 2];
    getrandom::fill(&mut bytes).map_err(ApiError::internal)?;
    Ok(format!("{prefix}{}", hex::encode(bytes)))
}

pub fn digest(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}
