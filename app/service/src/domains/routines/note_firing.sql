-- Records firing $1 of routine $3, and keeps the routine's count of failures in a row.
WITH firing AS (
    INSERT INTO routine_firings (
        id, company_id, routine_id, trigger_id, source, scheduled_for, responsible_user_id, status, issue_id,
        coalesced_into_id, failure_reason, delivery_digest, signature_digest
    )
    VALUES (
        $1, $2, $3, $4, $5, $6, $7, $8::firing_status, $9, $10, $11,
        CASE WHEN $8 <> 'failed' THEN $12::bytea END, CASE WHEN $8 <> 'failed' THEN $13::bytea END
    )
    RETURNING *
), fired AS (
    UPDATE routine_triggers t SET last_fired_at = f.created_at FROM firing f WHERE t.id = f.trigger_id
)
UPDATE routines r SET
    last_triggered_at = f.created_at,
    -- A firing by hand acts for its caller, and a missed time for nobody, so neither shows that a failure is over.
    failure_reason = CASE WHEN has_failed THEN f.failure_reason WHEN NOT has_worked THEN r.failure_reason END,
    failure_count = CASE WHEN has_failed THEN failure_count + 1 WHEN has_worked THEN 0 ELSE failure_count END
FROM (
    SELECT *, status = 'failed' AS has_failed, issue_id IS NOT NULL AND source IN ('schedule', 'webhook') AS has_worked
    FROM firing
) f
WHERE r.id = f.routine_id
