-- When a workspace's branch may leave for its remote, whose readers Foldback does not know.

-- Whether the branch is pushed without anyone asking: its repository says so, and every member can read both the branch
-- and the repository's project. A task that has left a private project keeps its branch there.
CREATE OR REPLACE FUNCTION pushes_itself(branch branches) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM repositories r JOIN projects p ON p.id = r.project_id
    WHERE r.id = branch.repository_id AND r.auto_push AND p.visibility = 'open'
) AND visibility_of(branch.workspace_id) = 'open';

-- Whether this person may have the branch pushed. Any board member may, if it would be pushed anyway. Otherwise they
-- must manage the workspace's task, and all the private work that its runs were served. The repository's own project
-- needs only reading, because its manager chose the remote.
CREATE OR REPLACE FUNCTION may_push(reader reader, branch branches) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    own_role member_role;
    workspace execution_workspaces;
    project uuid;
    private_work uuid[];
BEGIN
    SELECT role INTO own_role FROM active_memberships WHERE company_id = branch.company_id AND user_id = reader.user_id;
    IF own_role IS NULL OR own_role < 'member' OR reader.agent_id IS NOT NULL THEN
        RETURN false;
    END IF;
    IF pushes_itself(branch) THEN
        RETURN true;
    END IF;
    IF EXISTS (SELECT FROM restricted_scopes(branch.workspace_id) WHERE NOT can_read_when_enforced(reader, scopes)) THEN
        RETURN false;
    END IF;
    -- Someone may own a task in a project that they cannot read, and its credential is not theirs to use.
    SELECT project_id INTO project FROM repositories WHERE id = branch.repository_id;
    IF project IS NOT NULL AND NOT EXISTS (SELECT FROM readable_scopes(reader, ARRAY[project])) THEN
        RETURN false;
    END IF;
    IF own_role >= 'admin' THEN
        RETURN true;
    END IF;

    SELECT * INTO workspace FROM execution_workspaces WHERE id = branch.workspace_id;
    private_work := ARRAY(SELECT id FROM restricted_scopes(branch.workspace_id) WHERE id IS DISTINCT FROM project);
    RETURN private_work <@ ARRAY(SELECT id FROM managed_scopes(reader, private_work)) AND (
        workspace.keeper_user_id IS NOT DISTINCT FROM reader.user_id
        OR EXISTS (SELECT FROM managed_scopes(reader, ARRAY[workspace.source_issue_id]))
    );
END
$$;
