//! Who may call an operation, as the type of its service function's first argument says.

use foldback_model::ApiResult;
use foldback_service::{Caller, PluginCaller, Visitor};

use super::Call;

/// The credential that an operation takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gate {
    /// None.
    Public,
    /// A session, a key or a run token.
    Member,
    Plugin,
}

pub(crate) trait Principal {
    const GATE: Gate;

    fn of(call: &Call) -> ApiResult<&Self>;
}

impl Principal for Caller {
    const GATE: Gate = Gate::Member;

    fn of(call: &Call) -> ApiResult<&Self> {
        call.caller()
    }
}

impl Principal for PluginCaller {
    const GATE: Gate = Gate::Plugin;

    fn of(call: &Call) -> ApiResult<&Self> {
        call.plugin()
    }
}

impl Principal for Visitor {
    const GATE: Gate = Gate::Public;

    fn of(call: &Call) -> ApiResult<&Self> {
        Ok(call.visitor())
    }
}

pub(crate) const fn gate_of<P: Principal + 'static, I, F>(_: &impl Fn(&'static P, I) -> F) -> Gate {
    P::GATE
}
