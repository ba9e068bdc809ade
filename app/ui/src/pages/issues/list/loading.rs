//! Loads a list, as far down as its reader has already scrolled.

use std::sync::Arc;

use foldback_api::{get_task_list, list_task_group};
use foldback_model::overview::Shell;
use foldback_model::task_list::{
    GetTaskList, GroupKey, ListTaskGroup, TaskGroup, TaskList, TaskPosition,
};
use foldback_model::{ApiResult, CompanyId, Limit, Subject};

use super::address::{ME, Request};
use super::place::Memory;
use crate::data::{Records, Shows};

/// A little more than fills a screen.
const FIRST_ROWS: i32 = 30;

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Snapshot {
    pub request: Request,
    /// A group that goes on further than its first page occurs several times, in order.
    pub list: TaskList,
    /// The [`Memory::tick`] at which the load began.
    pub began: u64,
}

/// The rows are left out, because the query would load all of them again whenever one changes. The list's own hold
/// watches them, and it asks about just those that changed.
impl Shows for Snapshot {
    fn shows(&self, records: &mut Records) {
        records
            .watched
            .extend(self.list.view.as_ref().map(|view| view.id.uuid()));
        for row in self.list.groups.iter().flat_map(|group| &group.rows) {
            records.people.extend(row.issue.assignee());
        }
        let filter = &self.request.filter;
        let users = filter.assignee_user_id.iter().filter(|id| &***id != ME);
        records
            .people
            .extend(users.map(|id| Subject::User(id.to_string())));
        records
            .people
            .extend(filter.assignee_agent_id.iter().copied().map(Subject::Agent));
    }
}

pub async fn load(
    shell: Arc<Shell>,
    request: ApiResult<Request>,
    memory: Memory,
) -> ApiResult<Snapshot> {
    let request = request?;
    let began = memory.tick();
    let company_id = shell.company.id;
    let input = GetTaskList {
        company_id,
        filter: request.filter.clone(),
        order: Some(request.order),
        limit: Some(Limit::clamped(FIRST_ROWS)),
    };
    let mut list = get_task_list(input).await?;

    for (key, mut wanted) in memory.further_rows(&request) {
        while wanted > 0
            && let Some(after) = continuation(&list.groups, key)
        {
            let limit = Limit::clamped(wanted);
            list.groups
                .extend(load_page(company_id, &request, key, after, limit).await?);
            wanted -= limit.get();
        }
    }
    Ok(Snapshot {
        request,
        list,
        began,
    })
}

/// Where the group's next page begins. None if it has no more.
fn continuation(groups: &[TaskGroup], key: GroupKey) -> Option<Option<TaskPosition>> {
    match groups.iter().rfind(|group| group.key == key) {
        Some(group) if group.has_more => Some(group.rows.last().map(|row| (&row.issue).into())),
        // Subtasks that the reader had opened.
        None if matches!(key, GroupKey::Under(_)) => Some(None),
        _ => None,
    }
}

pub async fn load_page(
    company_id: CompanyId,
    request: &Request,
    group: GroupKey,
    after: Option<TaskPosition>,
    limit: Limit,
) -> ApiResult<Vec<TaskGroup>> {
    let input = ListTaskGroup {
        company_id,
        filter: request.filter.clone(),
        order: Some(request.order),
        group,
        after,
        limit: Some(limit),
    };
    list_task_group(input).await
}
