-- A conversation is a private task that stays out of the task lists.

ALTER TABLE issues
    ADD is_conversation boolean NOT NULL DEFAULT false,
    ADD CONSTRAINT conversations_are_private CHECK (NOT is_conversation OR cardinality(scopes) > 0);

CREATE INDEX conversations_by_owner ON issues (company_id, responsible_user_id, updated_at, id)
    WHERE is_conversation;

-- Conversations are seldom closed, so a list of one status would otherwise have to step over all of them.
DROP INDEX issues_by_status_and_priority, issues_latest_by_status;
CREATE INDEX issues_by_status_and_priority ON issues (company_id, status, priority, issue_number)
    WHERE NOT is_conversation;
CREATE INDEX issues_latest_by_status ON issues (company_id, status, updated_at, issue_number)
    WHERE status IN ('in_progress', 'in_review', 'blocked', 'done') AND NOT is_conversation;
