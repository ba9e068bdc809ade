-- From here on, functions, views and triggers are defined in the folder `schema`, which is applied after the migrations.

-- The one row says which folder was applied last, after which migration, and by which release: {major, minor, patch}.
CREATE TABLE schema_folder (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    checksum  bytea NOT NULL,
    migration bigint NOT NULL,
    release   integer[] NOT NULL
);

-- Whom a query reads for: a user in a company, and the agent that acts for them if there is one.
CREATE TYPE reader AS (company_id uuid, user_id text, agent_id uuid);

-- The folder defines these again, with a `reader` as their first parameter.
DROP FUNCTION IF EXISTS
    admits, shows, privacy_is_relaxed, needs_are_met, managed_scopes, inherits_hidden,
    readable_issues, readable_issues_in_bulk, readable_projects, readable_scopes,
    readable_runs, readable_approvals, readable_agents, readable_status_cards;

ALTER TABLE needs RENAME TO restrictions;
ALTER INDEX needs_pkey RENAME TO restrictions_pkey;
ALTER INDEX needs_by_approval RENAME TO restrictions_by_approval;
ALTER TABLE restrictions RENAME CONSTRAINT needs_company_id_fkey1 TO restrictions_company_id_fkey;
ALTER TABLE run_tasks RENAME CONSTRAINT needs_company_id_fkey TO run_tasks_company_id_fkey;
ALTER TABLE approval_tasks
    RENAME CONSTRAINT approval_needs_company_id_approval_id_fkey TO approval_tasks_company_id_approval_id_fkey;
ALTER TABLE approval_tasks
    RENAME CONSTRAINT approval_needs_company_id_issue_id_fkey TO approval_tasks_company_id_issue_id_fkey;

-- Renamed and not dropped, so that no write gets past a trigger before the folder is applied.
ALTER TRIGGER needs_stand ON restrictions RENAME TO restrictions_stand;
ALTER TRIGGER run_tasks_are_needed ON run_tasks RENAME TO run_tasks_add_restrictions;
ALTER TRIGGER approval_tasks_are_needed ON approval_tasks RENAME TO approval_tasks_add_restrictions;
ALTER FUNCTION need_run_task RENAME TO restrict_run_to_task;
ALTER FUNCTION need_approval_task RENAME TO restrict_approval_to_task;
ALTER FUNCTION restrictions RENAME TO restricted_scopes;
ALTER FUNCTION add_needs RENAME TO add_restrictions;
ALTER FUNCTION add_run_needs RENAME TO add_run_restrictions;
ALTER FUNCTION add_approval_needs RENAME TO add_approval_restrictions;

-- The server queues chat messages from its own events.
DROP TRIGGER IF EXISTS audit_events_reach_channels ON audit_events;
DROP TRIGGER IF EXISTS runs_reach_channels ON runs;
DROP FUNCTION IF EXISTS queue_changes, queue_finished_run;
