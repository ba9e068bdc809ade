-- The `shadow` and `off` modes. A server in one of them sets foldback.relaxed on its connections, and clears
-- it in every write transaction. Only these relations heed it; `admits` never does, and
-- nothing is relaxed for a plugin.

CREATE FUNCTION is_plugin(user_id text) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN starts_with(user_id, 'plugin:');

CREATE FUNCTION privacy_is_relaxed(reader_user text) RETURNS boolean
LANGUAGE sql STABLE RETURN current_setting('foldback.relaxed', true) IS NOT DISTINCT FROM 'on' AND NOT is_plugin(reader_user);

-- The predicate as reads apply it.
CREATE FUNCTION shows(scopes uuid[], reader_user text, reader_agent uuid) RETURNS SETOF boolean
LANGUAGE sql STABLE AS $$
    SELECT true FROM admits(CASE WHEN privacy_is_relaxed(reader_user) THEN '{}' ELSE scopes END, reader_user, reader_agent)
$$;

CREATE OR REPLACE FUNCTION readable_issues(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF issues
LANGUAGE sql STABLE AS $$
    SELECT i.* FROM issues i, shows(i.scopes, reader_user, reader_agent) WHERE i.company_id = company
$$;

CREATE OR REPLACE FUNCTION readable_projects(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF projects
LANGUAGE sql STABLE AS $$
    SELECT p.* FROM projects p,
        shows(CASE p.visibility WHEN 'open' THEN '{}' ELSE ARRAY[p.id] END, reader_user, reader_agent)
    WHERE p.company_id = company
$$;

-- The same rows as readable_issues, for queries that visit them all. It finds the private ones from the
-- reader's reasons, so it never probes a task that the reader has nothing to do with.
CREATE FUNCTION readable_issues_in_bulk(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF issues
LANGUAGE sql STABLE AS $$
    SELECT i.* FROM issues i WHERE i.company_id = company AND i.visibility = 'open'
    UNION ALL
    SELECT i.* FROM issues i WHERE i.company_id = company AND i.visibility = 'private' AND privacy_is_relaxed(reader_user)
    UNION ALL
    SELECT i.* FROM (
        SELECT DISTINCT ON (i.id) i.* FROM live_reasons r,
            LATERAL (SELECT * FROM issues WHERE visibility = 'private' AND scopes @> ARRAY[r.scope_id] OFFSET 0) i
        WHERE r.user_id = reader_user AND r.company_id = company
    ) i
    WHERE NOT privacy_is_relaxed(reader_user) AND i.company_id = company
        AND (reader_agent IS NULL OR EXISTS (SELECT FROM admits(i.scopes, reader_user, reader_agent)))
$$;
