//! Column lists that several queries share. Macros, so that `concat!` keeps each query a constant.

/// What an `Issue` needs from `i`, but for its description.
macro_rules! issue_columns {
    () => {
        "i.id, i.company_id, i.identifier, i.issue_number, i.title, i.status, i.priority, i.visibility, i.project_id,
         i.parent_id, i.assignee_user_id, i.assignee_agent_id, i.responsible_user_id, i.created_by_user_id,
         i.created_by_agent_id, i.started_at, i.completed_at, i.cancelled_at, i.created_at, i.updated_at"
    };
}

/// What a `Project` needs from `p`.
macro_rules! project_columns {
    () => {
        "p.id, p.company_id, p.name, p.url_key, p.description, p.status, p.lead_agent_id, p.target_date, p.color,
         p.visibility, p.privacy_owner_user_id, p.personal_owner_user_id, p.archived_at, p.created_at, p.updated_at"
    };
}

macro_rules! comment_columns {
    () => {
        "id, company_id, issue_id, body, author_type, author_user_id, author_agent_id, on_behalf_of_user_id,
         presentation, created_at, deleted_at"
    };
}

macro_rules! agent_columns {
    () => {
        "id, company_id, url_key, status, config_of(agents) AS config, revision_number, created_at, updated_at"
    };
}

/// What an `Approval` needs from `a`.
macro_rules! approval_columns {
    () => {
        "a.id, a.company_id, a.type, a.status, a.payload, a.requested_by_agent_id, a.requested_by_user_id,
         a.responsible_user_id, a.decision_note, a.decided_by_user_id, a.decided_at, a.created_at, a.updated_at"
    };
}

/// What an `IssueEdge` needs from `i`.
macro_rules! edge_columns {
    () => {
        "i.id, i.identifier, i.title, i.status, i.priority, i.visibility, i.assignee_user_id, i.assignee_agent_id"
    };
}

macro_rules! asset_columns {
    () => {
        "*, id AS asset_id, CASE WHEN created_by_agent_id IS NULL THEN responsible_user_id END AS created_by_user_id,
         asset_path(assets) AS content_path, asset_path(assets) AS open_path, asset_path(assets) || '?download=1' AS download_path"
    };
}
