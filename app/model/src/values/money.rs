//! Amounts that were spent. Unlike a budget, they keep fractions of a cent.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The most that one cost may be, which is also the largest budget.
pub const MAX_COST_CENTS: f64 = i32::MAX as f64;

/// Cents. It has no arithmetic, because PostgreSQL adds amounts up exactly, as `numeric`. Select one as `float8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
#[cfg_attr(feature = "server", derive(sqlx::Type), sqlx(transparent, no_pg_array))]
pub struct Money(f64);

impl Money {
    pub const ZERO: Self = Self(0.0);

    pub fn cents(self) -> f64 {
        self.0
    }

    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }
}

impl From<f64> for Money {
    fn from(cents: f64) -> Self {
        Self(cents)
    }
}

impl From<i32> for Money {
    fn from(cents: i32) -> Self {
        Self(cents.into())
    }
}

impl From<i64> for Money {
    fn from(cents: i64) -> Self {
        Self(cents as f64)
    }
}

/// A whole amount is written as an integer, which is what clients that know only whole cents can parse.
impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i64;
        if Self::from(whole) == *self {
            serializer.serialize_i64(whole)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// The amount in a cost report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ReportedCost(Money);

impl ReportedCost {
    pub fn get(self) -> Money {
        self.0
    }
}

impl<'de> Deserialize<'de> for ReportedCost {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer) {
            Ok(cents) if (0.0..=MAX_COST_CENTS).contains(&cents) => Ok(Self(cents.into())),
            _ => {
                let problem = format!("must be a number from 0 to {}", i32::MAX);
                Err(de::Error::custom(problem))
            }
        }
    }
}

#[cfg(feature = "server")]
mod schemas {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::{Money, ReportedCost};

    impl JsonSchema for Money {
        fn inline_schema() -> bool {
            true
        }

        fn schema_name() -> Cow<'static, str> {
            "Money".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            json_schema!({ "type": "number" })
        }
    }

    impl JsonSchema for ReportedCost {
        fn inline_schema() -> bool {
            true
        }

        fn schema_name() -> Cow<'static, str> {
            "ReportedCost".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            json_schema!({ "type": "number", "minimum": 0, "maximum": i32::MAX })
        }
    }
}
