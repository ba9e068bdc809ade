mod detail;
mod list;
mod sharing;

pub use detail::ProjectPage;
pub use list::ProjectListPage;
