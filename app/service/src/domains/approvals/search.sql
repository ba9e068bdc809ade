-- The approvals that reader $1 can read, newest first. They have one of the statuses $2, or any if that is empty, a
-- title that matches all of the patterns $3, and no link to task $4.
--
-- A request with no title goes by the label of its type, which $5 and $6 pair up.
SELECT
    a.id AS "id!: ApprovalId",
    a.type AS "type!",
    a.status AS "status!",
    visibility_of(a.id) AS "visibility!",
    a.title AS "title!",
    a.requested_by_agent_id AS "requested_by_agent_id?: AgentId",
    a.requested_by_user_id AS "requested_by_user_id?",
    a.responsible_user_id AS "responsible_user_id?",
    coalesce(linked.ids[1:3], '{}') AS "issue_ids!: Vec<IssueId>",
    coalesce(linked.identifiers[1:3], '{}') AS "issue_identifiers!",
    linked.count AS "issue_count!",
    a.created_at AS "created_at!"
FROM (
    SELECT a.*, named.title
    FROM readable_approvals($1) a,
    LATERAL (
        SELECT left(CASE
            WHEN hired_agent_id IS NOT NULL AND jsonb_typeof(payload -> 'name') = 'string' THEN 'Hire ' || (payload ->> 'name')
            WHEN jsonb_typeof(payload -> 'title') = 'string' AND payload ->> 'title' ~ '\S' THEN payload ->> 'title'
            ELSE ($6::text[])[array_position($5::approval_type[], type)]
        END, 200)
    ) named (title)
    WHERE (cardinality($2::approval_status[]) = 0 OR status = ANY ($2))
        AND named.title ~ ALL ($3::text[])
        AND NOT EXISTS (
            SELECT FROM issue_approvals WHERE company_id = a.company_id AND issue_id = $4 AND approval_id = a.id
        )
    ORDER BY a.created_at DESC, a.id DESC
    LIMIT $7 OFFSET $8
) a,
LATERAL (
    SELECT array_agg(i.id ORDER BY link.created_at, i.id) AS ids,
        array_agg(i.identifier ORDER BY link.created_at, i.id) AS identifiers,
        count(*) AS count
    FROM issue_approvals link JOIN readable_issues($1) i ON i.id = link.issue_id
    WHERE link.company_id = a.company_id AND link.approval_id = a.id
) linked
ORDER BY a.created_at DESC, a.id DESC
