-- A comment's author may edit it. Its earlier text is not kept, so the number only detects a concurrent edit.
ALTER TABLE issue_comments ADD revision integer NOT NULL DEFAULT 1, ADD edited_at timestamptz;

-- What a task's thread shows of each change to one of its fields. The values are as private as the task was, which is
-- why they are not in the audit log. A trigger in the schema folder writes the rows.
CREATE TABLE issue_changes (
    company_id uuid NOT NULL,
    issue_id   uuid NOT NULL,
    created_at timestamptz NOT NULL,
    id         uuid NOT NULL DEFAULT gen_random_uuid(),
    field      text NOT NULL,
    old_value  text,
    new_value  text,
    -- The task's at the time.
    scopes     uuid[] NOT NULL,
    -- When the transaction began. Its rows in the audit log have the same time, and say who acted.
    began_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (issue_id, created_at, id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
