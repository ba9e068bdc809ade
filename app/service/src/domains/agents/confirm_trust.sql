-- User $2 becomes the sponsor of the reasons $3, and trusts the present steering of agent $1.
-- It affects no row if there was nothing to confirm.
WITH adopted AS (
    UPDATE access_reasons SET adopted_by_user_id = $2 WHERE id = ANY ($3)
)
INSERT INTO agent_trust (agent_id, user_id, steering)
SELECT id, $2, steering_of(config_of(agents)) FROM agents
WHERE id = $1 AND (
    cardinality($3) > 0
    OR EXISTS (SELECT FROM agent_trust WHERE agent_id = $1 AND user_id = $2 AND suspended_at IS NOT NULL)
)
ON CONFLICT (agent_id, user_id) DO UPDATE SET steering = excluded.steering, suspended_at = NULL, revision_number = NULL
