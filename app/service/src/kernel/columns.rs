//! The rows that several checked queries return. Each macro puts a list of columns between two pieces of SQL, and
//! takes the query's parameters after them:
//!
//! ```text
//! query_issues!("SELECT ", " FROM readable_issues($1) i WHERE i.id = $2", reader as _, id as _)
//! ```

/// Returns an `Issue` for each row `i`.
macro_rules! query_issues {
    ($($query:tt)*) => {
        query_issue_columns!($($query)*).map(|row| issue_from_row!(row))
    };
}

/// For a query that selects more than the task. Pass its rows to `issue_from_row!`.
macro_rules! query_issue_columns {
    ($before:literal $(+ $more:literal)?, $after:literal, $($parameters:tt)*) => {
        sqlx::query!(
            $before $(+ $more)? + r#"
                i.id AS "id!: foldback_model::IssueId",
                i.company_id AS "company_id!: foldback_model::CompanyId",
                i.identifier AS "identifier!",
                i.issue_number AS "issue_number!",
                i.title AS "title!",
                i.description AS "description?",
                i.description_revision AS "description_revision!",
                i.status AS "status!",
                i.priority AS "priority!",
                i.visibility AS "visibility!",
                i.is_conversation AS "is_conversation!",
                i.project_id AS "project_id?: foldback_model::ProjectId",
                i.parent_id AS "parent_id?: foldback_model::IssueId",
                i.goal_id AS "goal_id?: foldback_model::GoalId",
                i.label_ids AS "label_ids!: Vec<foldback_model::LabelId>",
                CASE WHEN i.label_ids <> '{}' THEN label_objects(i.label_ids) END
                    AS "labels?: sqlx::types::Json<Vec<foldback_model::labels::Label>>",
                i.due_date AS "due_date?",
                i.assignee_user_id AS "assignee_user_id?",
                i.assignee_agent_id AS "assignee_agent_id?: foldback_model::AgentId",
                i.responsible_user_id AS "responsible_user_id?",
                i.created_by_user_id AS "created_by_user_id?",
                i.created_by_agent_id AS "created_by_agent_id?: foldback_model::AgentId",
                i.checkout_run_id AS "checkout_run_id?: foldback_model::RunId",
                i.origin_run_id AS "origin_run_id?: foldback_model::RunId",
                i.started_at AS "started_at?",
                i.completed_at AS "completed_at?",
                i.cancelled_at AS "cancelled_at?",
                i.created_at AS "created_at!",
                i.updated_at AS "updated_at!"
            "# + $after,
            $($parameters)*
        )
    };
}

macro_rules! issue_from_row {
    ($row:ident) => {
        foldback_model::issues::Issue {
            id: $row.id,
            company_id: $row.company_id,
            identifier: $row.identifier,
            issue_number: $row.issue_number,
            title: $row.title,
            description: $row.description,
            description_truncated: false,
            description_revision: $row.description_revision,
            status: $row.status,
            priority: $row.priority,
            visibility: $row.visibility,
            is_conversation: $row.is_conversation,
            project_id: $row.project_id,
            parent_id: $row.parent_id,
            goal_id: $row.goal_id,
            label_ids: $row.label_ids,
            labels: $row.labels.map(|labels| labels.0).unwrap_or_default(),
            due_date: $row.due_date,
            assignee_user_id: $row.assignee_user_id,
            assignee_agent_id: $row.assignee_agent_id,
            responsible_user_id: $row.responsible_user_id,
            created_by_user_id: $row.created_by_user_id,
            created_by_agent_id: $row.created_by_agent_id,
            checkout_run_id: $row.checkout_run_id,
            execution_run_id: $row.checkout_run_id,
            origin_run_id: $row.origin_run_id,
            started_at: $row.started_at,
            completed_at: $row.completed_at,
            cancelled_at: $row.cancelled_at,
            created_at: $row.created_at,
            updated_at: $row.updated_at,
        }
    };
}

/// What an `Issue` needs from `i`, but for its description and its `labels`, in a query that is built at run time.
macro_rules! issue_columns {
    () => {
        "i.id, i.company_id, i.identifier, i.issue_number, i.title, i.status, i.priority, i.visibility, i.project_id,
         i.parent_id, i.assignee_user_id, i.assignee_agent_id, i.responsible_user_id, i.created_by_user_id,
         i.created_by_agent_id, i.started_at, i.completed_at, i.cancelled_at, i.created_at, i.updated_at,
         i.checkout_run_id, i.checkout_run_id AS execution_run_id, i.origin_run_id, i.description_revision,
         i.is_conversation, i.goal_id, i.label_ids, i.due_date"
    };
}

/// A column's name, with its type, must fit in 63 bytes.
pub(crate) type ProjectGoals = sqlx::types::Json<Vec<foldback_model::projects::ProjectGoal>>;

/// Returns a `Project` for each row `p`.
macro_rules! query_projects {
    ($($query:tt)*) => {
        query_project_columns!($($query)*).map(|row| project_from_row!(row))
    };
}

/// For a query that selects more than the project. Pass its rows to `project_from_row!`.
macro_rules! query_project_columns {
    ($before:literal, $after:literal, $($parameters:tt)*) => {
        sqlx::query!(
            $before + r#"
                p.id AS "id!: foldback_model::ProjectId",
                p.company_id AS "company_id!: foldback_model::CompanyId",
                p.name AS "name!",
                p.url_key AS "url_key!",
                p.description AS "description?",
                p.status AS "status!",
                p.lead_agent_id AS "lead_agent_id?: foldback_model::AgentId",
                p.target_date AS "target_date?",
                p.color AS "color?",
                p.goal_ids AS "goal_ids!: Vec<foldback_model::GoalId>",
                CASE WHEN p.goal_ids = '{}' THEN '[]' ELSE (
                    SELECT jsonb_agg(jsonb_build_object('id', goal.id, 'title', goal.title)
                        ORDER BY array_position(p.goal_ids, goal.id))
                    FROM goals goal WHERE goal.id = ANY (p.goal_ids)
                ) END AS "goals!: crate::kernel::ProjectGoals",
                p.visibility AS "visibility!",
                p.privacy_owner_user_id AS "privacy_owner_user_id?",
                p.personal_owner_user_id AS "personal_owner_user_id?",
                p.archived_at AS "archived_at?",
                p.created_at AS "created_at!",
                p.updated_at AS "updated_at!"
            "# + $after,
            $($parameters)*
        )
    };
}

macro_rules! project_from_row {
    ($row:ident) => {
        foldback_model::projects::Project {
            id: $row.id,
            company_id: $row.company_id,
            name: $row.name,
            url_key: $row.url_key,
            description: $row.description,
            status: $row.status,
            lead_agent_id: $row.lead_agent_id,
            target_date: $row.target_date,
            color: $row.color,
            visibility: $row.visibility,
            privacy_owner_user_id: $row.privacy_owner_user_id,
            personal_owner_user_id: $row.personal_owner_user_id,
            goal_id: $row.goal_ids.first().copied(),
            goal_ids: $row.goal_ids,
            goals: $row.goals.0,
            archived_at: $row.archived_at,
            created_at: $row.created_at,
            updated_at: $row.updated_at,
        }
    };
}

/// Returns an `Approval` for each row `a`.
macro_rules! query_approvals {
    ($($query:tt)*) => {
        query_approval_columns!($($query)*).map(|row| approval_from_row!(row))
    };
}

/// For a query that selects more than the approval. Pass its rows to `approval_from_row!`.
macro_rules! query_approval_columns {
    ($before:literal, $after:literal, $($parameters:tt)*) => {
        sqlx::query!(
            $before + r#"
                a.id AS "id!: foldback_model::ApprovalId",
                a.company_id AS "company_id!: foldback_model::CompanyId",
                a.type AS "type!",
                a.status AS "status!",
                visibility_of(a.id) AS "visibility!",
                a.payload AS "payload!",
                a.requested_by_agent_id AS "requested_by_agent_id?: foldback_model::AgentId",
                a.requested_by_user_id AS "requested_by_user_id?",
                a.responsible_user_id AS "responsible_user_id?",
                a.decision_note AS "decision_note?",
                a.decided_by_user_id AS "decided_by_user_id?",
                a.decided_at AS "decided_at?",
                a.created_at AS "created_at!",
                a.updated_at AS "updated_at!"
            "# + $after,
            $($parameters)*
        )
    };
}

macro_rules! approval_from_row {
    ($row:ident) => {
        foldback_model::approvals::Approval {
            id: $row.id,
            company_id: $row.company_id,
            r#type: $row.r#type,
            status: $row.status,
            visibility: $row.visibility,
            payload: $row.payload,
            requested_by_agent_id: $row.requested_by_agent_id,
            requested_by_user_id: $row.requested_by_user_id,
            responsible_user_id: $row.responsible_user_id,
            decision_note: $row.decision_note,
            decided_by_user_id: $row.decided_by_user_id,
            decided_at: $row.decided_at,
            created_at: $row.created_at,
            updated_at: $row.updated_at,
        }
    };
}

/// What an `IssueEdge` needs from `i`.
macro_rules! edge_columns {
    () => {
        "i.id, i.identifier, i.title, i.status, i.priority, i.visibility, i.assignee_user_id, i.assignee_agent_id"
    };
}
