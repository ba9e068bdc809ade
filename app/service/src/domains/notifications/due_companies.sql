-- The companies in which a reminder's day has begun for its person.
SELECT DISTINCT company_id AS "company_id!: CompanyId" FROM (
    -- No zone is more than 14 hours ahead, so later days are not read. Each person's day is looked up once.
    SELECT company_id, user_id, min(due_date) AS first_day FROM due_reminders
    WHERE queued_at IS NOT NULL AND due_date <= (now() AT TIME ZONE 'UTC' + interval '14 hours')::date
    GROUP BY company_id, user_id
) waiting
WHERE first_day <= today_of(user_id)
