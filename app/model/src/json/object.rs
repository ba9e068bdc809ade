//! A JSON object whose fields are not known in advance.

use serde_json::{Map, Value};

pub type JsonObject = Map<String, Value>;
