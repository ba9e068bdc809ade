//! One task, with as much of its surroundings as the caller reads.

use foldback_model::{ApiResult, ErrorCode, GetIssue, IssueDetail, IssueEdge};
use sqlx::PgConnection;

use super::{break_glass, documents, relations, work_products};
use crate::access::ReadableIssue;
use crate::{Caller, markdown, tree_control};

pub async fn get_issue(caller: &Caller, input: GetIssue) -> ApiResult<IssueDetail> {
    match caller.issue(&input.id).await {
        Err(error) if input.break_glass && error.code == ErrorCode::NotFound => {
            let issue = break_glass::read(caller, &input.id, input.reason.as_ref()).await?;
            // It opens the task and its description, and nothing that hangs off them.
            Ok(IssueDetail {
                plan_document: None,
                work_products: Vec::new(),
                ..detail(caller, issue, input.html).await?
            })
        }
        found => detail(caller, found?, input.html).await,
    }
}

pub(super) async fn detail(
    caller: &Caller,
    issue: ReadableIssue,
    html: bool,
) -> ApiResult<IssueDetail> {
    // One connection, because the pool spends a round trip on each that it takes back.
    let mut connection = caller.pool().acquire().await?;
    // Most tasks have none of these, and one query finds that out.
    let has = sqlx::query!(
        r#"SELECT EXISTS (SELECT FROM issue_blockers WHERE issue_id = $1 OR blocker_id = $1)
                   OR EXISTS (SELECT FROM issue_mentions WHERE issue_id = $1 OR target_id = $1) AS "relations!",
               EXISTS (SELECT FROM documents WHERE issue_id = $1) AS "documents!",
               EXISTS (SELECT FROM work_products WHERE issue_id = $1) AS "work_products!",
               EXISTS (SELECT FROM tree_hold_members WHERE issue_id = $1 AND held) AS "holds!""#,
        issue.id
    )
    .fetch_one(&mut *connection)
    .await?;
    let ancestors = ancestors(&mut connection, &issue).await?;
    let project = issue
        .member()
        .find_project(&mut *connection, issue.project_id.unwrap_or_default());
    let project = only_if(issue.project_id.is_some(), project).await?;
    drop(connection);
    let db = caller.pool();
    let relations = only_if(has.relations, relations::relations(caller, &issue)).await?;
    let mut description_html = None;
    if html {
        let description = issue.description.as_deref().unwrap_or_default();
        description_html = Some(markdown::render(description, issue.prefix()).await?);
    }
    Ok(IssueDetail {
        ancestors,
        project,
        blocker_attention: relations.blocker_attention(),
        relations,
        document_summaries: only_if(has.documents, documents::summaries(db, &issue)).await?,
        plan_document: only_if(has.documents, documents::find(db, &issue, "plan")).await?,
        work_products: only_if(has.work_products, work_products::of(db, &issue)).await?,
        tree_control: only_if(has.holds, tree_control::state(db, &issue)).await?,
        can_manage: issue.managed().is_ok(),
        description_html,
        issue: issue.into_inner(),
    })
}

async fn only_if<T: Default>(
    needed: bool,
    load: impl Future<Output = ApiResult<T>>,
) -> ApiResult<T> {
    if needed { load.await } else { Ok(T::default()) }
}

async fn ancestors(db: &mut PgConnection, issue: &ReadableIssue) -> ApiResult<Vec<IssueEdge>> {
    let Some(parent_id) = issue.parent_id else {
        return Ok(Vec::new());
    };
    // Behind `reader`, the agent's id is no constant to specialise on, so PostgreSQL keeps one plan.
    let query = sqlx::query_as(concat!(
        "WITH RECURSIVE reader AS MATERIALIZED (SELECT $3::uuid AS agent), above AS (
             SELECT ",
        edge_columns!(),
        ", i.parent_id, 1 AS step FROM reader, readable_issues($1, $2, agent) i WHERE i.id = $4
             UNION ALL
             SELECT ",
        edge_columns!(),
        ", i.parent_id, step + 1 FROM above, reader,
                 LATERAL (SELECT * FROM readable_issues($1, $2, agent) WHERE id = above.parent_id OFFSET 0) i
         )
         SELECT * FROM above ORDER BY step",
    ));
    let query = query
        .bind(issue.company_id)
        .bind(issue.member().user_id())
        .bind(issue.member().agent_id());
    Ok(query.bind(parent_id).fetch_all(db).await?)
}
