-- An agent's unfinished task on which nothing will happen until a person acts, and the person who is told.
CREATE TABLE stalls (
    issue_id uuid PRIMARY KEY,
    company_id uuid NOT NULL,
    user_id text NOT NULL,
    -- A `StallCause`.
    cause text NOT NULL,
    -- The agent's latest run on the task, of those that the person can read.
    run_id uuid,
    raised_at timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, user_id) REFERENCES memberships (company_id, user_id)
);
CREATE INDEX stalls_by_person ON stalls (company_id, user_id);

-- The tasks whose facts have changed since they were last looked at. A task may be here many times: with no unique
-- key on it, writers never wait for each other, and a change that commits during a look leaves a row of its own.
CREATE TABLE stall_checks (
    company_id uuid NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    issue_id uuid NOT NULL,
    PRIMARY KEY (company_id, id)
);
CREATE INDEX stall_checks_by_issue ON stall_checks (issue_id);

-- How far the sweep over all agents' unfinished tasks has come. It has one row.
CREATE TABLE stall_sweep (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Both are null between two passes.
    after_agent_id uuid,
    after_issue_id uuid,
    due_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO stall_sweep DEFAULT VALUES;

CREATE INDEX issues_in_agents_hands ON issues (assignee_agent_id, id)
    WHERE assignee_agent_id IS NOT NULL AND status NOT IN ('done', 'cancelled');
CREATE INDEX issues_unfinished_by_parent ON issues (parent_id, issue_number)
    WHERE parent_id IS NOT NULL AND status NOT IN ('done', 'cancelled');
CREATE INDEX approvals_sent_back ON approvals (company_id) WHERE status = 'revision_requested';

INSERT INTO stall_checks (company_id, issue_id)
SELECT company_id, id FROM issues WHERE assignee_agent_id IS NOT NULL AND status NOT IN ('done', 'cancelled');
