//! Tasks, which the API calls issues, and what hangs off them.

mod comments;
mod descriptions;
mod documents;
mod editing;
mod interactions;
mod issue;
mod query;
mod relations;
mod sharing;
mod work_products;

pub use comments::*;
pub use descriptions::*;
pub use documents::*;
pub use editing::*;
pub use interactions::*;
pub use issue::*;
pub use query::*;
pub use relations::*;
pub use sharing::*;
pub use work_products::*;
