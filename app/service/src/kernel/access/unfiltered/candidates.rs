//! The first tasks of a list in its order, hidden ones included, so that the work for a page is bounded.
//!
//! Safe because the rows leave only through the predicate, and the answer of [`exceed`] only picks a query plan.

use foldback_model::ApiResult;
use sqlx::{PgConnection, Postgres, QueryBuilder};

use crate::kernel::Member;

type Query = QueryBuilder<Postgres>;

/// Appends, as the relation `i`, those of the first `count` tasks that the member can read. `narrow` appends
/// conditions on `i`, each starting with `AND`, and then an `ORDER BY`.
pub(crate) fn push_readable(
    query: &mut Query,
    member: &Member,
    count: i64,
    narrow: impl FnOnce(&mut Query) -> ApiResult<()>,
) -> ApiResult<()> {
    query.push("(SELECT * FROM issues i WHERE i.company_id = ");
    query.push_bind(member.company_id());
    narrow(query)?;
    // As a subquery, so that the planner expects an early end, as there nearly always is.
    query
        .push(" LIMIT (SELECT ")
        .push_bind(count)
        .push(")) i, ");
    member.push_predicate(query, "i.scopes");
    Ok(())
}

/// Whether more than `count` tasks meet the conditions that `narrow` appends.
pub(crate) async fn exceed(
    db: &mut PgConnection,
    member: &Member,
    count: i64,
    narrow: impl FnOnce(&mut Query) -> ApiResult<()>,
) -> ApiResult<bool> {
    let mut query = Query::new("SELECT EXISTS (SELECT FROM issues i WHERE i.company_id = ");
    query.push_bind(member.company_id());
    narrow(&mut query)?;
    query.push(" OFFSET ").push_bind(count).push(" LIMIT 1)");
    Ok(query.build_query_scalar().fetch_one(db).await?)
}
