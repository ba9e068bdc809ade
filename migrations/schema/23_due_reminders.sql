-- Keeps `due_reminders` in step with tasks. A trigger sees every writer: an edit, an import, or a member's leaving.

CREATE OR REPLACE FUNCTION queue_due_reminder() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    person text := coalesce(NEW.assignee_user_id, NEW.responsible_user_id);
    -- A task that arrives long overdue, as imported ones do, is no news.
    is_old boolean := TG_OP = 'INSERT' AND NEW.due_date < (now() AT TIME ZONE 'UTC')::date - 7;
BEGIN
    -- A reminder that was sent stays while its day and its person do, so that reopening or restoring the task does not repeat it.
    DELETE FROM due_reminders
    WHERE issue_id = NEW.id AND (queued_at IS NOT NULL OR (user_id, due_date) IS DISTINCT FROM (person, NEW.due_date));

    IF person IS NOT NULL AND NEW.due_date IS NOT NULL AND NEW.status NOT IN ('done', 'cancelled') THEN
        INSERT INTO due_reminders (issue_id, company_id, user_id, due_date, queued_at)
        VALUES (NEW.id, NEW.company_id, person, NEW.due_date, CASE WHEN NOT is_old THEN now() END)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER new_issues_queue_reminders AFTER INSERT ON issues FOR EACH ROW
    WHEN (NEW.due_date IS NOT NULL) EXECUTE FUNCTION queue_due_reminder();

CREATE OR REPLACE TRIGGER changed_issues_queue_reminders AFTER UPDATE ON issues FOR EACH ROW WHEN (
    coalesce(OLD.due_date, NEW.due_date) IS NOT NULL
    AND (OLD.due_date, coalesce(OLD.assignee_user_id, OLD.responsible_user_id), OLD.status IN ('done', 'cancelled'))
        IS DISTINCT FROM
        (NEW.due_date, coalesce(NEW.assignee_user_id, NEW.responsible_user_id), NEW.status IN ('done', 'cancelled'))
) EXECUTE FUNCTION queue_due_reminder();

-- Restoring the task queues the reminder again.
CREATE OR REPLACE FUNCTION drop_waiting_reminder() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM due_reminders WHERE issue_id = OLD.id AND queued_at IS NOT NULL;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER deleted_issues_drop_reminders AFTER DELETE ON issues FOR EACH ROW
    WHEN (OLD.due_date IS NOT NULL) EXECUTE FUNCTION drop_waiting_reminder();
