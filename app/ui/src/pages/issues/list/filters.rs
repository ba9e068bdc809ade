//! The filters that have a chip: their names, their pickers, and how their values read.

use chrono::{Days, Utc};
use foldback_model::issues::{Due, IssueStatus, Priority, Visibility};
use foldback_model::status_cards::CardQuery;
use foldback_model::{Choice, IssueRef, Subject};
use icondata_lu::{
    LuBox, LuBuilding2, LuCalendar, LuChartNoAxesColumnIncreasing, LuCircleDashed, LuCircleUser,
    LuCornerDownRight, LuHistory, LuLayers, LuListTodo, LuLock, LuTag, LuTarget,
};

use super::address::{ALL_STATUSES, ME, NOBODY, parse_subject, unfinished};
use crate::components::sharing::subject_parameter;
use crate::components::task_edits::{priority_items, status_items};
use crate::overlays::{Item, Mark, Picker};
use crate::store::AppStore;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filter {
    Status,
    Priority,
    Assignee,
    Label,
    Due,
    Project,
    Goal,
    Visibility,
    Parent,
    Since,
}

impl Filter {
    pub const ALL: [Self; 10] = [
        Self::Status,
        Self::Priority,
        Self::Assignee,
        Self::Label,
        Self::Due,
        Self::Project,
        Self::Goal,
        Self::Visibility,
        Self::Parent,
        Self::Since,
    ];

    pub fn parameter(self) -> &'static str {
        match self {
            Self::Status => "status",
            Self::Priority => "priority",
            Self::Assignee => "assignee",
            Self::Label => "label",
            Self::Due => "due",
            Self::Project => "project",
            Self::Goal => "goal",
            Self::Visibility => "visibility",
            Self::Parent => "parent",
            Self::Since => "since",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Status => "Status",
            Self::Priority => "Priority",
            Self::Assignee => "Assignee",
            Self::Label => "Label",
            Self::Due => "Due date",
            Self::Project => "Project",
            Self::Goal => "Goal",
            Self::Visibility => "Visibility",
            Self::Parent => "Parent",
            Self::Since => "Updated since",
        }
    }

    pub fn glyph(self) -> icondata_core::Icon {
        match self {
            Self::Status => LuCircleDashed,
            Self::Priority => LuChartNoAxesColumnIncreasing,
            Self::Assignee => LuCircleUser,
            Self::Label => LuTag,
            Self::Due => LuCalendar,
            Self::Project => LuBox,
            Self::Goal => LuTarget,
            Self::Visibility => LuLock,
            Self::Parent => LuCornerDownRight,
            Self::Since => LuHistory,
        }
    }

    pub fn takes_several(self) -> bool {
        !matches!(self, Self::Parent | Self::Since)
    }

    /// Its values are as the URL has them.
    pub fn picker(self, store: AppStore, is_in_view: bool) -> Picker<String> {
        let label = self.label();
        let plain = |value: &str, label: &str, glyph| {
            Item::new(value.to_owned(), label).mark(Mark::Icon(glyph))
        };
        match self {
            Self::Status if is_in_view => {
                Picker::new(label, status_items(|status| status.to_string()))
            }
            Self::Status => Picker::new(label, status_items(|status| status.to_string()))
                .first(plain(ALL_STATUSES, "Any status", LuLayers))
                .first(plain("", "Unfinished", LuListTodo)),
            Self::Priority => Picker::new(label, priority_items(|priority| priority.to_string())),
            Self::Assignee => {
                let me = store.me();
                let value = move |subject: Subject| {
                    Some(if subject == me {
                        ME.into()
                    } else {
                        subject_parameter(&subject)
                    })
                };
                Picker::people(label, store, None)
                    .filter_map(value)
                    .first(plain(NOBODY, "Nobody", LuCircleUser))
            }
            Self::Project => {
                let shell = leptos::prelude::untrack(|| store.shell());
                let projects = shell.projects.iter().map(|project| {
                    let item = plain(&project.id.to_string(), &project.name, LuBox);
                    let hint = if project.archived { "Archived" } else { "" };
                    item.hint(hint).private(project.visibility.is_private())
                });
                Picker::new(label, projects.collect())
            }
            Self::Label => {
                let shell = leptos::prelude::untrack(|| store.shell());
                let labels = shell.labels.iter().map(|label| {
                    let mark = Mark::Color(label.color.clone());
                    Item::new(label.id.to_string(), &label.name).mark(mark)
                });
                Picker::new(label, labels.collect())
            }
            Self::Due => {
                let item = |due: &Due| plain(due.as_str(), due.label(), LuCalendar);
                Picker::new(label, Due::ALL.iter().map(item).collect())
            }
            Self::Goal => Picker::goals(label, store).filter_map(|id| Some(id.to_string())),
            Self::Visibility => {
                let open = plain(
                    Visibility::Open.as_str(),
                    "Open to the company",
                    LuBuilding2,
                );
                Picker::new(
                    label,
                    vec![open, plain(Visibility::Private.as_str(), "Private", LuLock)],
                )
            }
            Self::Parent => Picker::tasks(label, store).filter_map(|task| Some(task.identifier)),
            Self::Since => {
                let periods = [
                    ("Today", 0),
                    ("Yesterday", 1),
                    ("A week ago", 7),
                    ("A month ago", 30),
                ];
                let day = |days| (Utc::now().date_naive() - Days::new(days)).to_string();
                let items =
                    periods.map(|(name, days)| plain(&day(days), name, LuCalendar).hint(day(days)));
                Picker::new(label, items.into())
            }
        }
    }

    /// "High, Critical".
    pub fn describe(self, store: AppStore, values: &[String]) -> String {
        let unfinished = unfinished();
        let is_listed = |status: &IssueStatus| values.iter().any(|value| value == status.as_str());
        let is_all_unfinished =
            values.len() == unfinished.len() && unfinished.iter().all(is_listed);
        if self == Self::Status && (values.is_empty() || is_all_unfinished) {
            return "Unfinished".into();
        }
        let name = |value: &String| self.name_of(store, value).unwrap_or_else(|| value.clone());
        Vec::from_iter(values.iter().map(name)).join(", ")
    }

    /// None for a value that reads well as it is.
    fn name_of(self, store: AppStore, value: &str) -> Option<String> {
        let name = match (self, value) {
            (Self::Status, ALL_STATUSES) => "Any status".into(),
            (Self::Status, _) => value.parse::<IssueStatus>().ok()?.label().into(),
            (Self::Priority, _) => value.parse::<Priority>().ok()?.label().into(),
            (Self::Visibility, _) => value.parse::<Visibility>().ok()?.label().into(),
            (Self::Assignee, ME) => "You".into(),
            (Self::Assignee, NOBODY) => "Nobody".into(),
            (Self::Assignee, _) => store.name(&parse_subject(value)?),
            (Self::Project, _) => match store.project(value.parse().ok()?) {
                Some(project) => project.name,
                None => "An unknown project".into(),
            },
            (Self::Label, _) => match store.label(value.parse().ok()?) {
                Some(label) => label.name,
                None => "A deleted label".into(),
            },
            (Self::Goal, _) => match store.goal(value.parse().ok()?) {
                Some(goal) => goal.title,
                None => "A deleted goal".into(),
            },
            (Self::Due, _) => value.parse::<Due>().ok()?.label().into(),
            (Self::Parent, _) => value
                .parse::<IssueRef>()
                .ok()?
                .identifier()
                .unwrap_or("One task")
                .into(),
            (Self::Since, _) => value.strip_suffix("T00:00:00Z")?.into(),
        };
        Some(name)
    }

    /// What a saved view's query has for it.
    pub fn values_in(self, query: &CardQuery) -> Vec<String> {
        fn texts<T: ToString>(values: &[T]) -> Vec<String> {
            values.iter().map(T::to_string).collect()
        }
        match self {
            Self::Status => texts(&query.status),
            Self::Priority => texts(&query.priority),
            Self::Project => texts(&query.project_id),
            Self::Visibility => texts(&query.visibility),
            Self::Label => texts(&query.label_id),
            Self::Due => texts(&query.due),
            Self::Goal => texts(&query.goal_id),
            Self::Parent => [texts(&query.parent_id), texts(&query.descendant_of)].concat(),
            Self::Since => texts(query.updated_since.as_slice()),
            Self::Assignee => {
                let user = |id: String| {
                    if id == ME {
                        id
                    } else {
                        subject_parameter(&Subject::User(id))
                    }
                };
                let mut values =
                    Vec::from_iter(texts(&query.assignee_user_id).into_iter().map(user));
                values.extend(
                    query
                        .assignee_agent_id
                        .iter()
                        .map(|id| subject_parameter(&Subject::Agent(*id))),
                );
                values.extend(query.unassigned.then(|| NOBODY.to_owned()));
                values
            }
        }
    }
}
