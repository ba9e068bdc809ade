//! Bounded numbers, and the paging fields that lists share.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Line;

pub type Limit = Bounded<1, 1000>;
pub type Offset = Bounded<0, { i32::MAX }>;
pub type Cents = Bounded<0, { i32::MAX }>;
/// Where the previous page ended, as announced in its `Link` header.
pub type Cursor = Line<200>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bounded<const MIN: i32, const MAX: i32>(i32);

impl<const MIN: i32, const MAX: i32> Bounded<MIN, MAX> {
    pub fn clamped(value: i32) -> Self {
        Self(value.clamp(MIN, MAX))
    }

    pub fn get(self) -> i32 {
        self.0
    }
}

impl<'de, const MIN: i32, const MAX: i32> Deserialize<'de> for Bounded<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match i32::deserialize(deserializer) {
            Ok(value) if (MIN..=MAX).contains(&value) => Ok(Self(value)),
            _ => {
                let problem = format!("must be a whole number from {MIN} to {MAX}");
                Err(de::Error::custom(problem))
            }
        }
    }
}

#[cfg(feature = "server")]
impl<const MIN: i32, const MAX: i32> schemars::JsonSchema for Bounded<MIN, MAX> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

choice! {
    Direction {
        Asc = "asc" "Ascending",
        Desc = "desc" "Descending",
    }
}
