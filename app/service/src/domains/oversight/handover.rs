//! Makes someone responsible for tasks whose owner has left or is being removed.

use foldback_model::{ApiResult, IssueId};

use crate::domains::issues::store;
use crate::domains::projects;
use crate::kernel::unfiltered::{self, Start};
use crate::kernel::{Change, reasons};

pub(super) async fn hand_over_tasks(
    change: &mut Change,
    ids: &[IssueId],
    heir_id: &str,
) -> ApiResult<()> {
    let personal = unfiltered::ownership::in_owners_personal_project(change, ids).await?;
    store::people::set_responsible(change, ids, heir_id).await?;

    // As with any handover, a task does not stay in its former owner's personal project.
    if !personal.is_empty() {
        let project_id = projects::personal_project(change, heir_id).await?;
        store::people::move_to_project(change, &personal, project_id).await?;
        let start = Start {
            issues: personal,
            ..Start::default()
        };
        unfiltered::cascade(change, start).await?;
    }
    reasons::sync_roles(change, ids).await
}
