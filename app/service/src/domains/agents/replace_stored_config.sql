-- Wherever agent $1 has the configuration $2, it gets $3, or the masked $4 where that is only shown.
WITH revisions AS (
    UPDATE agent_config_revisions SET
        before_snapshot = CASE before_snapshot WHEN $2 THEN $3 ELSE before_snapshot END,
        after_snapshot = CASE after_snapshot WHEN $2 THEN $3 ELSE after_snapshot END
    WHERE agent_id = $1 AND $2 IN (before_snapshot, after_snapshot)
), trust AS (
    UPDATE agent_trust SET steering = $3 WHERE agent_id = $1 AND steering = $2
), hire AS (
    UPDATE approvals SET payload = $4 WHERE hired_agent_id = $1 AND payload = $2
)
UPDATE agents SET adapter_config = $3 -> 'adapterConfig', runtime_config = $3 -> 'runtimeConfig'
WHERE id = $1 AND config_of(agents) = $2
