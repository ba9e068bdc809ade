-- What each person is told, and who follows a task.

-- Strongest first. Of all that one act does to a task, a person is told the strongest.
CREATE TYPE notification_kind AS ENUM (
    'break_glass', 'owner_appointed', 'decided', 'assigned', 'mentioned', 'shared', 'due', 'agent_finished',
    'commented', 'status_changed'
);

-- An *item* of a person's inbox is the rows with one `id` and `user_id`. A bulk change has a row for each of its
-- tasks, and any other item has one row. The people who are told of one act share the `id`, which keeps
-- their rows together in the index.
--
-- There are no foreign keys, because checking them would cost more than the rest of a write to many followers. A row
-- is read only through what it names, so it is unseen while its task is in the bin, and is back when the task is.
CREATE TABLE notifications (
    id uuid NOT NULL,
    company_id uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The item's place in the inbox, which is in the future while it is snoozed. An item's first row is its *head*.
    -- Only that has this time, and only its three flags count.
    shown_at timestamptz,
    is_read boolean NOT NULL DEFAULT false,
    is_archived boolean NOT NULL DEFAULT false,
    has_more_rows boolean NOT NULL DEFAULT false,
    kind notification_kind NOT NULL,
    issue_id uuid,
    approval_id uuid,
    project_id uuid,
    comment_id uuid,
    document_id uuid,
    -- The run that finished, or that acted.
    run_id uuid,
    new_status issue_status,
    decision approval_status,
    -- Neither is set when the server acted.
    actor_agent_id uuid,
    actor_user_id text,
    user_id text NOT NULL,
    CHECK (num_nonnulls(issue_id, approval_id, project_id) = 1)
);

CREATE INDEX notifications_by_item ON notifications (id, user_id, shown_at);
CREATE INDEX notifications_by_task ON notifications (issue_id, user_id);
CREATE INDEX notifications_in_inbox ON notifications (user_id, company_id, is_archived, is_read, shown_at, id)
    WHERE shown_at IS NOT NULL;

-- A task's creator, owner and assignee follow it without a row here, unless a row says that they stopped.
CREATE TABLE issue_follows (
    company_id uuid NOT NULL,
    issue_id uuid NOT NULL,
    user_id text NOT NULL,
    is_following boolean NOT NULL,
    PRIMARY KEY (issue_id, user_id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, user_id) REFERENCES memberships (company_id, user_id)
);

INSERT INTO issue_follows (company_id, issue_id, user_id, is_following)
SELECT DISTINCT company_id, issue_id, author_user_id, true FROM issue_comments
WHERE author_type = 'user' AND author_user_id IS NOT NULL;
