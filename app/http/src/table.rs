//! What the operation table means to the server.
//!
//! Whatever a row expands to is compiled some two hundred times. A row therefore only calls its
//! service function, and passes its input and reply on with their types erased.

use std::any::Any;

use foldback_model::{ApiError, ApiResult, Discloses, JsonObject, decode};
use futures::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Call, Route};

/// An input or a reply, of the type that its row names.
pub type Erased = Box<dyn Any + Send>;

pub(crate) type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

type Run = fn(&Call, Erased) -> BoxFuture<'_, ApiResult<Box<dyn Reply>>>;

pub(crate) trait Reply: erased_serde::Serialize + Discloses + Any + Send + Sync {}

impl<T: Serialize + Discloses + Any + Send + Sync> Reply for T {}

pub(crate) struct Row {
    pub route: Route,
    pub input: SchemaOf,
    pub output: SchemaOf,
    pub decode: fn(JsonObject) -> ApiResult<Erased>,
    run: Run,
}

impl Row {
    pub const fn new<I, O>(route: Route, run: Run) -> Self
    where
        I: DeserializeOwned + JsonSchema + Any + Send,
        O: JsonSchema,
    {
        Self {
            route,
            input: SchemaGenerator::subschema_for::<I>,
            output: SchemaGenerator::subschema_for::<O>,
            decode: decode_erased::<I>,
            run,
        }
    }

    /// The one way to run a row, whether for REST, RPC, MCP or a page.
    pub async fn answer(&self, call: &Call, input: Erased) -> ApiResult<Box<dyn Reply>> {
        let service = &call.visitor().service;
        service.in_time(self.admit_and_run(call, input)).await
    }

    async fn admit_and_run(&self, call: &Call, input: Erased) -> ApiResult<Box<dyn Reply>> {
        call.admit(self.route.gate).await?;
        let _turn = call.heavy_turn(&self.route).await?;
        let reply = (self.run)(call, input).await?;
        call.served(self.route.name, &*reply).await?;
        Ok(reply)
    }
}

fn decode_erased<I: DeserializeOwned + Any + Send>(fields: JsonObject) -> ApiResult<Erased> {
    Ok(Box::new(decode::<I>("", fields)?))
}

pub(crate) fn typed<I: Any>(input: Erased) -> ApiResult<I> {
    match input.downcast() {
        Ok(input) => Ok(*input),
        Err(_) => Err(ApiError::internal("an operation got another type of input")),
    }
}

/// Makes this module's `ROWS`. A row's doc comment is its text in OpenAPI.
macro_rules! operations {
    ($(
        tag $tag:literal:
        $(
            $(#[doc = $doc:literal])+
            $method:ident $path:literal $status:literal
                $subject:ident::$name:ident($input:ty) -> $output:ty $(, $flag:ident)*;
        )+
    )+) => {
        pub(super) static ROWS: &[$crate::table::Row] = &[$($(
            $crate::table::Row::new::<$input, $output>(
                $crate::Route {
                    name: stringify!($name),
                    tag: $tag,
                    doc: concat!($($doc),+),
                    method: axum::http::Method::$method,
                    path: concat!("/api", $path),
                    status: $status,
                    gate: $crate::principal::gate_of(&foldback_service::$subject::$name),
                    flags: $crate::Flags::NONE$(.$flag())*,
                },
                |call, input| Box::pin(async move {
                    let principal = $crate::principal::Principal::of(call)?;
                    let input: $input = $crate::table::typed(input)?;
                    let outcome = foldback_service::$subject::$name(principal, input).await?;
                    let reply: $output = $crate::outcome::Outcome::deliver(outcome, call);
                    Ok(Box::new(reply) as Box<dyn $crate::table::Reply>)
                }),
            ),
        )+)+];
    };
}

/// Names the files of rows.
macro_rules! subjects {
    ($($subject:ident,)+) => {
        $(mod $subject;)+

        pub(crate) fn all() -> impl Iterator<Item = &'static $crate::table::Row> {
            [$($subject::ROWS),+].into_iter().flatten()
        }
    };
}
