-- What keeps written work from being lost.

ALTER TABLE issues ADD description_revision integer NOT NULL DEFAULT 1;

-- A title and description as they stood before an edit.
CREATE TABLE description_revisions (
    company_id           uuid NOT NULL,
    issue_id             uuid NOT NULL,
    revision_number      integer NOT NULL,
    title                text NOT NULL,
    description          text,
    -- The task's at the time. What was edited out of a private task is not published or moved with it.
    scopes               uuid[] NOT NULL,
    replaced_by_user_id  text,
    replaced_by_agent_id uuid,
    replaced_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (issue_id, revision_number),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);

-- An approval's payload and note as they stood before either was replaced.
CREATE TABLE approval_revisions (
    company_id         uuid NOT NULL,
    approval_id        uuid NOT NULL,
    revision_number    integer NOT NULL,
    payload            jsonb NOT NULL,
    decision_note      text,
    decided_by_user_id text,
    decided_at         timestamptz,
    replaced_at        timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (approval_id, revision_number),
    FOREIGN KEY (company_id, approval_id) REFERENCES approvals (company_id, id)
);

ALTER TABLE work_products
    ADD created_by_agent_id uuid,
    -- Whoever added it, or whom the agent that did acted for.
    ADD responsible_user_id text;
UPDATE work_products w SET responsible_user_id = e.responsible_user_id,
    created_by_agent_id = CASE actor_type WHEN 'agent' THEN actor_id::uuid END
FROM audit_events e
WHERE e.company_id = w.company_id AND entity_id = w.issue_id::text AND action = 'issue.work_product_created'
    AND details ->> 'workProductId' = w.id::text;

-- A copy has a row of its own, and shares the bytes that are stored under this id.
ALTER TABLE assets ADD copy_of uuid;
CREATE INDEX assets_by_original ON assets (copy_of) WHERE copy_of IS NOT NULL;

-- The sweep spares bytes that another row still has.
CREATE OR REPLACE FUNCTION loosen_file() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO loose_files VALUES (coalesce(OLD.copy_of, OLD.id), now()) ON CONFLICT (id) DO UPDATE SET remove_after = now();
    RETURN NULL;
END
$$;

-- A task that embeds a file of an open task gets its copy. A private file stays with its own task's readers.
INSERT INTO assets (id, company_id, issue_id, original_filename, content_type, byte_size, sha256, responsible_user_id,
    created_by_agent_id, other_id, copy_of)
SELECT gen_random_uuid(), a.company_id, embed.issue_id, original_filename, content_type, byte_size, sha256, a.responsible_user_id,
    a.created_by_agent_id, named, a.id
FROM (
    SELECT DISTINCT company_id, issue_id, found[1]::uuid AS named
    FROM issue_texts, regexp_matches(body, '/api/(?:assets|attachments)/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/content', 'g') found
    WHERE body LIKE '%/api/a%'
) embed
JOIN assets a ON a.company_id = embed.company_id AND (a.id = named OR a.other_id = named) AND a.issue_id <> embed.issue_id
JOIN issues home ON home.id = a.issue_id AND home.visibility = 'open';

-- A digest of the request that used the key. Null where it is not known.
ALTER TABLE idempotency_keys ADD request_digest bytea;

-- Wakes coalesce only for the same user, or one person's wake would borrow another's authority, and only with the
-- same payload or answer, or the later would replace the earlier.
CREATE FUNCTION payload_digest(context jsonb) RETURNS text LANGUAGE sql IMMUTABLE
RETURN md5((coalesce(context -> 'payload', '{}') - 'issueId' - 'taskId')::text || coalesce(context ->> 'interactionId', ''));

DROP INDEX runs_queued_once;
CREATE UNIQUE INDEX runs_queued_once ON runs (agent_id, responsible_user_id, issue_id, approval_id, payload_digest(context))
    NULLS NOT DISTINCT WHERE status = 'queued';

-- Of two wakes that coalesce, the later one's fields win, but the comments of both are kept: the last 50 of them.
CREATE FUNCTION merged_context(earlier jsonb, later jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN earlier || later || CASE WHEN earlier ? 'wakeCommentIds' AND later ? 'wakeCommentIds' THEN jsonb_build_object(
    'wakeCommentIds', jsonb_path_query_array((earlier -> 'wakeCommentIds') || (later -> 'wakeCommentIds'), '$[last - 49 to last]')
) ELSE '{}' END;

-- Whether a wake tells of a decided approval, or of an answer to a question.
CREATE FUNCTION is_decision(context jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN context ?| '{approvalId,interactionId}';

-- Using the link also ends the account's keys.
ALTER TABLE password_links ADD resets boolean NOT NULL DEFAULT false;
UPDATE password_links SET resets = true FROM users WHERE id = user_id AND password_hash IS NOT NULL;
