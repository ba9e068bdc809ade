-- The dashboard lists the tasks of one status that changed last, or longest ago, without sorting them all.

CREATE INDEX issues_latest_by_status ON issues (company_id, status, updated_at, issue_number)
    WHERE status IN ('in_progress', 'in_review', 'blocked', 'done');
