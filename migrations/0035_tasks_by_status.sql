-- The task list reads each status by itself, most urgent first.
CREATE INDEX issues_by_status_and_priority ON issues (company_id, status, priority, issue_number);
