-- Uploaded files. The bytes are in the file store, under the row's id.

CREATE TABLE assets (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL,
    -- Null for a draft image, which is its uploader's alone.
    issue_id            uuid,
    issue_comment_id    uuid REFERENCES issue_comments ON DELETE SET NULL,
    original_filename   text NOT NULL,
    content_type        text NOT NULL,
    byte_size           bigint NOT NULL,
    sha256              text NOT NULL,
    -- The uploading user, or the one whom the uploading agent acted for.
    responsible_user_id text NOT NULL,
    created_by_agent_id uuid,
    created_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, responsible_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_agent_id) REFERENCES agents (company_id, id)
);
CREATE INDEX assets_by_issue ON assets (issue_id, created_at, id);
CREATE INDEX assets_by_comment ON assets (issue_comment_id) WHERE issue_comment_id IS NOT NULL;

-- Either path serves any file. A draft has the one that Paperclip's editor embeds.
CREATE FUNCTION asset_path(asset assets) RETURNS text LANGUAGE sql STABLE
RETURN '/api/' || CASE WHEN asset.issue_id IS NULL THEN 'assets/' ELSE 'attachments/' END || asset.id || '/content';

-- Files that no row owns: uploads under way, and those of deleted rows. The store has no transactions, so
-- this is what lets a crash leave nothing behind.
CREATE TABLE loose_files (
    id           uuid PRIMARY KEY,
    remove_after timestamptz NOT NULL
);

CREATE FUNCTION loosen_file() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO loose_files VALUES (OLD.id, now());
    RETURN NULL;
END
$$;
CREATE TRIGGER assets_loosen_their_files AFTER DELETE ON assets FOR EACH ROW EXECUTE FUNCTION loosen_file();
