//! Listing and counting tasks. Every query here selects from the predicate's relations.

use foldback_model::{ApiError, ApiResult, Count, Direction, Issue, IssueQuery, IssueSort, Limit, Moment, Priority};
use sqlx::{PgPool, Postgres, QueryBuilder};
use uuid::Uuid;

use super::push_filters;
use crate::access::{Member, Need, ReadableIssue};
use crate::paging::{Window, bad_cursor};
use crate::search::{Matches, Plan};
use crate::{Caller, Page};

const DEFAULT_LIMIT: i32 = 500;
const DESCRIPTION_CHARS: usize = 1200;

type Query = QueryBuilder<Postgres>;

/// A task's place in one of the orders.
#[derive(serde::Serialize, serde::Deserialize)]
enum Position {
    Priority(Priority, i32),
    Updated(Moment, i32),
    Created(i32),
    Id(Uuid),
}

impl Position {
    fn of(issue: &Issue, sort: IssueSort) -> Self {
        match sort {
            IssueSort::Priority => Self::Priority(issue.priority, issue.issue_number),
            IssueSort::Updated => Self::Updated(Moment(issue.updated_at), issue.issue_number),
            IssueSort::Created => Self::Created(issue.issue_number),
            IssueSort::Id => Self::Id(issue.id),
        }
    }

    fn push_values(&self, query: &mut Query, sort: IssueSort) -> ApiResult<()> {
        match (self, sort) {
            (Self::Priority(priority, number), IssueSort::Priority) => {
                query.push_bind(priority).push(", ").push_bind(number)
            }
            (Self::Updated(at, number), IssueSort::Updated) => query.push_bind(at.0).push(", ").push_bind(number),
            (Self::Created(number), IssueSort::Created) => query.push_bind(number),
            (Self::Id(id), IssueSort::Id) => query.push_bind(id),
            _ => return Err(bad_cursor()),
        };
        Ok(())
    }
}

fn sort_columns(sort: IssueSort) -> &'static [&'static str] {
    match sort {
        IssueSort::Priority => &["i.priority", "i.issue_number"],
        IssueSort::Updated => &["i.updated_at", "i.issue_number"],
        IssueSort::Created => &["i.issue_number"],
        IssueSort::Id => &["i.id"],
    }
}

pub async fn list_issues(caller: &Caller, input: IssueQuery) -> ApiResult<Page<Issue>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let sort = input.sort_field.unwrap_or(IssueSort::Priority);
    let direction = input.sort_dir.unwrap_or(if sort == IssueSort::Id { Direction::Asc } else { Direction::Desc });
    if input.after_id.is_some() && (sort, direction) != (IssueSort::Id, Direction::Asc) {
        return Err(ApiError::invalid("afterId", "needs sortField=id in ascending order"));
    }
    let limit = input.limit.or(Some(Limit::clamped(DEFAULT_LIMIT)));
    let window = Window::new(limit, input.offset, &input.cursor, input.after_id.map(Position::Id))?;

    let mut query = select(&member);
    push_filters(query.push(" WHERE true"), &member, &input, Matches::for_a_page(caller, &input).await?);
    let columns = sort_columns(sort);
    if let Some(after) = &window.after {
        query.push(format_args!(
            " AND ({}) {} (",
            columns.join(", "),
            if direction == Direction::Asc { ">" } else { "<" }
        ));
        after.push_values(&mut query, sort)?;
        query.push(")");
    }
    let order: Vec<_> = columns.iter().map(|column| format!("{column} {direction}")).collect();
    query.push(format_args!(" ORDER BY {} LIMIT ", order.join(", "))).push_bind(window.fetch);
    query.push(" OFFSET ").push_bind(window.offset);
    Ok(window.page(fetch(caller.pool(), query).await?, |issue| Some(Position::of(issue, sort))))
}

pub async fn count_issues(caller: &Caller, input: IssueQuery) -> ApiResult<Count> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let mut query = Query::new("SELECT count(*) FROM ");
    let matches = Matches::for_a_count(caller, &input).await?;
    let few = matches.as_ref().is_some_and(|matches| matches!(matches.plan, Plan::Few(_)));
    member.push_relation(&mut query, if few { "readable_issues" } else { "readable_issues_in_bulk" });
    push_filters(query.push(" i WHERE true"), &member, &input, matches);
    Ok(Count { count: query.build_query_scalar().fetch_one(caller.pool()).await? })
}

/// The task, and those under it that the caller reaches without passing a hidden one.
pub(crate) async fn readable_tree(db: &PgPool, root: &ReadableIssue) -> ApiResult<Vec<Uuid>> {
    let ids = sqlx::query_scalar!(
        r#"WITH RECURSIVE tree (id) AS (
               SELECT $4::uuid
               UNION ALL SELECT child.id FROM tree, LATERAL (SELECT id FROM readable_issues($1, $2, $3) WHERE parent_id = tree.id OFFSET 0) child
           )
           SELECT id AS "id!" FROM tree"#,
        root.company_id,
        root.member().user_id(),
        root.member().agent_id(),
        root.id,
    );
    Ok(ids.fetch_all(db).await?)
}

/// As a list shows them, in the order of `ids`.
pub(crate) async fn readable_tasks(db: &PgPool, member: &Member, ids: &[Uuid]) -> ApiResult<Vec<Issue>> {
    let mut query = select(member);
    query.push(" JOIN unnest(").push_bind(ids).push(") WITH ORDINALITY wanted (id, place) USING (id) ORDER BY place");
    fetch(db, query).await
}

/// Ends in the readable tasks `i`.
fn select(member: &Member) -> Query {
    let mut query = Query::new(concat!("SELECT ", issue_columns!()));
    query.push(format_args!(", left(i.description, {}) AS description FROM ", DESCRIPTION_CHARS + 1));
    member.push_relation(&mut query, "readable_issues");
    query.push(" i");
    query
}

async fn fetch(db: &PgPool, mut query: Query) -> ApiResult<Vec<Issue>> {
    let mut issues: Vec<Issue> = query.build_query_as().fetch_all(db).await?;
    issues.iter_mut().for_each(shorten_description);
    Ok(issues)
}

fn shorten_description(issue: &mut Issue) {
    if let Some(text) = &mut issue.description
        && let Some((end, _)) = text.char_indices().nth(DESCRIPTION_CHARS)
    {
        text.truncate(end);
        issue.description_truncated = true;
    }
}
