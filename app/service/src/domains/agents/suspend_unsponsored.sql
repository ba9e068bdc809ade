-- Gives the empty user id as a sponsor to those reasons of the agent $1, in the company $4, that have none. That sponsor
-- trusts the steering $2, which is that of revision $3.
WITH live AS (
    UPDATE access_reasons SET adopted_by_user_id = ''
    WHERE id IN (SELECT id FROM live_reasons WHERE agent_id = $1 AND sponsor_user_id IS NULL)
    RETURNING 1
), binned AS (
    -- These count again if their tasks are restored.
    UPDATE bin_rows SET data = data || '{"adopted_by_user_id": ""}'
    WHERE owner_id IN (SELECT id FROM bin_entries WHERE company_id = $4) AND table_name = 'access_reasons'
        AND data ->> 'agent_id' = $1::uuid::text AND data ->> 'revoked_at' IS NULL
        AND coalesce(data ->> 'adopted_by_user_id', data ->> 'granted_by_user_id') IS NULL
    RETURNING 1
)
INSERT INTO agent_trust SELECT $1, '', $2, now(), $3 WHERE EXISTS (TABLE live UNION ALL TABLE binned)
ON CONFLICT DO NOTHING
