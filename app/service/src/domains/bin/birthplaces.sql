-- The private work that the tasks $2 were created in, as it bears on their being restored by the reader $1.
WITH edge AS (
    SELECT * FROM cut_edges WHERE issue_id = ANY ((SELECT $2::uuid[])::uuid[])
), released (id) AS (
    -- A source that was created in the same work and has left it was let go by a manager, with all that is under it.
    SELECT birthplace FROM edge, unnest(source_born_in) birthplace,
        LATERAL (SELECT scopes FROM issues WHERE id = source_id OFFSET 0) source
    WHERE birthplace <> ALL (source.scopes)
    UNION
    -- This source has been opened since, or sealed off.
    SELECT source_id FROM edge WHERE NOT inherits AND source_id = ANY (born_in)
), binned (id) AS (
    -- A cascade guards only the work that exists.
    SELECT id FROM bin_entries WHERE id = ANY (ARRAY(
        SELECT jsonb_array_elements_text(data -> 'born_in')::uuid FROM bin_rows
        WHERE owner_id = ANY ((SELECT $2)::uuid[]) AND table_name = 'issues'
        EXCEPT SELECT unnest((SELECT $2))
        EXCEPT TABLE released
    ))
)
SELECT ARRAY(TABLE released) AS "released!: Vec<ScopeId>", EXISTS (
    TABLE binned EXCEPT SELECT entry_id FROM restorable_entries($1, ARRAY(TABLE binned))
) AS "leaves_others_binned_work!"
