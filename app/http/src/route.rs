//! What a row of the operation table says about itself.

use axum::http::Method;
use foldback_service::RequestKind;

use crate::Gate;

#[derive(Clone)]
pub struct Route {
    /// The server function's name, and the `operationId`.
    pub name: &'static str,
    /// The group in which OpenAPI lists it.
    pub tag: &'static str,
    pub doc: &'static str,
    pub method: Method,
    pub path: &'static str,
    pub status: u16,
    pub gate: Gate,
    pub flags: Flags,
}

/// The words that may end a row. Each is a method here.
#[derive(Clone, Copy)]
pub struct Flags {
    pub audience: Audience,
    /// Set if its cost grows with a company's work. It then waits in the caller's narrower line of this kind.
    pub heavy: Option<RequestKind>,
}

/// Whom an operation is meant for. It decides how the operation is offered, and never who may call it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    /// Any program.
    Api,
    /// Any program, and agents as an MCP tool.
    Tool,
    /// Foldback's own pages.
    Internal,
}

impl Flags {
    pub(crate) const NONE: Self = Self {
        audience: Audience::Api,
        heavy: None,
    };

    pub(crate) const fn tool(mut self) -> Self {
        self.audience = Audience::Tool;
        self
    }

    pub(crate) const fn internal(mut self) -> Self {
        self.audience = Audience::Internal;
        self
    }

    /// Also for a POST that writes nothing.
    pub(crate) const fn heavy_read(mut self) -> Self {
        self.heavy = Some(RequestKind::Read);
        self
    }

    /// Also for a preview that makes a change and rolls it back.
    pub(crate) const fn heavy_write(mut self) -> Self {
        self.heavy = Some(RequestKind::Write);
        self
    }
}

impl Route {
    /// Which of its credential's two lines a request waits in.
    pub(crate) fn request_kind(&self) -> RequestKind {
        if self.method.is_safe() || self.flags.heavy == Some(RequestKind::Read) {
            RequestKind::Read
        } else {
            RequestKind::Write
        }
    }
}
