//! Loads a task's page in one request, and from then on only its sections. The thread keeps itself current.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldback_api::{get_task_page, get_task_sections};
use foldback_model::issue_views::{GetTaskPage, TaskSections, Thread};
use foldback_model::issues::{Issue, IssuePath};
use foldback_model::routines::RoutineLink;
use foldback_model::standing::Standing;
use foldback_model::{Action, ApiResult, CommentId, IssueId, IssueRef, Subject};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::drafts::Draft;
use super::following::set_following;
use crate::address::use_parameter;
use crate::data::{Change, Entity, Query, Records, Shows, on_change, part, use_query};
use crate::store::use_store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PageData {
    pub sections: TaskSections,
    /// None if the page had its thread already.
    pub thread: Option<Thread>,
}

shows!(PageData: sections, thread);
shows!(TaskSections: detail, subtasks, attachments, interactions, approvals, runs, standing, routine);

impl Shows for Standing {
    fn shows(&self, records: &mut Records) {
        for link in &self.links {
            records.watch(link.id);
        }
    }
}

impl Shows for RoutineLink {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id.uuid());
    }
}

#[derive(Clone, Copy)]
pub struct PageQuery {
    pub query: Query<PageData>,
    /// Not a signal, because the server loads on any thread.
    has_thread: StoredValue<Arc<AtomicBool>>,
    /// The tasks that changed before the thread was there to listen.
    missed: StoredValue<HashSet<IssueId>>,
}

/// The comment that the address names.
pub fn use_linked_comment() -> Memo<Option<CommentId>> {
    let text = use_parameter("comment");
    Memo::new(move |_| text.read().parse().ok())
}

pub fn use_task_page(reference: ApiResult<IssueRef>) -> PageQuery {
    let comment = use_linked_comment().get_untracked();
    let has_thread = Arc::new(AtomicBool::new(false));
    let missed = StoredValue::new(HashSet::new());
    let flag = has_thread.clone();
    on_change(move |change| {
        if !flag.load(Ordering::Relaxed) {
            missed.try_update_value(|missed| missed.extend(change.task_id()));
        }
    });
    let flag = has_thread.clone();
    let query = use_query(
        || (),
        move |_, ()| load(reference.clone(), comment, flag.load(Ordering::Relaxed)),
    );
    let store = use_store();
    let is_stale = move |change: &Change, data: &PageData| {
        affects(change, &data.sections) || may_start_following(change, &data.sections, store.me())
    };
    PageQuery {
        query: query.refresh_on(is_stale),
        has_thread: StoredValue::new(has_thread),
        missed,
    }
}

async fn load(
    id: ApiResult<IssueRef>,
    comment: Option<CommentId>,
    has_thread: bool,
) -> ApiResult<PageData> {
    let id = id?;
    if has_thread {
        let sections = get_task_sections(IssuePath { id }).await?;
        return Ok(PageData {
            sections,
            thread: None,
        });
    }
    let page = get_task_page(GetTaskPage { id, comment }).await?;
    Ok(PageData {
        sections: page.sections,
        thread: Some(page.thread),
    })
}

/// Changes to the records that the sections show need no rule.
fn affects(change: &Change, sections: &TaskSections) -> bool {
    let id = sections.detail.issue.id;
    let is_own = change.task_id() == Some(id);
    let agent_id = sections.detail.issue.assignee_agent_id;
    // A pause, a budget, or a person's leaving changes where an agent's task stands.
    let may_move_standing = match change.entity() {
        Some(Entity::Agent(changed)) => agent_id == Some(changed),
        Some(Entity::Company | Entity::Member) => agent_id.is_some(),
        _ => false,
    };
    match (change, change.action()) {
        _ if may_move_standing => true,
        (Change::Costs, _) => sections.runs.iter().any(|run| run.status.is_live()),
        // A run's end settles what a subtask has cost.
        (
            Change::Run {
                issue_id, status, ..
            },
            _,
        ) if !is_own => {
            !status.is_live()
                && sections
                    .subtasks
                    .iter()
                    .any(|task| Some(task.id) == *issue_id)
        }
        (_, Some(Action::CommentAdded | Action::CommentEdited | Action::CommentDeleted)) => false,
        (Change::Logged(activity), Some(Action::IssueCreated)) => {
            activity.details["parentId"] == id.to_string()
        }
        // That task may now wait for this one.
        (_, Some(Action::BlockersUpdated)) => true,
        (_, Some(Action::BranchUpdated)) => !sections.has_branch,
        _ => is_own,
    }
}

/// You follow what you comment on.
fn may_start_following(change: &Change, sections: &TaskSections, me: Subject) -> bool {
    let is_yours = change
        .activity()
        .is_some_and(|activity| activity.actor_id == me.id());
    is_yours
        && !sections.following.following
        && change.action() == Some(Action::CommentAdded)
        && change.task_id() == Some(sections.detail.issue.id)
}

/// What the parts of the page share.
#[derive(Clone, Copy)]
pub struct OpenTask {
    pub id: IssueId,
    /// With your unsaved edits, and without its description.
    pub issue: Signal<Issue>,
    pub sections: Signal<TaskSections>,
    pub can_manage: Signal<bool>,
    pub changed_while_loading: bool,
    query: Query<PageData>,
}

impl OpenTask {
    pub fn new(page: PageQuery, sections: Signal<TaskSections>) -> Self {
        let has_thread = page.has_thread.get_value();
        has_thread.store(true, Ordering::Relaxed);
        on_cleanup(move || has_thread.store(false, Ordering::Relaxed));

        let issue = sections.with_untracked(|sections| sections.detail.issue.clone());
        Self {
            id: issue.id,
            changed_while_loading: page.missed.write_value().remove(&issue.id),
            issue: use_store().follow(issue),
            sections,
            can_manage: part(sections, |sections| sections.detail.can_manage),
            query: page.query,
        }
    }

    /// As the server last gave it, with its description.
    pub fn saved(self) -> Issue {
        self.sections
            .with_untracked(|sections| sections.detail.issue.clone())
    }

    pub fn identifier(self) -> String {
        self.issue.read_untracked().identifier.clone()
    }

    pub fn draft_key(self, draft: Draft) -> String {
        draft.key(&self.identifier())
    }

    pub async fn follow(self, following: bool) -> ApiResult<()> {
        let patch = move |data: &mut PageData| data.sections.following.following = following;
        let saving = set_following(self.id, following);
        self.query.optimistic(patch, saving).await
    }

    pub async fn refresh(self) {
        self.query.refresh().await;
    }

    pub fn refresh_now(self) {
        spawn_local(self.refresh());
    }

    pub fn refresh_soon(self) {
        self.query.refresh_soon();
    }
}
