-- Who is to be reminded of each task's due date. A trigger on `issues` keeps the rows, so that the job that sends the
-- reminders reads only those that wait, and not every overdue task.
--
-- There is no foreign key, because a reminder that was sent stays while its task is in the bin. A restore would
-- otherwise repeat it.

CREATE TABLE due_reminders (
    issue_id   uuid PRIMARY KEY,
    company_id uuid NOT NULL,
    user_id    text NOT NULL,
    due_date   date NOT NULL,
    -- When the transaction that made it wait began. Null once the person has been told, or need not be.
    queued_at  timestamptz
);
CREATE INDEX waiting_due_reminders ON due_reminders (due_date, company_id, user_id) WHERE queued_at IS NOT NULL;
