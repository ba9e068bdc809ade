//! One task, with as much of its surroundings as the caller reads.

use foldback_model::{ApiResult, ErrorCode, GetIssue, IssueDetail, IssueEdge};

use super::{break_glass, documents, relations};
use crate::access::ReadableIssue;
use crate::{Caller, markdown};

pub async fn get_issue(caller: &Caller, input: GetIssue) -> ApiResult<IssueDetail> {
    let issue = match caller.issue(&input.id).await {
        Err(error) if input.break_glass && error.code == ErrorCode::NotFound => {
            break_glass::read(caller, &input.id, input.reason.as_ref()).await?
        }
        found => found?,
    };
    let project = match issue.project_id {
        Some(id) => issue.member().find_project(caller.pool(), id).await?,
        None => None,
    };
    Ok(IssueDetail {
        ancestors: ancestors(caller, &issue).await?,
        project,
        relations: relations::relations(caller, &issue).await?,
        document_summaries: documents::summaries(caller.pool(), &issue).await?,
        can_manage: issue.managed().is_ok(),
        description_html: input
            .html
            .then(|| markdown::render(issue.description.as_deref().unwrap_or_default(), issue.prefix())),
        issue: issue.into_inner(),
    })
}

async fn ancestors(caller: &Caller, issue: &ReadableIssue) -> ApiResult<Vec<IssueEdge>> {
    let Some(parent_id) = issue.parent_id else { return Ok(Vec::new()) };
    // Behind `reader`, the agent's id is no constant to specialise on, so PostgreSQL keeps one plan.
    let query = sqlx::query_as(
        "WITH RECURSIVE reader AS MATERIALIZED (SELECT $3::uuid AS agent), above AS (
             SELECT i.*, 1 AS step FROM reader, readable_issues($1, $2, agent) i WHERE i.id = $4
             UNION ALL
             SELECT i.*, step + 1 FROM above, reader,
                 LATERAL (SELECT * FROM readable_issues($1, $2, agent) WHERE id = above.parent_id OFFSET 0) i
         )
         SELECT id, identifier, title, status, priority, visibility, assignee_user_id, assignee_agent_id
         FROM above ORDER BY step",
    );
    let query = query.bind(issue.company_id).bind(caller.user_id()).bind(caller.agent_id()).bind(parent_id);
    Ok(query.fetch_all(caller.pool()).await?)
}
