-- The tasks whose `owner` and `assignee` reasons differ from their rows.
WITH due AS (
    SELECT id, role.* FROM issues, LATERAL (VALUES
        ('owner'::access_source, responsible_user_id),
        ('owner', creator_of(issues)),
        ('assignee', coalesce(assignee_user_id, assignee_agent_id::text))
    ) role (source, subject)
    WHERE visibility = 'private' AND NOT is_plugin(subject)
), held AS (
    SELECT issue_id AS id, source, coalesce(user_id, agent_id::text) FROM access_reasons
    WHERE source IN ('owner', 'assignee') AND revoked_at IS NULL
)
SELECT identifier FROM issues WHERE id IN (
    SELECT id FROM (TABLE held EXCEPT TABLE due) stale
    UNION
    -- Only a present member or a working agent can miss a reason.
    SELECT id FROM (
        SELECT * FROM due
        WHERE subject IN (SELECT user_id FROM active_memberships UNION ALL SELECT id::text FROM working_agents)
        EXCEPT TABLE held
    ) missing
)
ORDER BY company_id, issue_number
