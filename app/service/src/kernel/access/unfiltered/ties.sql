-- The blockers and mentions of the task $1.
--
--   $2        one kind of relation, or null for all
--   $3        whether the caller is a plugin
--   $4 to $6  the window over the far ends of each kind: after this number, with this offset and this limit
--   $7        how many of the texts that hold a mention to list
SELECT wanted.kind AS "kind!", far_id AS "id!: IssueId", far_number AS "issue_number!",
    (SELECT identifier FROM issues WHERE id = far_id) AS "identifier!",
    source_kind, source_id, source_count AS "source_count!"
FROM unnest('{blocked_by,blocks,inbound,outbound}'::text[]) wanted (kind), LATERAL (
    SELECT DISTINCT ON (far_number) far_id, far_number FROM ties
    WHERE near_id = $1 AND kind = wanted.kind AND far_number > $4
        -- A plugin gets no stubs, so hidden tasks must not take up its places.
        AND NOT ($3 AND (SELECT visibility = 'private' FROM issues WHERE id = far_id))
    ORDER BY far_number OFFSET $5
    LIMIT CASE WHEN $2::text IS NOT NULL OR wanted.kind <> 'blocked_by' THEN $6::bigint END
) far, LATERAL (
    SELECT source_kind, source_id, count(*) OVER () AS source_count FROM ties
    WHERE near_id = $1 AND kind = wanted.kind AND far_number = far.far_number
    ORDER BY source_kind, source_id LIMIT $7
) source
WHERE wanted.kind = coalesce($2, wanted.kind)
ORDER BY wanted.kind, far_number, source_kind, source_id
