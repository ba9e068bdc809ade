-- Approvals' comments, their links to tasks, and who reads them.

ALTER TABLE approvals
    -- The requesting user, or the one whom the requesting agent acted for.
    ADD responsible_user_id text,
    -- Set once a private task that it needed is deleted.
    ADD requester_only boolean NOT NULL DEFAULT false,
    ADD FOREIGN KEY (company_id, responsible_user_id) REFERENCES memberships;
UPDATE approvals SET responsible_user_id = requested_by_user_id;

CREATE TABLE approval_comments (
    id                   uuid PRIMARY KEY,
    company_id           uuid NOT NULL,
    approval_id          uuid NOT NULL,
    body                 text NOT NULL,
    author_user_id       text,
    author_agent_id      uuid,
    on_behalf_of_user_id text,
    created_at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, approval_id) REFERENCES approvals (company_id, id),
    FOREIGN KEY (company_id, author_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, author_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, on_behalf_of_user_id) REFERENCES memberships
);
CREATE INDEX approval_comments_by_approval ON approval_comments (approval_id, created_at, id);

CREATE TYPE link_relationship AS ENUM ('context', 'source', 'blocks', 'follow_up');

CREATE TABLE issue_approvals (
    id                 uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id         uuid NOT NULL,
    issue_id           uuid NOT NULL,
    approval_id        uuid NOT NULL,
    relationship       link_relationship NOT NULL DEFAULT 'context',
    linked_by_agent_id uuid,
    linked_by_user_id  text,
    created_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at         timestamptz NOT NULL DEFAULT now(),
    -- Also the index by task.
    UNIQUE (company_id, issue_id, approval_id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, approval_id) REFERENCES approvals (company_id, id),
    FOREIGN KEY (company_id, linked_by_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, linked_by_user_id) REFERENCES memberships
);
CREATE INDEX issue_approvals_by_approval ON issue_approvals (company_id, approval_id);

-- The tasks that a reader of the approval must read: those that its requester ever linked, and the one that
-- they worked on. Unlinking leaves the row, because the approval may quote the task.
CREATE TABLE approval_needs (
    company_id  uuid NOT NULL,
    approval_id uuid NOT NULL,
    issue_id    uuid NOT NULL,
    PRIMARY KEY (approval_id, issue_id),
    FOREIGN KEY (company_id, approval_id) REFERENCES approvals (company_id, id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
CREATE INDEX approval_needs_by_issue ON approval_needs (issue_id);

CREATE FUNCTION readable_approvals(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF approvals
LANGUAGE sql STABLE AS $$
    SELECT a.* FROM approvals a
    WHERE a.company_id = company
        AND NOT EXISTS (
            SELECT FROM approval_needs need WHERE need.approval_id = a.id
                AND NOT EXISTS (SELECT FROM readable_issues(company, reader_user, reader_agent) WHERE id = need.issue_id)
        )
        AND (NOT a.requester_only OR (
            a.responsible_user_id = reader_user
            AND reader_agent IS NOT DISTINCT FROM CASE WHEN a.requested_by_user_id IS NULL THEN a.requested_by_agent_id END
        ))
$$;

-- Private if some member may be unable to read it.
CREATE FUNCTION approval_visibility(approval uuid, requester_only boolean) RETURNS visibility LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN requester_only OR EXISTS (
        SELECT FROM approval_needs JOIN issues i ON i.id = issue_id WHERE approval_id = approval AND i.visibility = 'private'
    ) THEN 'private' ELSE 'open' END::visibility
$$;
