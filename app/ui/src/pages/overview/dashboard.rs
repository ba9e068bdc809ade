//! The company at a glance: totals, status cards and the latest changes.

use foldback_api::{
    get_budget_overview, get_cost_summary, get_dashboard, list_activity, list_status_cards,
};
use foldback_model::companies::GetCompany;
use foldback_model::costs::{BudgetOverview, CostPeriod, CostSummary};
use foldback_model::overview::{Activity, Dashboard, ListActivity, TaskTotals, Workspace};
use foldback_model::status_cards::StatusCard;
use foldback_model::{ApiResult, Limit};
use leptos::prelude::*;

use super::cards;
use crate::components::{
    Bar, Heading, Section, activity_rows, bar_chart, budget_holder, budget_notice, day_label,
    gauge, money, spending_chart,
};
use crate::directory::Directory;
use crate::page::{Address, page};

type Data = (
    Dashboard,
    CostSummary,
    BudgetOverview,
    Vec<StatusCard>,
    Vec<Activity>,
);

#[component]
pub fn DashboardPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let company_id = workspace.company.id;
    let latest = ListActivity {
        limit: Some(Limit::clamped(8)),
        ..ListActivity::of(company_id)
    };
    let data = futures::try_join!(
        get_dashboard(GetCompany { company_id }),
        get_cost_summary(CostPeriod {
            company_id,
            from: None,
            to: None
        }),
        get_budget_overview(GetCompany { company_id }),
        list_status_cards(GetCompany { company_id }),
        list_activity(latest)
    )?;
    Ok((workspace, data))
}

fn view(
    workspace: &Workspace,
    (
        Dashboard {
            agents,
            tasks,
            pending_approvals,
            costs,
            run_activity,
            ..
        },
        spending,
        budgets,
        cards,
        feed,
    ): Data,
    _: Address,
) -> AnyView {
    let tile = |(label, number, section): (&'static str, String, &str)| {
        view! {
            <li>
                <a class="card grid gap-0.5 px-4 py-3 hover:bg-shade" href=workspace.path(section)>
                    <span class="text-soft">{label}</span>
                    <span class="text-xl font-semibold tracking-tight tabular-nums">{number}</span>
                </a>
            </li>
        }
    };
    let tiles = [
        ("Unfinished tasks", tasks.open, "issues"),
        (
            "In progress",
            tasks.in_progress,
            "issues?status=in_progress",
        ),
        ("Blocked", tasks.blocked, "issues?status=blocked"),
        ("Done", tasks.done, "issues?status=done"),
        ("Pending approvals", pending_approvals, "approvals"),
        ("Agents running", agents.running, "agents"),
        ("Agents stopped", agents.paused + agents.error, "agents"),
    ];
    let tiles = tiles.map(|(label, count, section)| tile((label, count.to_string(), section)));
    let spent = tile(("Spent this month", money(costs.month_spend_cents), "costs"));
    let days = run_activity.iter().map(|day| Bar {
        label: day_label(day.date),
        text: format!(
            "{} runs, {} succeeded, {} failed",
            day.total, day.succeeded, day.failed
        ),
        parts: vec![
            (day.succeeded, "fill-good"),
            (day.failed, "fill-bad"),
            (day.total - day.succeeded - day.failed, "fill-line"),
        ],
    });
    let charts = (
        task_chart(&tasks),
        bar_chart("Runs by day", days.collect(), |top| top.to_string()),
        spending_chart(&spending),
    );
    let rows = activity_rows(workspace, &feed);
    let all = workspace.path("activity");
    let budget_notices = budgets.policies.iter().filter_map(|policy| {
        let who = budget_holder(workspace, policy);
        budget_notice(workspace, &who, policy.observed_amount, policy.amount)
    });
    let budget_notices = budget_notices.collect_view();
    view! {
        <Heading title="Dashboard" />
        <div class="grid grid-cols-1 gap-2 empty:hidden">{budget_notices}</div>
        <Section
            title="Totals"
            hint="For the whole company. They count private work that you may not be able to open."
        >
            <ul class="grid grid-cols-2 gap-3 lg:grid-cols-4">{tiles} {spent}</ul>
            <div class="grid grid-cols-1 gap-3 lg:grid-cols-3">{charts}</div>
        </Section>
        {cards::view(workspace, cards)}
        <Section title="Latest changes">
            {rows} <a class="button justify-self-start" href=all>
                "All activity"
            </a>
        </Section>
    }
    .into_any()
}

fn task_chart(
    &TaskTotals {
        open,
        in_progress,
        blocked,
        done,
    }: &TaskTotals,
) -> AnyView {
    let parts = [
        ("Waiting", open - in_progress - blocked, "fill-soft"),
        ("In progress", in_progress, "fill-accent"),
        ("Blocked", blocked, "fill-bad"),
        ("Done", done, "fill-good"),
    ];
    let rows = parts.map(|(label, count, fill)| {
        view! {
            <span class="hint">{label}</span>
            {gauge(count, open + done, fill)}
            <span class="text-right tabular-nums">{count}</span>
        }
    });
    view! {
        <figure
            aria-label="Tasks by progress"
            class="card grid grid-cols-[auto_1fr_auto] items-center gap-x-3 gap-y-2 p-4"
        >
            <figcaption class="col-span-3 font-medium">"Tasks by progress"</figcaption>
            {rows}
        </figure>
    }
    .into_any()
}
