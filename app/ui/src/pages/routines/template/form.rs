//! What has been typed and chosen for a routine. It names other work by id only, so it holds nobody else's text.

use foldback_model::issues::{Priority, Visibility};
use foldback_model::routines::{
    CatchUpPolicy, ConcurrencyPolicy, CreateRoutine, Instructions, Routine, UpdateRoutine,
};
use foldback_model::{AgentId, ApiResult, CompanyId, GoalId, IssueId, IssueRef, ProjectId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::Field;
use crate::store::use_store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub title: String,
    pub description: String,
    pub agent_id: Option<AgentId>,
    pub project_id: Option<ProjectId>,
    pub parent_id: Option<IssueId>,
    pub goal_id: Option<GoalId>,
    pub priority: Priority,
    pub visibility: Visibility,
    pub concurrency: ConcurrencyPolicy,
    pub catch_up: CatchUpPolicy,
}

impl Template {
    pub fn blank() -> Self {
        Self {
            title: String::new(),
            description: String::new(),
            agent_id: None,
            project_id: None,
            parent_id: None,
            goal_id: None,
            priority: Priority::Medium,
            visibility: Visibility::Open,
            concurrency: ConcurrencyPolicy::CoalesceIfActive,
            catch_up: CatchUpPolicy::SkipMissed,
        }
    }

    pub fn of(routine: &Routine) -> Self {
        Self {
            title: routine.title.clone(),
            description: routine.description.clone().unwrap_or_default(),
            agent_id: routine.assignee_agent_id,
            project_id: routine.project_id,
            parent_id: routine.parent_issue_id,
            goal_id: routine.goal_id,
            priority: routine.priority,
            visibility: routine.visibility,
            concurrency: routine.concurrency_policy,
            catch_up: routine.catch_up_policy,
        }
    }
}

#[derive(Clone, Copy)]
pub struct TemplateForm {
    pub(super) title: Field,
    pub(super) description: Field,
    pub(super) agent_id: RwSignal<Option<AgentId>>,
    pub(super) project_id: RwSignal<Option<ProjectId>>,
    pub(super) parent_id: RwSignal<Option<IssueId>>,
    pub(super) goal_id: RwSignal<Option<GoalId>>,
    pub(super) priority: RwSignal<Priority>,
    /// A private parent or project sets this, and only the author unsets it.
    pub visibility: RwSignal<Visibility>,
    pub(super) concurrency: RwSignal<ConcurrencyPolicy>,
    pub(super) catch_up: RwSignal<CatchUpPolicy>,
}

impl TemplateForm {
    pub fn of(template: Template) -> Self {
        Self {
            title: Field::holding("Title", template.title),
            description: Field::holding("Description", template.description),
            agent_id: RwSignal::new(template.agent_id),
            project_id: RwSignal::new(template.project_id),
            parent_id: RwSignal::new(template.parent_id),
            goal_id: RwSignal::new(template.goal_id),
            priority: RwSignal::new(template.priority),
            visibility: RwSignal::new(template.visibility),
            concurrency: RwSignal::new(template.concurrency),
            catch_up: RwSignal::new(template.catch_up),
        }
    }

    fn get(self) -> Template {
        Template {
            title: self.title.text.get(),
            description: self.description.text.get(),
            agent_id: self.agent_id.get(),
            project_id: self.project_id.get(),
            parent_id: self.parent_id.get(),
            goal_id: self.goal_id.get(),
            priority: self.priority.get(),
            visibility: self.visibility.get(),
            concurrency: self.concurrency.get(),
            catch_up: self.catch_up.get(),
        }
    }

    /// Takes up `now` in each field that still holds what it did `before`.
    pub fn follow(self, before: Template, now: Template) {
        follow(self.title.text, before.title, now.title);
        follow(self.description.text, before.description, now.description);
        follow(self.agent_id, before.agent_id, now.agent_id);
        follow(self.project_id, before.project_id, now.project_id);
        follow(self.parent_id, before.parent_id, now.parent_id);
        follow(self.goal_id, before.goal_id, now.goal_id);
        follow(self.priority, before.priority, now.priority);
        follow(self.visibility, before.visibility, now.visibility);
        follow(self.concurrency, before.concurrency, now.concurrency);
        follow(self.catch_up, before.catch_up, now.catch_up);
    }

    /// Takes up the stored draft, and from then on stores each change. Its text comes back as private as it was.
    pub fn keep_in_storage(self, key: String) {
        let store = use_store();
        Effect::new(move |ran_before: Option<()>| {
            if ran_before.is_none()
                && let Some(stored) = store.draft::<Template>(&key)
            {
                self.follow(Template::blank(), stored);
            }
            let present = self.get();
            if present.title.is_empty() && present.description.is_empty() {
                store.discard_draft(&key);
            } else {
                store.save_draft(&key, &present);
            }
        });
    }

    pub fn creation(self, company_id: CompanyId) -> ApiResult<CreateRoutine> {
        let chosen = self.get();
        Ok(CreateRoutine {
            description: self.description.optional()?,
            assignee_agent_id: chosen.agent_id,
            project_id: chosen.project_id,
            parent_issue_id: chosen.parent_id.map(IssueRef::from),
            goal_id: chosen.goal_id,
            priority: Some(chosen.priority),
            visibility: Some(chosen.visibility),
            concurrency_policy: Some(chosen.concurrency),
            catch_up_policy: Some(chosen.catch_up),
            ..CreateRoutine::titled(company_id, self.title.parse()?)
        })
    }

    /// Names only what differs, because some fields are for a manager alone to send.
    pub fn update(self, routine: &Routine) -> ApiResult<UpdateRoutine> {
        let stored = Template::of(routine);
        let chosen = self.get();
        let mut update = UpdateRoutine {
            priority: changed(stored.priority, chosen.priority),
            visibility: changed(stored.visibility, chosen.visibility),
            concurrency_policy: changed(stored.concurrency, chosen.concurrency),
            catch_up_policy: changed(stored.catch_up, chosen.catch_up),
            expected_revision: Some(routine.revision),
            ..UpdateRoutine::of(routine.id)
        };
        if chosen.title != stored.title {
            update.title = Some(self.title.parse()?);
        }
        if chosen.description != stored.description {
            update.description = self.description.optional::<Instructions>()?.into();
        }
        if chosen.agent_id != stored.agent_id {
            update.assignee_agent_id = chosen.agent_id.into();
        }
        if chosen.project_id != stored.project_id {
            update.project_id = chosen.project_id.into();
        }
        if chosen.parent_id != stored.parent_id {
            update.parent_issue_id = chosen.parent_id.map(IssueRef::from).into();
        }
        if chosen.goal_id != stored.goal_id {
            update.goal_id = chosen.goal_id.into();
        }
        Ok(update)
    }
}

fn changed<T: PartialEq>(stored: T, chosen: T) -> Option<T> {
    (stored != chosen).then_some(chosen)
}

fn follow<T: PartialEq + Send + Sync + 'static>(field: RwSignal<T>, before: T, now: T) {
    if field.try_with_untracked(|value| *value == before) == Some(true) {
        field.set(now);
    }
}
