//! The reply of an operation that has nothing to return.

use macro_rules_attribute::apply;

#[apply(Output!)]
pub struct Done {
    pub ok: bool,
}

impl Done {
    pub const OK: Self = Self { ok: true };
}
