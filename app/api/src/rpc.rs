//! How the browser calls a server function: JSON in a POST, by way of an untyped value. All functions then share one
//! client, and each type has one decoder, which pages use too. That keeps the WASM small.

use foldback_model::{ApiError, ApiResult, ErrorCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use server_fn::client::Client;
use server_fn::codec::Json;
use server_fn::server::Server;
use server_fn::{Http, Protocol};

pub struct Rpc;

fn garbled(error: serde_json::Error) -> ApiError {
    ErrorCode::Internal.because(format!(
        "This page and the server disagree; reload it. ({error})"
    ))
}

pub fn encode(data: &impl Serialize) -> ApiResult<Value> {
    serde_json::to_value(data).map_err(garbled)
}

pub fn decode<T: DeserializeOwned>(value: &Value) -> ApiResult<T> {
    T::deserialize(value).map_err(garbled)
}

impl<I, O, C, S> Protocol<I, O, C, S, ApiError> for Rpc
where
    I: Serialize + Send,
    O: DeserializeOwned + Send,
    C: Client<ApiError>,
    S: Server<ApiError>,
    Http<Json, Json>: Protocol<Value, Value, C, S, ApiError>,
{
    const METHOD: ::http::Method = ::http::Method::POST;

    /// The operation table answers `/rpc`, so Leptos's own dispatch is never mounted.
    async fn run_server<F, Fut>(_: S::Request, _: F) -> ApiResult<S::Response>
    where
        F: Fn(I) -> Fut + Send,
        Fut: Future<Output = ApiResult<O>> + Send,
    {
        Err(ApiError::not_found("Route"))
    }

    async fn run_client(path: &str, input: I) -> ApiResult<O> {
        let input = encode(&input)?;
        decode(
            &Box::pin(<Http<Json, Json> as Protocol<
                Value,
                Value,
                C,
                S,
                ApiError,
            >>::run_client(path, input))
            .await?,
        )
    }
}
