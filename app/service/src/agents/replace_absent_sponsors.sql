-- $1 is an agent. A sponsor is absent if they are no longer a board member who can read the reason's scope.
WITH absent AS (
    SELECT r.id, r.company_id, r.sponsor_user_id, work.scopes, r.scope_id
    FROM live_reasons r, LATERAL (
        SELECT scopes FROM issues WHERE id = r.scope_id
        UNION ALL SELECT ARRAY[id] FROM projects WHERE id = r.scope_id
    ) work
    WHERE r.agent_id = $1 AND r.sponsor_user_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM active_memberships m, admits(work.scopes, m.user_id, NULL)
        WHERE m.company_id = r.company_id AND m.user_id = r.sponsor_user_id AND role >= 'member'
    )
), handed AS (
    -- The scope's own owner comes first, and then one above it. With none, the sponsor is '', who confirms nothing.
    SELECT id, sponsor_user_id AS former, coalesce((
        SELECT m.user_id FROM unnest(scopes || scope_id) scope,
            LATERAL (SELECT user_ids FROM owners WHERE id = scope OFFSET 0) o,
            unnest(user_ids) WITH ORDINALITY owner (user_id, place)
        JOIN active_memberships m ON m.user_id = owner.user_id
        WHERE m.company_id = absent.company_id AND role >= 'member'
        ORDER BY scope <> scope_id, place, m.user_id LIMIT 1
    ), '') AS heir
    FROM absent
), adopted AS (
    UPDATE access_reasons r SET adopted_by_user_id = heir FROM handed WHERE r.id = handed.id AND heir <> former
)
-- An heir who has never used the agent starts from what the sponsor trusted, and from a suspension if there is one.
INSERT INTO agent_trust
SELECT DISTINCT ON (heir) agent_id, heir, steering, suspended_at, revision_number
FROM handed JOIN agent_trust ON agent_id = $1 AND user_id = former
ORDER BY heir, suspended_at NULLS LAST
ON CONFLICT DO NOTHING
