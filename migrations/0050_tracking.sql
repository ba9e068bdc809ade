-- Labels, goals and due dates. Every member can read a company's labels and goals. Which tasks have them is as
-- private as those tasks.

CREATE TYPE goal_level AS ENUM ('company', 'team', 'agent', 'task');
CREATE TYPE goal_status AS ENUM ('planned', 'active', 'achieved', 'cancelled');

CREATE TABLE labels (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL REFERENCES companies,
    name                text NOT NULL CHECK (char_length(name) BETWEEN 1 AND 48),
    -- The name without its case and stray spaces. The server folds it, because `lower` depends on the database's locale.
    name_key            text NOT NULL,
    color               text NOT NULL CHECK (color ~ '^#[0-9a-f]{6}$'),
    created_by_user_id  text,
    created_by_agent_id uuid,
    created_at          timestamptz NOT NULL DEFAULT now(),
    updated_at          timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT labels_have_unique_names UNIQUE (company_id, name_key),
    FOREIGN KEY (company_id, created_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_agent_id) REFERENCES agents (company_id, id)
);

CREATE TABLE goals (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL REFERENCES companies,
    title               text NOT NULL,
    description         text,
    level               goal_level NOT NULL DEFAULT 'task',
    status              goal_status NOT NULL DEFAULT 'planned',
    parent_id           uuid,
    owner_agent_id      uuid,
    owner_user_id       text,
    created_by_user_id  text,
    created_by_agent_id uuid,
    created_at          timestamptz NOT NULL DEFAULT now(),
    updated_at          timestamptz NOT NULL DEFAULT now(),
    UNIQUE (company_id, id),
    CHECK (owner_agent_id IS NULL OR owner_user_id IS NULL),
    FOREIGN KEY (company_id, parent_id) REFERENCES goals (company_id, id),
    FOREIGN KEY (company_id, owner_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, owner_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_agent_id) REFERENCES agents (company_id, id)
);
CREATE INDEX goals_by_parent ON goals (parent_id) WHERE parent_id IS NOT NULL;

ALTER TABLE issues
    -- In the order in which they were added. An array spares every list a join. It can have no foreign key, so
    -- deleting a label needs the company's exclusive lock, and a trigger takes the label off its tasks.
    ADD label_ids uuid[] NOT NULL DEFAULT '{}',
    ADD due_date  date,
    ADD goal_id   uuid,
    ADD FOREIGN KEY (company_id, goal_id) REFERENCES goals (company_id, id) ON DELETE SET NULL (goal_id);

-- These are partial, so that a task without labels, a due date or a goal is in none of them.
CREATE INDEX issues_by_label ON issues USING gin (label_ids) WITH (fastupdate = off) WHERE label_ids <> '{}';
CREATE INDEX issues_by_goal ON issues (goal_id, priority, issue_number) WHERE goal_id IS NOT NULL;
CREATE INDEX issues_by_due_date ON issues (company_id, due_date, issue_number) WHERE due_date IS NOT NULL;
-- For what is overdue, and for reminders. Most days in the past have only closed tasks.
CREATE INDEX unfinished_issues_by_due_date ON issues (company_id, due_date, issue_number)
    WHERE due_date IS NOT NULL AND status NOT IN ('done', 'cancelled');

-- A new task in the project takes the first of them.
ALTER TABLE projects ADD goal_ids uuid[] NOT NULL DEFAULT '{}';

ALTER TABLE routines
    ADD goal_id uuid,
    ADD FOREIGN KEY (company_id, goal_id) REFERENCES goals (company_id, id) ON DELETE SET NULL (goal_id);
