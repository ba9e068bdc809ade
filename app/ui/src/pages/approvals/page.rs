//! One approval: what is asked, its tasks and its thread, beside the decision.

use foldback_api::get_approval_page;
use foldback_model::approvals::{
    Approval, ApprovalPageData, ApprovalType, GetApprovalPage, Payload,
};
use foldback_model::{Action, ApprovalId, Choice, Offset, Subject};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::asked::Asked;
use super::decision::{DecisionPanel, Withdraw};
use super::history::{EarlierVersions, LastChanges};
use super::seen::Seen;
use super::thread::Thread;
use crate::address::{use_parameter, use_segment};
use crate::components::approval_links::{ApprovalBadge, ApprovalMark, ApprovalTasks};
use crate::components::{Ago, Avatar, Crumb, Name, PageBody, PageTitle, PrivateBadge, TopBar};
use crate::data::{Change, Entity, Loaded, Query, Records, Shows, part, use_query};
use crate::store::use_store;

/// What the parts of the page share.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub id: ApprovalId,
    pub data: Signal<ApprovalPageData>,
    pub approval: Signal<Approval>,
    pub query: Query<ApprovalPageData>,
    pub seen: Seen,
}

impl Shows for ApprovalPageData {
    fn shows(&self, records: &mut Records) {
        self.approval.shows(records);
        self.revisions.shows(records);
        self.issues.shows(records);
        self.comments.shows(records);
        if let Payload::Hire(hire) = self.approval.payload() {
            records.name(&None, Some(hire.agent_id));
            records.name(&None, hire.config.and_then(|config| config.reports_to));
        }
    }
}

/// The changes that concern the approval without being logged under its id.
fn concerns(change: &Change, approval: &Approval) -> bool {
    if let Some(activity) = change.activity()
        && matches!(
            change.action(),
            Some(Action::ApprovalLinked | Action::ApprovalUnlinked)
        )
    {
        return activity.details["approvalId"] == approval.id.to_string();
    }
    // A budget request always holds the present figures.
    let follows_budget =
        approval.r#type == ApprovalType::BudgetOverrideRequired && approval.status.is_undecided();
    let is_about_budgets = matches!(change, Change::Costs)
        || matches!(change.entity(), Some(Entity::Agent(_) | Entity::Company));
    follows_budget && is_about_budgets
}

#[component]
pub fn ApprovalPage() -> impl IntoView {
    let id = use_segment::<ApprovalId>("id", "Approval");
    let comments_from = use_parameter("comments");
    let query = use_query(
        move || (id.clone(), comments_from.get()),
        |_, (id, comments_from)| async move {
            let request = GetApprovalPage {
                id: id?,
                comments_from: comments_from.parse().ok().map(Offset::clamped),
            };
            get_approval_page(request).await
        },
    )
    .refresh_on(|change, data| concerns(change, &data.approval));
    let children = move |data: Signal<ApprovalPageData>| {
        let shown = Shown {
            id: data.read_untracked().approval.id,
            data,
            approval: part(data, |data| data.approval.clone()),
            query,
            seen: Seen::new(data),
        };
        view! { <Layout shown /> }
    };
    view! { <Loaded query children /> }
}

#[component]
fn Layout(shown: Shown) -> impl IntoView {
    let store = use_store();
    let approval = shown.approval;
    let title = part(approval, Approval::title);
    let kind = approval.read_untracked().r#type;
    let links = part(shown.data, |data| data.issues.clone());
    let on_change = Callback::new(move |()| spawn_local(shown.query.refresh()));
    view! {
        <PageTitle title />
        <TopBar>
            <Crumb href=store.path("approvals")>"Approvals"</Crumb>
            <span class="mr-auto font-medium">{kind.label()}</span>
            <Withdraw shown />
        </TopBar>
        <PageBody class="wide gap-x-10 lg:grid-cols-[minmax(0,1fr)_19rem] lg:grid-rows-[auto_1fr]">
            <div class="grid grid-cols-1 content-start gap-8">
                <Heading approval title />
                <LastChanges shown />
                <Asked shown />
            </div>
            <div class="self-start lg:sticky lg:top-19 lg:row-span-2">
                <DecisionPanel shown />
            </div>
            <div class="grid grid-cols-1 content-start gap-8">
                <ApprovalTasks approval links on_change />
                <EarlierVersions revisions=part(shown.data, |data| data.revisions.clone()) />
                <Thread shown />
            </div>
        </PageBody>
    }
}

#[component]
fn Heading(approval: Signal<Approval>, title: Signal<String>) -> impl IntoView {
    let first = approval.get_untracked();
    let status = part(approval, |approval| approval.status);
    let requester = first.requester().map(|subject| {
        let pictured = subject.clone();
        view! {
            " by "
            <Avatar subject=pictured size="small mr-1.5 ml-0.5 -mt-0.5" />
            <span class="text-ink">
                <Name subject />
            </span>
        }
    });
    let acts_for = match (first.requested_by_agent_id, first.responsible_user_id) {
        (Some(_), Some(user_id)) => Some(view! {
            " for "
            <Name subject=Subject::User(user_id) />
        }),
        _ => None,
    };
    view! {
        <div class="flex items-start gap-3.5">
            <ApprovalMark kind=first.r#type status size="size-11 *:size-5 max-md:hidden" />
            <div class="grid min-w-0 grid-cols-1 gap-1.5 md:-mt-1">
                <h1>{title}</h1>
                <div class="flex flex-wrap items-center gap-2">
                    <ApprovalBadge status />
                    {move || {
                        approval.read().visibility.is_private().then(|| view! { <PrivateBadge /> })
                    }}
                    <p class="text-soft">
                        "Asked " <Ago time=first.created_at /> {requester} {acts_for}
                    </p>
                </div>
            </div>
        </div>
    }
}
