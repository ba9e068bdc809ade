-- A task's documents and files, and the text that search reads.

CREATE OR REPLACE VIEW current_documents AS
    SELECT d.id, d.company_id, d.issue_id, d.key, r.title, r.body, r.id AS latest_revision_id, d.latest_revision_number,
        r.created_by_user_id AS updated_by_user_id, r.created_by_agent_id AS updated_by_agent_id,
        d.created_at, r.created_at AS updated_at
    FROM documents d JOIN document_revisions r ON r.document_id = d.id AND r.revision_number = d.latest_revision_number;

-- Either path serves any file. A draft has the one that Paperclip's editor embeds.
CREATE OR REPLACE FUNCTION asset_path(asset assets) RETURNS text LANGUAGE sql STABLE
RETURN '/api/' || CASE WHEN asset.issue_id IS NULL THEN 'assets/' ELSE 'attachments/' END || asset.id || '/content';

-- The sweep spares bytes that another row still has.
CREATE OR REPLACE FUNCTION loosen_file() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO loose_files VALUES (coalesce(OLD.copy_of, OLD.id), now()) ON CONFLICT (id) DO UPDATE SET remove_after = now();
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER assets_loosen_their_files AFTER DELETE ON assets FOR EACH ROW EXECUTE FUNCTION loosen_file();

-- Each text that search finds a task by. The title and the description share the task's search entry. A draft and a
-- run's response belong to no task, so they are not searched.
CREATE OR REPLACE VIEW issue_texts AS
    SELECT company_id, id AS issue_id, id AS source_id, 0 AS place, 'title' AS field, NULL AS key, title AS body FROM issues
    UNION ALL SELECT company_id, id, id, 1, 'description', NULL, description FROM issues WHERE description IS NOT NULL
    UNION ALL SELECT company_id, issue_id, id, 2, 'document', key, concat_ws(E'\n', title, body) FROM current_documents
    UNION ALL SELECT company_id, issue_id, id, 3, 'comment', NULL, body FROM issue_comments WHERE author_type <> 'system'
    UNION ALL SELECT company_id, issue_id, id, 4, 'file', NULL, original_filename FROM assets WHERE issue_id IS NOT NULL;

CREATE OR REPLACE FUNCTION forget_file_name() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM search_entries WHERE source_id = OLD.id;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER assets_leave_search AFTER DELETE ON assets FOR EACH ROW EXECUTE FUNCTION forget_file_name();
