//! The resources that the server resolves while it renders, and sends along for hydration.

use codee::{Decoder, Encoder};
use foldback_api::rpc;
use foldback_model::overview::Shell;
use foldback_model::{ApiError, ApiResult, ErrorCode};
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// JSON, read by the same code as the replies of server functions, so that the WASM has one decoder for each type.
pub struct RpcCodec;

impl<T: Serialize> Encoder<T> for RpcCodec {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &T) -> Result<String, Self::Error> {
        serde_json::to_string(value)
    }
}

impl<T: DeserializeOwned> Decoder<T> for RpcCodec {
    type Error = ApiError;
    type Encoded = str;

    fn decode(text: &str) -> ApiResult<T> {
        let value = text
            .parse()
            .map_err(|_| ErrorCode::InvalidJson.because("The page is damaged"))?;
        rpc::decode(&value)
    }
}

/// A resource that loads once.
pub fn server_resource<T, F>(load: impl Fn() -> F + Send + Sync + 'static) -> Resource<T, RpcCodec>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = T> + Send + 'static,
{
    Resource::new_with_options(|| (), move |()| load(), false)
}

/// The shell's first load. The parent route provides it, and every query under that route waits for it.
#[derive(Clone, Copy)]
pub struct ShellResource(pub Resource<ApiResult<Shell>, RpcCodec>);
