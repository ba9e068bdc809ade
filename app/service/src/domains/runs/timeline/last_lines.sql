-- The last lines of run $1's log, oldest first, that end at or before byte $2 and hold one of the texts $3.
-- They are at most $4, and stop at the line that brings them to $5 bytes.
SELECT end_offset AS "end_offset!", line AS "line!" FROM (
    SELECT end_offset, line, sum(octet_length(line)) OVER (ORDER BY end_offset DESC) - octet_length(line) AS later_bytes
    FROM (
        SELECT end_offset, line FROM run_log_lines
        WHERE run_id = $1 AND end_offset <= $2 AND (SELECT bool_or(strpos(line, mark) > 0) FROM unnest($3::text[]) mark)
        ORDER BY end_offset DESC LIMIT $4
    ) latest
) counted
WHERE later_bytes < $5::bigint
ORDER BY end_offset
