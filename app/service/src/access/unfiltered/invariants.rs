//! Works out from scratch what the writes keep up as they go, and names where the two differ.

use foldback_model::ApiResult;
use sqlx::PgPool;

/// Follows the edges up from each private task, and reads no stored scope on the way.
pub(crate) async fn with_wrong_scopes(db: &PgPool) -> ApiResult<Vec<String>> {
    let tasks = sqlx::query_scalar!(
        r#"WITH RECURSIVE private AS (
               SELECT id FROM issues WHERE visibility = 'private' UNION ALL SELECT id FROM projects WHERE visibility = 'private'
           ), edges AS (
               SELECT i.id, edge.* FROM issues i, LATERAL (
                   VALUES (project_id, project_sealed), (parent_id, parent_sealed), (handoff_from_id, handoff_sealed)
               ) edge (source, sealed) WHERE source IN (TABLE private)
           ), due (id, scope) AS (
               (SELECT id, id FROM issues WHERE visibility = 'private' UNION SELECT id, id FROM edges)
               UNION SELECT due.id, source FROM due JOIN edges ON edges.id = scope WHERE NOT sealed
           )
           SELECT identifier FROM issues JOIN (SELECT id, array_agg(scope) AS expected FROM due GROUP BY id) due USING (id)
           WHERE NOT (scopes @> expected AND scopes <@ expected) ORDER BY company_id, issue_number"#
    );
    Ok(tasks.fetch_all(db).await?)
}

pub(crate) async fn with_wrong_reasons(db: &PgPool) -> ApiResult<Vec<String>> {
    let tasks = sqlx::query_scalar!(
        "WITH due AS (
             SELECT id, role.* FROM issues, LATERAL (VALUES
                 ('owner'::access_source, responsible_user_id), ('owner', creator_of(issues)),
                 ('assignee', coalesce(assignee_user_id, assignee_agent_id::text))
             ) role (source, subject) WHERE visibility = 'private' AND NOT is_plugin(subject)
         ), held AS (
             SELECT issue_id AS id, source, coalesce(user_id, agent_id::text) FROM access_reasons
             WHERE source IN ('owner', 'assignee') AND revoked_at IS NULL
         )
         SELECT identifier FROM issues WHERE id IN (
             SELECT id FROM (TABLE held EXCEPT TABLE due) stale
             UNION SELECT id FROM (
                 SELECT * FROM due WHERE subject IN (SELECT user_id FROM active_memberships UNION ALL SELECT id::text FROM working_agents)
                 EXCEPT TABLE held
             ) missing
         ) ORDER BY company_id, issue_number"
    );
    Ok(tasks.fetch_all(db).await?)
}

/// Companies, by name.
pub(crate) async fn with_wrong_totals(db: &PgPool) -> ApiResult<Vec<String>> {
    let companies = sqlx::query_scalar!(
        "SELECT name FROM companies WHERE id IN (
             SELECT company_id FROM (
                 SELECT company_id, visibility, status, priority, total FROM issue_totals
                 UNION ALL SELECT company_id, visibility, status, priority, -count(*) FROM issues GROUP BY 1, 2, 3, 4
             ) both_counts GROUP BY company_id, visibility, status, priority HAVING sum(total) <> 0
         ) ORDER BY name"
    );
    Ok(companies.fetch_all(db).await?)
}
