-- Writes the new scopes and seals of a cascade's tasks.
--
--   $1 to $6  one array for each column of `next`; scopes come as array literals
--   $7        the user who causes it
--   $8        the task or project that the request is about
--   $9        the company
--   $10       the numbers of the tasks that turn private
WITH next (id, before, scopes, project_sealed, parent_sealed, handoff_sealed) AS (
    SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::boolean[], $5::boolean[], $6::boolean[])
), recorded AS (
    -- For the access history.
    INSERT INTO scope_changes (issue_id, before, user_id)
    SELECT id, before::uuid[], $7 FROM next WHERE before <> scopes
), audit AS MATERIALIZED (
    SELECT coalesce(max(seq), 0) AS seq FROM audit_events WHERE company_id = $9
), turned_private AS (
    -- So that they restrict the runs and approvals that were served them while they were open.
    INSERT INTO tasks_turned_private AS earlier
    SELECT $9, range_agg(as_range(number)) FROM unnest($10::integer[]) number HAVING count(*) > 0
    ON CONFLICT (company_id) DO UPDATE SET numbers = earlier.numbers + excluded.numbers
)
UPDATE issues i SET
    scopes = next.scopes::uuid[],
    project_sealed = next.project_sealed,
    parent_sealed = next.parent_sealed,
    handoff_sealed = next.handoff_sealed,
    -- A task forgets the private work that it has left.
    born_in = CASE WHEN born_in <@ next.scopes::uuid[] THEN born_in ELSE among(born_in, next.scopes::uuid[]) END,
    moved_into = CASE
        WHEN moved_into <@ next.scopes::uuid[] THEN moved_into ELSE among(moved_into, next.scopes::uuid[])
    END,
    -- A task that was open remembers what hid it and when, for `restorable.sql`.
    hidden_with_id = CASE WHEN i.visibility = 'open' THEN $8 ELSE hidden_with_id END,
    hidden_after_seq = CASE WHEN i.visibility = 'open' THEN (TABLE audit) ELSE hidden_after_seq END,
    updated_at = CASE WHEN i.visibility = 'open' THEN now() ELSE i.updated_at END
FROM next
-- `= ANY` cannot be hashed, which keeps the planner from reading every task.
WHERE i.id = ANY (ARRAY[next.id])
