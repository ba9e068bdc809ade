-- What access history, the access review and the list of orphaned work read.

-- A reason that has ended stays, so that history can be told from the rows that the predicate tested.
ALTER TABLE access_reasons ADD revoked_by_user_id text;

-- Each rewrite of a task's scopes. What they became is in the next row, or in the task.
CREATE TABLE scope_changes (
    issue_id   uuid NOT NULL,
    seq        bigint GENERATED ALWAYS AS IDENTITY,
    before     uuid[] NOT NULL,
    user_id    text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (issue_id, seq)
);

-- In place of foreign keys.
CREATE FUNCTION forget_access() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM access_reasons WHERE scope_id = OLD.id AND revoked_at IS NULL;
    DELETE FROM access_reasons WHERE scope_id = OLD.id AND revoked_at IS NOT NULL;
    DELETE FROM scope_changes WHERE issue_id = OLD.id;
    RETURN NULL;
END
$$;
CREATE TRIGGER issues_take_their_access AFTER DELETE ON issues FOR EACH ROW EXECUTE FUNCTION forget_access();

-- Those of these tasks and projects that a person reads, in every privacy mode.
CREATE FUNCTION readable_scopes(ids uuid[], reader_user text) RETURNS TABLE (id uuid, name text) LANGUAGE sql STABLE AS $$
    SELECT i.id, identifier FROM issues i, admits(scopes, reader_user, NULL) WHERE i.id = ANY (ids)
    UNION ALL
    SELECT p.id, p.name FROM projects p, admits(CASE visibility WHEN 'open' THEN '{}' ELSE ARRAY[p.id] END, reader_user, NULL)
    WHERE p.id = ANY (ids)
$$;

-- Whether any of a task's scopes is hidden from this person. Its responsible user's personal project adds no reader.
CREATE FUNCTION inherits_hidden(scopes uuid[], reader_user text, responsible_user text) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT unnest(scopes) EXCEPT SELECT id FROM readable_scopes(scopes, reader_user)
        EXCEPT SELECT id FROM projects WHERE id = ANY (scopes) AND personal_owner_user_id = responsible_user
    )
$$;

CREATE VIEW adapter_changes AS
    SELECT agent_id, revision_number, created_at, coalesce(changed_by_user_id, on_behalf_of_user_id) AS user_id, changed_by_agent_id
    FROM agent_config_revisions
    WHERE (before_snapshot -> 'adapterType', before_snapshot -> 'adapterConfig')
        <> (after_snapshot -> 'adapterType', after_snapshot -> 'adapterConfig');

CREATE VIEW active_subjects AS
    SELECT company_id, user_id, NULL::uuid AS agent_id FROM active_memberships
    UNION ALL SELECT company_id, NULL, id FROM working_agents;

-- A project has the number 0 and no identifier. A personal one cannot pass to anyone else.
CREATE VIEW orphaned_work AS
    SELECT company_id, id, issue_number, identifier FROM issues i
    WHERE visibility = 'private'
        AND NOT EXISTS (SELECT FROM active_memberships m WHERE m.company_id = i.company_id AND user_id = responsible_user_id)
        AND NOT EXISTS (SELECT FROM active_memberships m WHERE m.company_id = i.company_id AND user_id = created_by_user_id)
    UNION ALL
    SELECT company_id, id, 0, NULL FROM projects p
    WHERE visibility = 'private' AND personal_owner_user_id IS NULL
        AND NOT EXISTS (SELECT FROM active_memberships m WHERE m.company_id = p.company_id AND user_id = privacy_owner_user_id);
