//! What the holder of an inspection permit may ask for.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{Bounded, CompanyId, Offset};

choice! {
    InspectionOperation {
        List = "list" "List",
        Get = "get" "Get",
        RunLog = "runs.log" "Run log",
        AssetContent = "assets.content" "File content",
    }
}

choice! {
    InspectedResource {
        Tasks = "tasks" "Tasks",
        Comments = "comments" "Comments",
        Documents = "documents" "Documents",
        Projects = "projects" "Projects",
        Runs = "runs" "Runs",
        RunEvents = "runEvents" "Run events",
        Approvals = "approvals" "Approvals",
        Activity = "activity" "Activity",
        Assets = "assets" "Files",
    }
}

#[apply(Input!)]
pub struct InspectionQuery {
    pub operation: InspectionOperation,
    /// For `list` and `get`.
    pub resource: Option<InspectedResource>,
    pub company_id: CompanyId,
    pub resource_id: Option<Uuid>,
    /// Narrows a list to one task's, or for `runEvents` to one run's.
    pub parent_id: Option<Uuid>,
    /// Defaults to 25.
    pub limit: Option<Bounded<1, 100>>,
    /// In rows, or for `runs.log` in bytes.
    pub offset: Option<Offset>,
}
