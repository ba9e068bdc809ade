//! Column lists that several queries share. Macros, so that `concat!` keeps each query a constant.

/// What an `Issue` needs from `i`, but for its description.
macro_rules! issue_columns {
    () => {
        "i.id, i.company_id, i.identifier, i.issue_number, i.title, i.status, i.priority, i.visibility, i.project_id,
         i.parent_id, i.assignee_user_id, i.assignee_agent_id, i.responsible_user_id, i.created_by_user_id,
         i.created_by_agent_id, i.started_at, i.completed_at, i.cancelled_at, i.created_at, i.updated_at,
         i.checkout_run_id, i.checkout_run_id AS execution_run_id, i.origin_run_id, i.description_revision"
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
         created_by_run_id, presentation, created_at, deleted_at"
    };
}

macro_rules! agent_columns {
    () => {
        "id, company_id, url_key, status, config_of(agents) AS config, revision_number, created_at, updated_at, pause_reason,
         (SELECT coalesce(sum(cost_cents), 0)::bigint FROM this_months_costs c
             WHERE c.company_id = agents.company_id AND c.agent_id = agents.id) AS spent_monthly_cents,
         (SELECT max(created_at) FROM runs WHERE agent_id = agents.id) AS last_heartbeat_at"
    };
}

/// What an `Approval` needs from `a`.
macro_rules! approval_columns {
    () => {
        "a.id, a.company_id, a.type, a.status, a.payload, a.requested_by_agent_id, a.requested_by_user_id,
         a.responsible_user_id, a.decision_note, a.decided_by_user_id, a.decided_at, a.created_at, a.updated_at,
         visibility_of(a.id) AS visibility"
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
        "*, coalesce(copy_of, id) AS stored_id, coalesce(other_id, id) AS asset_id, CASE WHEN created_by_agent_id IS NULL THEN responsible_user_id END AS created_by_user_id,
         asset_path(assets) AS content_path, asset_path(assets) AS open_path, asset_path(assets) || '?download=1' AS download_path"
    };
}

/// What a `Usage` needs from cost events or daily costs.
macro_rules! usage_columns {
    () => {
        "coalesce(sum(cost_cents), 0)::bigint AS cost_cents, coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
         coalesce(sum(cached_input_tokens), 0)::bigint AS cached_input_tokens, coalesce(sum(output_tokens), 0)::bigint AS output_tokens"
    };
}
