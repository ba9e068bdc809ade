-- How far a run reaches. It is settled when the run starts.

CREATE TYPE run_reach AS ENUM ('uncontained', 'open_work', 'private_work');

ALTER TABLE runs ADD reach run_reach NOT NULL DEFAULT 'uncontained';

-- A reader may be a contained agent, and then has the private task that its run is on, if any.
ALTER TYPE reader ADD ATTRIBUTE is_contained boolean, ADD ATTRIBUTE private_task_id uuid;

-- The schema folder defines it again, with those two columns.
DROP VIEW IF EXISTS credentials;
