//! Carries a change of privacy down to every descendant. This is the only code that rewrites `issues.scopes`.
//!
//! A cascade has four steps: `load` reads the tasks below, `plan` works out their new scopes without any I/O,
//! `guards` may refuse the plan, and `write` carries it out.

mod guards;
mod load;
mod plan;
mod run;
mod write;

pub(crate) use plan::Start;
pub(crate) use run::cascade;
