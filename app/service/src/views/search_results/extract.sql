-- The texts in company $2 that match the pattern $3, for one page ($4, $5) of the tasks that reader $1 can read.
WITH found AS MATERIALIZED (
    -- Only keys are kept, because the matching texts of a whole company may be large.
    SELECT issue_id, source_id, place FROM issue_texts WHERE company_id = $2 AND body ~ $3
), page AS (
    SELECT id, identifier, title, issue_number FROM readable_issues($1)
    WHERE id IN (SELECT issue_id FROM found) ORDER BY issue_number DESC LIMIT $4 OFFSET $5
)
SELECT id AS "issue_id!: IssueId", identifier AS "identifier!", title AS "title!", found.source_id AS "source_id!",
    field AS "field!: TextField", key, body AS "body!"
FROM page JOIN found ON issue_id = id, LATERAL (
    -- The offset makes this a look-up by key, instead of a second scan of every text.
    SELECT field, key, body FROM issue_texts WHERE source_id = found.source_id AND place = found.place OFFSET 0
) text
ORDER BY issue_number DESC, place, source_id
