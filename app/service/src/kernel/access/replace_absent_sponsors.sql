-- Gives a new sponsor to the agents' reasons in company $4 whose sponsor is absent. It looks at the reasons of the
-- agents $1, those that the users $2 sponsor, and those on the scopes $3.
WITH candidate AS (
    SELECT id FROM live_reasons WHERE agent_id = ANY ($1)
    UNION
    SELECT r.id FROM agent_trust t, LATERAL (
        SELECT id FROM live_reasons WHERE agent_id = t.agent_id AND sponsor_user_id = t.user_id OFFSET 0
    ) r WHERE t.user_id = ANY ($2)
    UNION
    SELECT id FROM live_reasons WHERE scope_id = ANY ((SELECT $3::uuid[])::uuid[]) AND agent_id IS NOT NULL
), absent AS (
    -- A sponsor is absent if they are no longer a board member who can read the reason's scope.
    SELECT r.id, r.company_id, r.agent_id, r.sponsor_user_id, work.scopes, r.scope_id
    FROM candidate, LATERAL (SELECT * FROM live_reasons WHERE id = candidate.id OFFSET 0) r, LATERAL (
        SELECT scopes FROM issues WHERE id = r.scope_id
        UNION ALL SELECT ARRAY[id] FROM projects WHERE id = r.scope_id
    ) work
    WHERE r.company_id = $4 AND r.sponsor_user_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM active_memberships m, can_read(as_reader(m.company_id, m.user_id, NULL), work.scopes)
        WHERE m.company_id = r.company_id AND m.user_id = r.sponsor_user_id AND role >= 'member'
    )
), handed AS (
    -- The heir is the scope's own owner, or else an owner above it. With none, it is '', who confirms nothing.
    SELECT id, agent_id, sponsor_user_id AS former, coalesce((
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
), inherited AS (
    -- An heir who has never used the agent starts from what the sponsor trusted. If the sponsor steered it themselves,
    -- it may send its work to them, so the heir starts from before that.
    SELECT agent_id, heir, coalesce(own.steering, t.steering) AS steering,
        coalesce(own.revision_number, t.revision_number) AS revision_number
    FROM (SELECT DISTINCT agent_id, heir, former FROM handed) pair
    JOIN agent_trust t USING (agent_id)
    LEFT JOIN LATERAL (
        SELECT steering_of(before_snapshot) AS steering, c.revision_number - 1 AS revision_number
        FROM agent_changes c JOIN agent_config_revisions USING (id)
        WHERE c.agent_id = pair.agent_id AND of_steering AND c.user_id = former ORDER BY c.revision_number LIMIT 1
    ) own ON true
    WHERE t.user_id = former
)
-- The heir's trust begins suspended if the agent's present steering differs from what they inherit.
INSERT INTO agent_trust
SELECT DISTINCT ON (agent_id, heir) agent_id, heir, steering,
    CASE WHEN differs THEN now() END, CASE WHEN differs THEN revision_number END
FROM inherited,
    LATERAL (SELECT steering <> steering_of(config_of(agents)) FROM agents WHERE id = agent_id) present (differs)
ORDER BY agent_id, heir, differs DESC, revision_number
ON CONFLICT DO NOTHING
