-- The totals also go by priority, so that a count of one priority visits no open task.

-- Writers wait from here, so that none is counted twice or not at all.
LOCK issues IN SHARE MODE;
TRUNCATE issue_totals;
ALTER TABLE issue_totals
    ADD priority issue_priority NOT NULL,
    DROP CONSTRAINT issue_totals_pkey,
    ADD PRIMARY KEY (company_id, visibility, status, priority, shard);
INSERT INTO issue_totals (company_id, visibility, status, priority, shard, total)
SELECT company_id, visibility, status, priority, 0, count(*) FROM issues GROUP BY 1, 2, 3, 4;

ALTER TYPE total_change ADD ATTRIBUTE priority issue_priority;

CREATE OR REPLACE FUNCTION keep_issue_totals() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes total_change[] := '{}';
BEGIN
    IF TG_OP <> 'DELETE' THEN
        changes := ARRAY(SELECT (company_id, visibility, status, 1, priority)::total_change FROM added);
    END IF;
    IF TG_OP <> 'INSERT' THEN
        changes := changes || ARRAY(SELECT (company_id, visibility, status, -1, priority)::total_change FROM removed);
    END IF;
    -- In order, so that two writers cannot deadlock. The subquery hides the array's length, so that one plan is kept.
    INSERT INTO issue_totals (company_id, visibility, status, priority, shard, total)
    SELECT company_id, visibility, status, priority, pg_backend_pid() % 16, sum(amount) FROM unnest((SELECT changes))
    GROUP BY 1, 2, 3, 4 HAVING sum(amount) <> 0 ORDER BY 1, 2, 3, 4
    ON CONFLICT (company_id, visibility, status, priority, shard) DO UPDATE SET total = issue_totals.total + excluded.total;
    RETURN NULL;
END
$$;
