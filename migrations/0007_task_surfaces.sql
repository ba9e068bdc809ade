-- What hangs off a task: notices, blockers, mentions and documents.

-- How a client should set off a comment that the system wrote.
ALTER TABLE issue_comments ADD presentation jsonb;

CREATE TABLE issue_blockers (
    company_id uuid NOT NULL,
    issue_id   uuid NOT NULL,
    blocker_id uuid NOT NULL CHECK (blocker_id <> issue_id),
    PRIMARY KEY (issue_id, blocker_id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, blocker_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
CREATE INDEX issue_blockers_by_blocker ON issue_blockers (blocker_id);

CREATE TYPE text_kind AS ENUM ('description', 'comment', 'document');

-- One text of issue_id names target_id. A mention ends with the text's search entry.
CREATE TABLE issue_mentions (
    company_id  uuid NOT NULL,
    issue_id    uuid NOT NULL,
    source_id   uuid NOT NULL REFERENCES search_entries ON DELETE CASCADE,
    source_kind text_kind NOT NULL,
    target_id   uuid NOT NULL CHECK (target_id <> issue_id),
    PRIMARY KEY (source_id, target_id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, target_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
CREATE INDEX issue_mentions_by_issue ON issue_mentions (issue_id);
CREATE INDEX issue_mentions_by_target ON issue_mentions (target_id);

CREATE TABLE documents (
    id                     uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id             uuid NOT NULL,
    issue_id               uuid NOT NULL,
    key                    text NOT NULL,
    latest_revision_number integer NOT NULL,
    created_at             timestamptz NOT NULL DEFAULT now(),
    UNIQUE (company_id, id),
    UNIQUE (issue_id, key),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);

CREATE TABLE document_revisions (
    id                  uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id          uuid NOT NULL,
    document_id         uuid NOT NULL,
    revision_number     integer NOT NULL,
    title               text,
    body                text NOT NULL,
    change_summary      text,
    created_by_user_id  text,
    created_by_agent_id uuid,
    created_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (document_id, revision_number),
    FOREIGN KEY (company_id, document_id) REFERENCES documents (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, created_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_agent_id) REFERENCES agents (company_id, id)
);

CREATE VIEW current_documents AS
    SELECT d.id, d.company_id, d.issue_id, d.key, r.title, r.body, r.id AS latest_revision_id, d.latest_revision_number,
        r.created_by_user_id AS updated_by_user_id, r.created_by_agent_id AS updated_by_agent_id,
        d.created_at, r.created_at AS updated_at
    FROM documents d JOIN document_revisions r ON r.document_id = d.id AND r.revision_number = d.latest_revision_number;
