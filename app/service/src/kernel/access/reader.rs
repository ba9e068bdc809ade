//! The value that the predicate takes.

use foldback_model::{AgentId, CompanyId};
/// Whose access a query is filtered by: the SQL type `reader`. A query binds it whole, as in
/// `SELECT … FROM readable_issues($1)`, so that more can be added to it without a change to any query.
#[derive(Clone, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(type_name = "reader")]
pub(crate) struct Reader {
    pub(super) company_id: CompanyId,
    pub(super) user_id: String,
    pub(super) agent_id: Option<AgentId>,
}
