-- Adds a thousand sample members to :'company', and prints a key for each.
WITH people AS (
    INSERT INTO users (id, email, name)
    SELECT 'crowd-' || n, 'crowd-' || n || '@example.com', 'Sample person' FROM generate_series(1, 1000) n RETURNING id
), joined AS (
    INSERT INTO memberships (company_id, user_id, role) SELECT :'company', id, 'member' FROM people
)
INSERT INTO board_keys (id, user_id, name, token_hash)
SELECT gen_random_uuid(), id, 'Sample key', sha256(('pcp_board_' || id)::bytea) FROM people RETURNING 'pcp_board_' || user_id;
