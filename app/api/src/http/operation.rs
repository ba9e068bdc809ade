//! One row of the operation table, with its types erased.

use std::pin::Pin;
use std::sync::LazyLock;

use axum::http::Method;
use foldback_model::{ApiError, ApiResult, JsonObject, decode};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Call;

type Reply = Pin<Box<dyn Future<Output = ApiResult<Vec<u8>>> + Send>>;

pub struct Route {
    /// The server function's name, and the `operationId`.
    pub name: &'static str,
    pub subject: &'static str,
    pub doc: &'static str,
    pub method: Method,
    pub path: &'static str,
    pub status: u16,
    /// Whether it works without a credential.
    pub public: bool,
}

pub struct Operation {
    pub route: Route,
    /// The JSON Schema of the input, with nothing left as a reference.
    pub(super) input: Value,
    pub(super) output: fn(&mut SchemaGenerator) -> Schema,
    run: Box<dyn Fn(Call, JsonObject) -> ApiResult<Reply> + Send + Sync>,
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
        let mut generator =
            SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
        Self {
            route,
            input: generator.subschema_for::<I>().to_value(),
            output: SchemaGenerator::subschema_for::<O>,
            run: Box::new(move |call, fields| {
                let output = run(call, decode("", fields)?);
                Ok(Box::pin(async move { serde_json::to_vec(&output.await?).map_err(ApiError::internal) }))
            }),
        }
    }

    pub fn rpc_path(&self) -> String {
        format!("/rpc/{}", self.route.name)
    }

    pub fn path_parameters(&self) -> impl Iterator<Item = &'static str> {
        self.route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
    }

    /// The schema of one input field.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.input.get("properties")?.get(name)
    }

    /// Checks `fields` against the input type, runs the operation, and returns its output as JSON.
    pub(super) async fn run(&self, call: Call, fields: JsonObject) -> ApiResult<Vec<u8>> {
        (self.run)(call, fields)?.await
    }
}
