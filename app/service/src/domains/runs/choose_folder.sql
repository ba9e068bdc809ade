-- The folder for run $1. No row if it has no task. The run's agent and user have just been found to read that task.
WITH RECURSIVE run AS MATERIALIZED (
    SELECT responsible_user_id AS person, agent_id AS agent, issue_id, reach_at_start(r) AS reach, reader_of(r) AS reader
    FROM runs r WHERE id = $1
), above AS (
    SELECT i.id, i.identifier, i.parent_id, i.project_id, i.visibility, 0 AS step FROM run, LATERAL (
        SELECT * FROM readable_issues(run.reader) WHERE id = run.issue_id OFFSET 0
    ) i
    UNION ALL
    -- The tree ends where the run's access does. Private work under an open task is a tree of its own, or it would
    -- close the open one's folder to everyone else. So is a contained run's private task: a run on its parent would
    -- bring its siblings into the folder, and so take the folder out of its reach.
    SELECT i.id, i.identifier, i.parent_id, i.project_id, i.visibility, step + 1 FROM above, run, LATERAL (
        SELECT * FROM readable_issues(run.reader) WHERE id = above.parent_id OFFSET 0
    ) i
    WHERE i.visibility = above.visibility AND run.reach <> 'private_work'
), root AS (
    SELECT * FROM above ORDER BY step DESC LIMIT 1
), repository AS (
    SELECT p.id FROM above JOIN repositories p ON p.project_id = above.project_id WHERE step = 0
), candidate AS (
    -- The tree's folders, and those that the task worked in before it moved or turned private.
    SELECT w.id, w.created_at,
        meets_restrictions(run.reader, w.id) AS usable,
        -- A folder is a checkout of one repository from its first run on, or never one.
        (SELECT repository_id FROM branches WHERE workspace_id = w.id) IS NOT DISTINCT FROM (TABLE repository) AS fits,
        w.id IS NOT DISTINCT FROM (
            SELECT workspace_id FROM runs WHERE issue_id = run.issue_id AND workspace_id IS NOT NULL
            ORDER BY created_at DESC LIMIT 1
        ) AS is_last,
        source_issue_id IS NOT DISTINCT FROM root.id AS of_tree
    FROM run, root, execution_workspaces w
    WHERE status = 'active' AND w.id = ANY (ARRAY(
        SELECT id FROM execution_workspaces WHERE source_issue_id = root.id AND status = 'active'
        UNION SELECT workspace_id FROM runs WHERE issue_id = run.issue_id
    ))
), chosen AS (
    -- The tree's oldest folder, or else the one that the task last worked in, or else its oldest.
    SELECT id FROM candidate WHERE usable AND fits ORDER BY NOT of_tree, NOT (is_last OR of_tree), created_at LIMIT 1
)
SELECT root.id AS "root_id!: IssueId",
    identifier AS "root_identifier!",
    (TABLE chosen) AS "id?: WorkspaceId",
    NOT EXISTS (TABLE chosen) AND EXISTS (SELECT FROM candidate WHERE fits) AS "passed_over!",
    EXISTS (SELECT FROM candidate WHERE is_last AND NOT fits) AS "has_changed_repository!",
    (TABLE repository) AS "repository_id?: RepositoryId",
    (
        SELECT other.id FROM chosen, runs_in_workspace(chosen.id) other
        WHERE (
            -- One run could put in what a contained one would carry out, unless both reach the same work.
            other.reach <> run.reach OR (run.reach = 'private_work' AND other.issue_id <> run.issue_id)
            -- Two pairs may share a folder at once only if neither agent can be served private work.
            OR (
                (responsible_user_id, agent_id) <> (person, agent)
                AND EXISTS (SELECT FROM live_reasons WHERE agent_id IN (agent, other.agent_id))
            )
        )
        LIMIT 1
    ) AS "blocking_run_id?: RunId"
FROM run, root
