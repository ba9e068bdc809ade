-- Records the outcome of an attempt to send the message $1 to the receiver $2.
--
-- $3  seconds until the receiver is free       $6  the problem, if there was one
-- $4  whether to disable the receiver          $7  seconds until the next attempt, if this one counts as a failure
-- $5  the message's new status                 $8  the user whose link code is void, if any
WITH freed AS (
    UPDATE receivers SET free_at = now() + make_interval(secs => $3), enabled = enabled AND NOT $4
    WHERE id = $2 RETURNING id
), voided AS (
    UPDATE chat_identities SET code_hash = NULL WHERE receiver_id = $2 AND user_id = $8
)
UPDATE deliveries
SET failures = failures + ($7::float8 IS NOT NULL)::integer, status = $5, problem = $6,
    due_at = coalesce(now() + make_interval(secs => $7), due_at)
-- Reading `freed` locks the receiver before the message, which is the order that claim.sql takes them in.
WHERE id = $1 AND receiver_id = (TABLE freed)
