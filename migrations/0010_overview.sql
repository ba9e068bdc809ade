-- What reaches across tasks: totals, status cards, the attention and activity feeds, and search's texts.

-- Tasks by visibility and status. Sharded, so that writers seldom wait for each other's row.
CREATE TABLE issue_totals (
    company_id uuid NOT NULL REFERENCES companies,
    visibility visibility NOT NULL,
    status     issue_status NOT NULL,
    shard      integer NOT NULL,
    total      bigint NOT NULL,
    PRIMARY KEY (company_id, visibility, status, shard)
);
INSERT INTO issue_totals SELECT company_id, visibility, status, 0, count(*) FROM issues GROUP BY 1, 2, 3;

CREATE TYPE total_change AS (company_id uuid, visibility visibility, status issue_status, amount bigint);

CREATE FUNCTION keep_issue_totals() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes total_change[] := '{}';
BEGIN
    IF TG_OP <> 'DELETE' THEN
        changes := ARRAY(SELECT (company_id, visibility, status, 1)::total_change FROM added);
    END IF;
    IF TG_OP <> 'INSERT' THEN
        changes := changes || ARRAY(SELECT (company_id, visibility, status, -1)::total_change FROM removed);
    END IF;
    -- In order, so that two writers cannot deadlock. The subquery hides the array's length, so that one plan is kept.
    INSERT INTO issue_totals
    SELECT company_id, visibility, status, pg_backend_pid() % 16, sum(amount) FROM unnest((SELECT changes))
    GROUP BY 1, 2, 3 HAVING sum(amount) <> 0 ORDER BY 1, 2, 3
    ON CONFLICT (company_id, visibility, status, shard) DO UPDATE SET total = issue_totals.total + excluded.total;
    RETURN NULL;
END
$$;
CREATE TRIGGER issues_add_to_totals AFTER INSERT ON issues
    REFERENCING NEW TABLE added EXECUTE FUNCTION keep_issue_totals();
CREATE TRIGGER issues_move_in_totals AFTER UPDATE ON issues
    REFERENCING OLD TABLE removed NEW TABLE added EXECUTE FUNCTION keep_issue_totals();
CREATE TRIGGER issues_leave_totals AFTER DELETE ON issues
    REFERENCING OLD TABLE removed EXECUTE FUNCTION keep_issue_totals();

-- A card stores filters and never results, so it has nothing of a task to leak.
CREATE TABLE status_cards (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL REFERENCES companies,
    title               text NOT NULL,
    interest_prompt     text NOT NULL,
    queries             jsonb NOT NULL,
    query_version       integer NOT NULL DEFAULT 1,
    responsible_user_id text NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, responsible_user_id) REFERENCES memberships
);
CREATE INDEX status_cards_by_age ON status_cards (company_id, created_at, id);

CREATE INDEX approvals_pending ON approvals (company_id) WHERE status = 'pending';
CREATE INDEX issues_stalled_by_responsible ON issues (responsible_user_id) WHERE status IN ('in_review', 'blocked');
CREATE INDEX issues_stalled_by_assignee ON issues (assignee_user_id) WHERE status IN ('in_review', 'blocked');

-- The feed runs by time, because gaps in `seq` would count hidden changes. A transaction's rows share their time.
CREATE INDEX audit_events_by_time ON audit_events (company_id, created_at, seq);

-- Each text that search finds a task by. The title and the description share the task's search entry.
CREATE VIEW issue_texts AS
    SELECT company_id, id AS issue_id, id AS source_id, 0 AS place, 'title' AS field, NULL AS key, title AS body FROM issues
    UNION ALL SELECT company_id, id, id, 1, 'description', NULL, description FROM issues WHERE description IS NOT NULL
    UNION ALL SELECT company_id, issue_id, id, 2, 'document', key, concat_ws(E'\n', title, body) FROM current_documents
    UNION ALL SELECT company_id, issue_id, id, 3, 'comment', NULL, body FROM issue_comments WHERE author_type <> 'system';
