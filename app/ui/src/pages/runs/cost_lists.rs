//! This month's spending by model, by project and by task.

use std::time::Duration;

use foldback_api::{list_costs_by_issue, list_costs_by_model, list_costs_by_project};
use foldback_model::costs::{ListCosts, ModelCost, ProjectCost, TaskCost};
use foldback_model::runs::Usage;
use foldback_model::{ApiResult, CompanyId, Limit, Money};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::costs::{figures, moves_spending};
use crate::components::charts::Gauge;
use crate::components::runs::tokens;
use crate::components::{Button, Rows, Section};
use crate::data::{Change, Loaded, Records, Shows, on_change, part, use_query, use_refresher};
use crate::dom;

const FIRST_ROWS: usize = 10;
const MOST_ROWS: usize = 100;
/// Every model call moves the figures, and a large company's take a while to add up.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
enum Grouping {
    Model,
    Project,
    Task,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Line {
    /// The project's or the task's.
    id: Option<Uuid>,
    href: Option<String>,
    name: String,
    /// A model's provider, or a task's identifier.
    detail: String,
    usage: Usage,
}

impl Line {
    fn key(&self) -> String {
        let id = self.id.unwrap_or_default();
        format!("{id}\n{}\n{}", self.name, self.detail)
    }
}

impl Shows for Line {
    fn shows(&self, records: &mut Records) {
        records.watched.extend(self.id);
    }
}

impl From<ModelCost> for Line {
    fn from(cost: ModelCost) -> Self {
        Self {
            id: None,
            href: None,
            name: cost.model,
            detail: cost.provider,
            usage: cost.usage,
        }
    }
}

impl From<ProjectCost> for Line {
    fn from(cost: ProjectCost) -> Self {
        Self {
            id: Some(cost.project_id.uuid()),
            href: Some(format!("/projects/{}", cost.project_id)),
            name: cost.project_name,
            detail: String::new(),
            usage: cost.usage,
        }
    }
}

impl From<TaskCost> for Line {
    fn from(cost: TaskCost) -> Self {
        Self {
            id: Some(cost.issue_id.uuid()),
            href: Some(format!("/issues/{}", cost.identifier)),
            name: cost.title,
            detail: cost.identifier,
            usage: cost.usage,
        }
    }
}

fn lines(costs: Vec<impl Into<Line>>) -> Vec<Line> {
    costs.into_iter().map(Into::into).collect()
}

async fn load(company_id: CompanyId, grouping: Grouping) -> ApiResult<Vec<Line>> {
    let request = ListCosts {
        company_id,
        from: None,
        to: None,
        limit: Some(Limit::clamped(MOST_ROWS as i32)),
        offset: None,
    };
    match grouping {
        Grouping::Model => list_costs_by_model(request).await.map(lines),
        Grouping::Project => list_costs_by_project(request).await.map(lines),
        Grouping::Task => list_costs_by_issue(request).await.map(lines),
    }
}

/// A model's line names no work of its own, so it may rest on any work that is lost.
fn changes_what_counts(change: &Change) -> bool {
    matches!(change, Change::Lost(_)) || change.names_field(&["projectId"])
}

/// `total` is what the whole company has spent, which each bar shows a share of.
#[component]
pub(super) fn CostLists(total: Signal<Money>) -> impl IntoView {
    view! {
        <Section title="By model" hint="From here on, only the work that you can read is counted.">
            <CostList grouping=Grouping::Model total />
        </Section>
        <Section title="By project">
            <CostList grouping=Grouping::Project total />
        </Section>
        <Section title="By task">
            <CostList grouping=Grouping::Task total />
        </Section>
    }
}

#[component]
fn CostList(grouping: Grouping, total: Signal<Money>) -> impl IntoView {
    let query = use_query(|| (), move |shell, ()| load(shell.company.id, grouping))
        .refresh_on(|change, _| changes_what_counts(change));
    let paced = use_refresher(move || async move {
        query.refresh().await;
        dom::sleep(PAUSE).await;
    });
    on_change(move |change| {
        if moves_spending(change) {
            paced.soon();
        }
    });
    let children = move |lines: Signal<Vec<Line>>| view! { <Lines lines total /> };
    view! { <Loaded query inline=true children /> }
}

#[component]
fn Lines(lines: Signal<Vec<Line>>, total: Signal<Money>) -> impl IntoView {
    let room = RwSignal::new(FIRST_ROWS);
    let shown = part(lines, move |lines| {
        Vec::from_iter(lines.iter().take(room.get()).cloned())
    });
    let has_more = move || lines.read().len() > room.get();
    let is_cut = move || shown.read().len() == MOST_ROWS;
    let row = move |line: Signal<Line>| view! { <LineRow line total /> };
    let nothing = || view! { <p class="text-soft">"Nothing this month."</p> };
    view! {
        <Show when=move || !lines.read().is_empty() fallback=nothing>
            <ul class="rows">
                <Rows each=shown key=Line::key children=row />
            </ul>
        </Show>
        <Show when=has_more>
            <Button class="quiet small justify-self-start" on:click=move |_| room.set(MOST_ROWS)>
                "Show more"
            </Button>
        </Show>
        <Show when=is_cut>
            <p class="hint">{format!("These are the {MOST_ROWS} that cost the most.")}</p>
        </Show>
    }
}

#[component]
fn LineRow(line: Signal<Line>, total: Signal<Money>) -> impl IntoView {
    let Line {
        href, name, detail, ..
    } = line.get_untracked();
    let usage = part(line, |line| line.usage.clone());
    let spent = part(usage, |usage| usage.cost_cents);
    view! {
        <li class="row">
            <span class="flex min-w-0 flex-1 items-baseline gap-2">
                <a class="truncate font-medium [&[href]]:hover:underline" href=href>
                    {name}
                </a>
                <span class="hint max-w-32 shrink-0 truncate">{detail}</span>
            </span>
            <span class="w-24 shrink-0 max-sm:hidden">
                <Gauge part=spent whole=total fill="fill-accent" />
            </span>
            <span class="hint w-28 shrink-0 text-right tabular-nums max-sm:hidden">
                {move || tokens(usage.read().tokens())}
            </span>
            <span class="shrink-0 text-right tabular-nums sm:w-36">
                {move || figures(spent.get(), usage.read().has_unmetered, 0)}
            </span>
        </li>
    }
}
