-- The predicate, with one index probe per scope. Given `scope_id = ANY (scopes)`, PostgreSQL before 17 may
-- instead read all of the reader's reasons for each task.
CREATE OR REPLACE FUNCTION admits(scopes uuid[], reader_user text, reader_agent uuid) RETURNS SETOF boolean
LANGUAGE sql STABLE AS $$
    SELECT true WHERE cardinality(scopes) = 0 OR (
        EXISTS (
            SELECT FROM (SELECT unnest(scopes)) scope (id),
                LATERAL (SELECT FROM live_reasons r WHERE r.user_id = reader_user AND r.scope_id = scope.id OFFSET 0) r
        ) AND (reader_agent IS NULL OR EXISTS (
            SELECT FROM (SELECT unnest(scopes)) scope (id),
                LATERAL (SELECT FROM live_reasons r WHERE r.agent_id = reader_agent AND r.scope_id = scope.id OFFSET 0) r
        ))
    )
$$;
