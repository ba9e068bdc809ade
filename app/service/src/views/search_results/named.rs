//! Projects and agents, which are few enough to be matched by name without an index.

use foldback_model::search::{ResultType, SearchResult, SearchScope};
use foldback_model::{ApiResult, Time};
use uuid::Uuid;

use super::found::{Found, TextField};
use super::snippets;
use crate::domains::search::words::words_and_parts;
use crate::kernel::{Caller, Member};

/// Above a task that only mentions the name, and below one that has it in its title.
const SCORE: i32 = 90;

/// A project or an agent.
struct Named {
    is_project: bool,
    id: Uuid,
    name: String,
    created_at: Time,
    updated_at: Time,
}

pub(super) async fn projects_and_agents(
    caller: &Caller,
    member: &Member,
    scope: SearchScope,
    terms: &[String],
) -> ApiResult<Vec<Found>> {
    let query = sqlx::query_as!(
        Named,
        r#"SELECT true AS "is_project!", id AS "id!", name AS "name!", created_at AS "created_at!",
               updated_at AS "updated_at!"
           FROM readable_projects($1) WHERE $2
           UNION ALL
           SELECT false, id, name, created_at, updated_at FROM readable_agents($1)
           WHERE $3 AND status <> 'terminated'"#,
        member.reader() as _,
        matches!(scope, SearchScope::All | SearchScope::Projects),
        matches!(scope, SearchScope::All | SearchScope::Agents),
    );
    let mut found = Vec::new();
    for named in query.fetch_all(caller.pool()).await? {
        if named.has_all(terms) {
            found.push(named.into_found(terms));
        }
    }
    Ok(found)
}

impl Named {
    /// Whether each term starts a word of the name.
    fn has_all(&self, terms: &[String]) -> bool {
        let words = words_and_parts(&self.name);
        terms
            .iter()
            .all(|term| words.iter().any(|word| word.starts_with(term)))
    }

    fn into_found(self, terms: &[String]) -> Found {
        let kind = if self.is_project {
            ResultType::Project
        } else {
            ResultType::Agent
        };
        let snippet = snippets::snippet(TextField::Title, &self.name, terms);
        let result = SearchResult {
            id: self.id,
            r#type: kind,
            score: SCORE,
            href: format!("/{kind}s/{}", self.id),
            matched_fields: vec![TextField::Title.to_string()],
            snippet: None,
            snippets: Vec::from_iter(snippet),
            title: self.name,
            issue: None,
            updated_at: self.updated_at,
        };
        Found {
            result,
            created_at: self.created_at,
            source_ids: Vec::new(),
        }
    }
}
