//! What the finder lists, and where it gets what the page does not hold.

use foldback_api::search;
use foldback_model::issues::{IssueStatus, Priority, Visibility};
use foldback_model::overview::Workspace;
use foldback_model::search::{ResultType, Search};
use foldback_model::{ApiResult, Choice, Limit};
use icondata_core::Icon;
use icondata_lu::{LuFolder, LuSearch};
use leptos::prelude::*;
use leptos_router::location::Url;

use crate::components::{Avatar, icon, priority_mark, status_mark};
use crate::directory::{Directory, parse_subject};

const FOUND: i32 = 8;

#[derive(Clone)]
pub struct Item {
    pub value: String,
    pub label: String,
    pub hint: String,
    pub mark: Mark,
    pub visibility: Option<Visibility>,
}

#[derive(Clone, Copy)]
pub enum Mark {
    None,
    Status(IssueStatus),
    Priority(Priority),
    Person,
    Agent,
    Icon(Icon),
}

impl Item {
    pub fn new(value: impl Into<String>, label: impl Into<String>, mark: Mark) -> Self {
        Self {
            value: value.into(),
            label: label.into(),
            hint: String::new(),
            mark,
            visibility: None,
        }
    }

    /// From a picker's option, whose value says what kind of thing it is.
    pub fn of_option((value, label): (String, String)) -> Self {
        let subject = parse_subject(&value).map(|subject| {
            if subject.agent_id().is_some() {
                Mark::Agent
            } else {
                Mark::Person
            }
        });
        let mark = subject
            .or(value.parse().ok().map(Mark::Status))
            .or(value.parse().ok().map(Mark::Priority));
        Self::new(value, label, mark.unwrap_or(Mark::None))
    }
}

impl Mark {
    pub(super) fn view(self, name: &str) -> Option<AnyView> {
        let mark = match self {
            Self::None => return None,
            Self::Status(status) => status_mark(status),
            Self::Priority(priority) => priority_mark(priority),
            Self::Person | Self::Agent => {
                view! { <Avatar name=name.to_owned() agent=matches!(self, Self::Agent) /> }
                    .into_any()
            }
            Self::Icon(glyph) => icon(glyph),
        };
        Some(
            view! {
                <span aria-hidden="true" class="grid w-6 shrink-0 place-items-center">
                    {mark}
                </span>
            }
            .into_any(),
        )
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Remote {
    /// Their values are identifiers.
    Tasks,
    /// Tasks, projects and agents. Their values are paths.
    Everything,
}

impl Remote {
    pub(super) async fn find(self, workspace: &Workspace, query: &str) -> ApiResult<Vec<Item>> {
        let company_id = workspace.company.id;
        let limit = Some(Limit::clamped(FOUND));
        let query = query.trim();
        let q = query.parse::<u32>().map_or(query.into(), |number| {
            format!("{}-{number}", workspace.company.issue_prefix)
        });
        let task = |value: String, identifier: String, title, status, visibility| Item {
            hint: identifier,
            visibility: Some(visibility),
            ..Item::new(value, title, Mark::Status(status))
        };
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let found = search(Search {
            q: q.parse().ok(),
            limit,
            ..Search::of(company_id)
        })
        .await?
        .results
        .into_iter();
        if self == Self::Tasks {
            let tasks = found.filter_map(|result| result.issue);
            return Ok(tasks
                .map(|it| {
                    task(
                        it.identifier.clone(),
                        it.identifier,
                        it.title,
                        it.status,
                        it.visibility,
                    )
                })
                .collect());
        }
        let found = found.map(|result| match result.issue {
            Some(it) => task(
                result.href,
                it.identifier,
                it.title,
                it.status,
                it.visibility,
            ),
            None => {
                let mark = if result.r#type == ResultType::Agent {
                    Mark::Agent
                } else {
                    Mark::Icon(LuFolder)
                };
                Item {
                    hint: result.r#type.label().into(),
                    ..Item::new(result.href, result.title, mark)
                }
            }
        });
        let all = format!("{}?q={}", workspace.path("search"), Url::escape(query));
        Ok(found
            .chain([Item::new(
                all,
                format!("Search everything for “{query}”"),
                Mark::Icon(LuSearch),
            )])
            .collect())
    }
}
