//! Listing and counting tasks. Every query here selects from the predicate's relations.

use foldback_model::{
    ApiError, ApiResult, Count, Direction, Issue, IssueQuery, IssueRef, IssueSort, Limit, Moment, Priority, UserId,
};
use sqlx::postgres::PgHasArrayType;
use sqlx::{Encode, Postgres, QueryBuilder, Type};
use uuid::Uuid;

use super::search::{self, Matches};
use crate::access::{Member, Need};
use crate::paging::{Window, bad_cursor};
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

    let mut query = Query::new(concat!("SELECT ", issue_columns!()));
    query.push(format_args!(", left(i.description, {}) AS description FROM ", DESCRIPTION_CHARS + 1));
    member.push_relation(&mut query, "readable_issues");
    push_filters(&mut query, &member, &input, search::matches(caller, &input).await?);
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

    let mut issues: Vec<Issue> =
        query.build_query_as().persistent(has_one_good_plan(&input)).fetch_all(caller.pool()).await?;
    issues.iter_mut().for_each(shorten_description);
    Ok(window.page(issues, |issue| Some(Position::of(issue, sort))))
}

pub async fn count_issues(caller: &Caller, input: IssueQuery) -> ApiResult<Count> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let mut query = Query::new("SELECT count(*) FROM ");
    member.push_relation(&mut query, "readable_issues_in_bulk");
    push_filters(&mut query, &member, &input, search::matches(caller, &input).await?);
    Ok(Count {
        count: query.build_query_scalar().persistent(has_one_good_plan(&input)).fetch_one(caller.pool()).await?,
    })
}

/// Few matches and many need different plans, so a search is planned anew each time.
fn has_one_good_plan(input: &IssueQuery) -> bool {
    input.q.is_none()
}

fn shorten_description(issue: &mut Issue) {
    if let Some(text) = &mut issue.description
        && let Some((end, _)) = text.char_indices().nth(DESCRIPTION_CHARS)
    {
        text.truncate(end);
        issue.description_truncated = true;
    }
}

fn push_filters(query: &mut Query, member: &Member, input: &IssueQuery, matches: Option<Matches>) {
    let users = |ids: &[UserId]| -> Vec<String> {
        ids.iter().map(|id| if id.eq_ignore_ascii_case("me") { member.user_id() } else { id }.to_owned()).collect()
    };
    query.push(" i WHERE true");
    push_any(query, "status", &input.status);
    push_any(query, "priority", &input.priority);
    push_any(query, "visibility", &input.visibility);
    push_any(query, "assignee_user_id", &users(&input.assignee_user_id));
    push_any(query, "assignee_agent_id", &input.assignee_agent_id);
    push_any(query, "responsible_user_id", &users(&input.responsible_user_id));
    if let Some(since) = input.updated_since {
        query.push(" AND i.updated_at > ").push_bind(since.0);
    }
    // A hidden project or task matches nothing, as an unused id does.
    if !input.project_id.is_empty() {
        push_any(query, "project_id", &input.project_id);
        query.push(" AND i.project_id = ANY (ARRAY(SELECT id FROM ");
        member.push_relation(query, "readable_projects");
        query.push(" WHERE id = ANY (").push_bind(&input.project_id).push(")))");
    }
    if !input.parent_id.is_empty() {
        query.push(" AND i.parent_id = ANY (ARRAY(");
        push_readable_ids(query, member, &input.parent_id);
        query.push("))");
    }
    if !input.descendant_of.is_empty() {
        push_descendants(query, member, &input.descendant_of);
    }
    if let Some(matches) = &matches {
        push_search(query, member, matches);
    }
}

fn push_any<T>(query: &mut Query, column: &str, values: &[T])
where
    T: for<'a> Encode<'a, Postgres> + Type<Postgres> + PgHasArrayType,
{
    match values {
        [] => query,
        // Only plain equality lets an index deliver the rows in order.
        [value] => query.push(format_args!(" AND i.{column} = ")).push_bind(value),
        _ => query.push(format_args!(" AND i.{column} = ANY (")).push_bind(values).push(")"),
    };
}

fn push_readable_ids(query: &mut Query, member: &Member, references: &[IssueRef]) {
    let ids: Vec<_> = references.iter().filter_map(IssueRef::id).collect();
    let identifiers: Vec<_> = references.iter().filter_map(IssueRef::identifier).collect();
    query.push("SELECT id FROM ");
    member.push_relation(query, "readable_issues");
    query.push(" WHERE id = ANY (").push_bind(ids).push(") OR identifier = ANY (").push_bind(identifiers).push(")");
}

/// The walk stops at a hidden task, so that it does not reveal where that task hangs.
fn push_descendants(query: &mut Query, member: &Member, roots: &[IssueRef]) {
    query.push(" AND i.id = ANY (ARRAY(WITH RECURSIVE below (id, is_root) AS (SELECT id, true FROM (");
    push_readable_ids(query, member, roots);
    query.push(") roots UNION SELECT child.id, false FROM below, LATERAL (SELECT id FROM ");
    member.push_relation(query, "readable_issues");
    query.push(" WHERE parent_id = below.id OFFSET 0) child) SELECT id FROM below WHERE NOT is_root))");
}

fn push_search(query: &mut Query, member: &Member, matches: &Matches) {
    query.push(" AND i.id IN (");
    match &matches.few {
        Some(ids) => query.push("SELECT unnest(").push_bind(ids).push(")"),
        None => query
            .push("SELECT issue_id FROM search_entries WHERE words @@ ")
            .push_bind(&matches.words)
            .push("::tsquery"),
    };
    if let Some(reference) = &matches.reference {
        query.push(" UNION ALL ");
        push_readable_ids(query, member, std::slice::from_ref(reference));
    }
    query.push(")");
}
