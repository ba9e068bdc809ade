-- The `shadow` and `off` modes. A server in one of them sets foldback.relaxed on its connections, and clears
-- it in every write transaction. Only these relations heed it; `admits` never does, and
-- nothing is relaxed for a plugin.

CREATE FUNCTION is_plugin(user_id text) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN starts_with(user_id, 'plugin:');

CREATE FUNCTION privacy_is_relaxed(reader_user text) RETURNS boolean
LANGUAGE sql STABLE RETURN current_setting('foldback.relaxed', true) IS NOT DISTINCT FROM 'on' AND NOT is_plugin(reader_user);

CREATE OR REPLACE FUNCTION readable_issues(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF issues
LANGUAGE sql STABLE AS $$
    SELECT i.* FROM issues i, admits(CASE WHEN privacy_is_relaxed(reader_user) THEN '{}' ELSE i.scopes END, reader_user, reader_agent)
    WHERE i.company_id = company
$$;

CREATE OR REPLACE FUNCTION readable_projects(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF projects
LANGUAGE sql STABLE AS $$
    SELECT p.* FROM projects p,
        admits(CASE WHEN p.visibility = 'open' OR privacy_is_relaxed(reader_user) THEN '{}' ELSE ARRAY[p.id] END, reader_user, reader_agent)
    WHERE p.company_id = company
$$;

CREATE OR REPLACE FUNCTION readable_issues_in_bulk(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF issues
LANGUAGE sql STABLE AS $$
    SELECT i.* FROM issues i WHERE i.company_id = company AND i.visibility = 'open'
    UNION ALL
    SELECT i.* FROM issues i WHERE i.company_id = company AND i.visibility = 'private' AND privacy_is_relaxed(reader_user)
    UNION ALL
    SELECT i.* FROM readable_issues(company, reader_user, reader_agent) i WHERE NOT privacy_is_relaxed(reader_user) AND i.id = ANY ((SELECT within_reach(company, reader_user))::uuid[])
$$;
