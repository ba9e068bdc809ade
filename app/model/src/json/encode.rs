//! Writes replies as JSON. Behind `dyn`, the writer is compiled once, in this crate, which a release
//! optimises for speed.

use serde_json::Value;

use crate::{ApiError, ApiResult};

pub fn json_bytes(reply: &dyn erased_serde::Serialize) -> ApiResult<Vec<u8>> {
    serde_json::to_vec(reply).map_err(ApiError::internal)
}

pub fn json_value(reply: &dyn erased_serde::Serialize) -> ApiResult<Value> {
    serde_json::to_value(reply).map_err(ApiError::internal)
}
