//! A query's data without its type, so that the WASM holds the code that loads it once, and not once for each page.

use std::any::Any;
use std::sync::Arc;

use foldback_api::rpc;
use foldback_model::ApiResult;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{IN_BROWSER, Records, Shows};

pub trait Data:
    Shows + Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T> Data for T where
    T: Shows + Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

/// An `ArcRwSignal` of the data's own type.
pub(super) type AnySignal = Arc<dyn Any + Send + Sync>;

pub(super) trait AnyData: Any + Send + Sync {
    fn records(&self) -> Records;
    fn copy(&self) -> Box<dyn AnyData>;
    fn into_signal(self: Box<Self>) -> AnySignal;
    /// Tells the signal's readers only if it differs.
    fn put_into(self: Box<Self>, signal: &AnySignal);
    fn to_json(&self) -> ApiResult<Value>;
}

impl<T: Data> AnyData for T {
    fn records(&self) -> Records {
        Records::of(self)
    }

    fn copy(&self) -> Box<dyn AnyData> {
        Box::new(self.clone())
    }

    fn into_signal(self: Box<Self>) -> AnySignal {
        Arc::new(ArcRwSignal::new(*self))
    }

    fn put_into(self: Box<Self>, signal: &AnySignal) {
        let Some(signal) = typed_signal::<T>(signal) else {
            return;
        };
        let differs = *signal.read_untracked() != *self;
        if differs {
            signal.set(*self);
        }
    }

    fn to_json(&self) -> ApiResult<Value> {
        // Only the server sends data along with a page. This keeps the encoders out of the WASM.
        if IN_BROWSER {
            return Ok(Value::Null);
        }
        rpc::encode(self)
    }
}

pub(super) fn typed_signal<T: Data>(signal: &AnySignal) -> Option<&ArcRwSignal<T>> {
    signal.downcast_ref()
}

pub(super) type Decode = fn(&Value) -> ApiResult<Arc<dyn AnyData>>;

pub(super) fn decode<T: Data>(json: &Value) -> ApiResult<Arc<dyn AnyData>> {
    let data: T = rpc::decode(json)?;
    Ok(Arc::new(data))
}

/// The data of a reply.
#[derive(Clone)]
pub(super) enum Payload {
    Loaded(Arc<dyn AnyData>),
    /// As it came inside the server's page.
    Embedded(Value),
}

impl Payload {
    pub fn open(self, decode: Decode) -> ApiResult<Arc<dyn AnyData>> {
        match self {
            Self::Loaded(data) => Ok(data),
            Self::Embedded(json) => decode(&json),
        }
    }
}

impl Serialize for Payload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Loaded(data) => {
                let json = data
                    .to_json()
                    .map_err(|error| serde::ser::Error::custom(error.error))?;
                json.serialize(serializer)
            }
            Self::Embedded(json) => json.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::Embedded)
    }
}
