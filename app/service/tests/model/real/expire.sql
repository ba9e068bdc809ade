-- Ends each reason of company $1 that would last until $2 at most, as if that time had come.
WITH in_the_bin AS (
    UPDATE bin_rows SET data = data || jsonb_build_object('expires_at', now())
    WHERE table_name = 'access_reasons' AND (data ->> 'company_id')::uuid = $1
        AND (data ->> 'expires_at')::timestamptz BETWEEN now() AND $2
)
UPDATE access_reasons SET expires_at = now() WHERE company_id = $1 AND expires_at BETWEEN now() AND $2
