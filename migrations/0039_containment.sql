-- How far a run reaches. It is settled when the run starts.

CREATE TYPE run_reach AS ENUM ('uncontained', 'open_work', 'private_work');

ALTER TABLE runs ADD reach run_reach NOT NULL DEFAULT 'uncontained';
