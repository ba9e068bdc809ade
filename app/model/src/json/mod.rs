//! Reading and writing JSON.

#[cfg(feature = "server")]
mod decode;
#[cfg(feature = "server")]
mod encode;
mod object;

#[cfg(feature = "server")]
pub use decode::*;
#[cfg(feature = "server")]
pub use encode::*;
pub use object::*;
