//! One row of the operation table, with its types erased.

use std::sync::LazyLock;

use axum::extract::Request;
use axum::http::Method;
use axum::response::Response;
use foldback_model::{ApiError, ApiResult, JsonObject, decode};
use futures::future::BoxFuture;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::router::json;
use super::{Call, Gate};

type Handler = Box<
    dyn Fn(Call, JsonObject, Request) -> ApiResult<BoxFuture<'static, ApiResult<Response>>>
        + Send
        + Sync,
>;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transport {
    Json,
    Upload,
    Download,
    Socket,
    Mcp,
    Inspection,
}

pub struct Route {
    /// The server function's name, and the `operationId`.
    pub name: &'static str,
    pub subject: &'static str,
    pub doc: &'static str,
    pub method: Method,
    pub path: &'static str,
    pub status: u16,
    pub gate: Gate,
}

pub struct Operation {
    pub route: Route,
    pub transport: Transport,
    /// The JSON Schema of the input, with nothing left as a reference.
    pub(super) input: Value,
    pub(super) output: fn(&mut SchemaGenerator) -> Schema,
    run: Handler,
}

pub fn operations() -> &'static [Operation] {
    static ALL: LazyLock<Vec<Operation>> = LazyLock::new(crate::operations::all);
    &ALL
}

impl Operation {
    pub(crate) fn new<I, O, F>(route: Route, run: fn(Call, I) -> F) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema,
        F: Future<Output = ApiResult<O>> + Send + 'static,
    {
        let status = route.status;
        Self::streaming::<I, O, _>(route, Transport::Json, move |call: Call, input, _| {
            let output = run(call.clone(), input);
            async move {
                let body = serde_json::to_vec(&output.await?).map_err(ApiError::internal)?;
                Ok(json(call.status().unwrap_or(status), body))
            }
        })
    }

    /// `run` gets the request too, and makes the response itself.
    pub(super) fn streaming<I, O, F>(
        route: Route,
        transport: Transport,
        run: impl Fn(Call, I, Request) -> F + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: JsonSchema,
        F: Future<Output = ApiResult<Response>> + Send + 'static,
    {
        let mut generator = SchemaSettings::draft2020_12()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator();
        Self {
            route,
            transport,
            input: generator.subschema_for::<I>().to_value(),
            output: SchemaGenerator::subschema_for::<O>,
            run: Box::new(move |call, fields, request| {
                Ok(Box::pin(run(call, decode("", fields)?, request)))
            }),
        }
    }

    pub fn rpc_path(&self) -> String {
        format!("/rpc/{}", self.route.name)
    }

    pub fn path_parameters(&self) -> impl Iterator<Item = &'static str> {
        self.route
            .path
            .split('/')
            .filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
    }

    /// The schema of one input field.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.input.get("properties")?.get(name)
    }

    /// Checks `fields` against the input type, and runs the operation.
    pub(super) async fn run(
        &self,
        call: Call,
        fields: JsonObject,
        request: Request,
    ) -> ApiResult<Response> {
        (self.run)(call, fields, request)?.await
    }
}
