//! Every operation, as a server function for the UI. With `ssr`, the same rows also serve REST and OpenAPI.

#[macro_use]
mod table;

#[cfg(feature = "ssr")]
pub mod http;
mod operations;
pub mod rpc;

pub use operations::*;

/// Sets the HTTP status of the page being rendered. In the browser there is none to set.
pub fn set_page_status(status: u16) {
    #[cfg(feature = "ssr")]
    if let Ok(call) = http::Call::current() {
        call.set_status(status);
    }
    #[cfg(not(feature = "ssr"))]
    let _ = status;
}
