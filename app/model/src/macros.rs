//! The derives that every input, output and enumeration shares.

/// A request. An unknown field is refused, because a misspelt `visibility` must not create an open task.
macro_rules! Input {
    ($($item:tt)*) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $($item)*
    };
}

/// A reply, or part of one.
macro_rules! Output {
    ($($item:tt)*) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        $($item)*
    };
}

/// Makes a type travel as the string that its `Display` writes and its `FromStr` checks.
macro_rules! travels_as_string {
    ([$($generics:tt)*] $name:ty, $schema:tt) => {
        impl<$($generics)*> serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de, $($generics)*> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        #[cfg(feature = "server")]
        impl<$($generics)*> schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

/// A closed set of values, each with a name on the wire and a label for people.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    const ALL: &'static [Self];

    fn as_str(self) -> &'static str;

    fn label(self) -> &'static str;
}

pub(crate) fn parse_choice<C: Choice>(text: &str) -> Result<C, String> {
    for &choice in C::ALL {
        if choice.as_str().eq_ignore_ascii_case(text.trim()) {
            return Ok(choice);
        }
    }
    let names: Vec<_> = C::ALL.iter().map(|choice| choice.as_str()).collect();
    Err(format!("must be one of {}", names.join(", ")))
}

/// Declares a [`Choice`]; `in "name"` maps it to that PostgreSQL enum.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident $(in $sql:tt)? { $($variant:ident = $wire:literal $label:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[cfg_attr(feature = "server", derive(sqlx::Type), sqlx(type_name = $sql, rename_all = "snake_case"))])?
        pub enum $name {
            $($variant,)+
        }

        impl $crate::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant,)+];

            fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $wire,)+
                }
            }

            fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $label,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str($crate::Choice::as_str(*self))
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $crate::macros::parse_choice(text)
            }
        }

        travels_as_string!([] $name, { "type": "string", "enum": [$($wire),+] });
    };
}
