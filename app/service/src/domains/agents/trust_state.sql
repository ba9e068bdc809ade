-- Where user $2 stands with agent $1. $3 is the agent's suspended reasons on work that the user manages.
SELECT a.revision_number,
    steering_of(config_of(a)) AS "steering!",
    waiting.steering AS "trusted_steering?",
    (
        SELECT id FROM agent_config_revisions r
        WHERE r.company_id = a.company_id AND r.agent_id = a.id AND r.revision_number = waiting.revision_number
    ) AS "trusted_revision_id: foldback_model::ConfigRevisionId",
    NOT EXISTS (SELECT FROM agent_trust WHERE agent_id = a.id AND user_id = $2) AS "first_use!"
FROM agents a LEFT JOIN LATERAL (
    -- The user's own suspended trust comes first. Failing that, they see the one that has waited longest.
    SELECT * FROM agent_trust
    WHERE agent_id = a.id AND suspended_at IS NOT NULL
        AND (user_id = $2 OR user_id IN (SELECT sponsor_user_id FROM live_reasons WHERE id = ANY ($3)))
    ORDER BY user_id <> $2, suspended_at LIMIT 1
) waiting ON true
WHERE a.id = $1
