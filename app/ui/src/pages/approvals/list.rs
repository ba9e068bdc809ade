//! The approvals that wait for a decision, and those that are settled.

use foldback_api::search_approvals;
use foldback_model::approvals::{ApprovalStatus, ApprovalSummary, SearchApprovals};
use foldback_model::overview::Shell;
use foldback_model::{Action, ApiResult, Choice};
use icondata_lu::{LuLink, LuPlus, LuSearch, LuStamp};
use leptos::html::Input;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use leptos_use_fn_debounce_throttle::use_debounce_fn;

use crate::address::{link_with, parse_parameter, use_navigator, use_parameter};
use crate::components::approval_links::{ApprovalBadge, ApprovalMark, RequestDialog};
use crate::components::{
    Ago, Button, Empty, Field, Icon, PageHeader, PageNumber, Pager, Person, PrivateBadge, Rows,
    Tab, bind_text, use_page_number,
};
use crate::data::{Change, Loaded, Records, Shows, part, use_query};
use crate::store::use_store;

const TYPING_PAUSE_MILLISECONDS: f64 = 200.0;

#[derive(Clone, PartialEq)]
struct Filter {
    settled: bool,
    words: String,
    page: PageNumber,
}

/// One page of rows, and whether another follows.
type Listed = (Vec<ApprovalSummary>, bool);

impl Shows for ApprovalSummary {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
        records
            .watched
            .extend(self.issue_ids.iter().map(|id| id.uuid()));
        records.people.extend(self.requester());
    }
}

async fn load(shell: &Shell, filter: Filter) -> ApiResult<Listed> {
    let mut status = ApprovalStatus::ALL.to_vec();
    status.retain(|status| status.is_undecided() != filter.settled);
    let request = SearchApprovals {
        q: parse_parameter("Search", &filter.words)?,
        status,
        limit: filter.page.limit(),
        offset: filter.page.offset(),
        ..SearchApprovals::of(shell.company.id)
    };
    Ok(PageNumber::cut(search_approvals(request).await?))
}

/// Whether an approval may have entered either list, or its links changed.
fn changes_the_list(change: &Change) -> bool {
    use Action::*;
    matches!(
        change.action(),
        Some(
            ApprovalCreated
                | ApprovalApproved
                | ApprovalRejected
                | ApprovalCancelled
                | ApprovalResubmitted
                | ApprovalLinked
                | ApprovalUnlinked
        )
    )
}

#[component]
pub fn ApprovalListPage() -> impl IntoView {
    let show = use_parameter("show");
    let words = use_parameter("q");
    let page = use_page_number();
    let filter = Memo::new(move |_| Filter {
        settled: *show.read() == "settled",
        words: words.get(),
        page: page.get(),
    });
    let query = use_query(
        move || filter.get(),
        |shell, filter| async move { load(&shell, filter).await },
    )
    .refresh_on(|change, _| changes_the_list(change));
    let children = move |listed: Signal<Listed>| view! { <ApprovalList listed filter /> };
    view! { <Loaded query children /> }
}

#[component]
fn ApprovalList(listed: Signal<Listed>, filter: Memo<Filter>) -> impl IntoView {
    let store = use_store();
    let address = use_query_map();
    let approvals = part(listed, |(approvals, _)| approvals.clone());
    let is_requesting = RwSignal::new(false);
    let tab = move |label: &'static str, show: &'static str, settled: bool| {
        let href = Signal::derive(move || link_with(&address.read(), "show", show));
        let current = Signal::derive(move || filter.read().settled == settled);
        view! {
            <Tab href current>
                {label}
            </Tab>
        }
    };
    let why_empty = move || {
        let filter = filter.read();
        if !filter.words.trim().is_empty() {
            "No title here has those words."
        } else if filter.settled {
            "Nothing has been settled yet."
        } else {
            "Nothing is waiting for a decision."
        }
    };
    let row = |approval: Signal<ApprovalSummary>| view! { <ApprovalRow approval /> };
    view! {
        <PageHeader title="Approvals">
            <Show when=move || store.may_write()>
                <Button on:click=move |_| is_requesting.set(true)>
                    <Icon glyph=LuPlus class="size-3.5" />
                    "Request approval"
                </Button>
            </Show>
        </PageHeader>
        <div class="flex items-center justify-between gap-3 border-b px-4 py-2 md:px-5">
            <nav aria-label="Show" class="tabs shrink-0">
                {tab("Waiting", "", false)}
                {tab("Settled", "settled", true)}
            </nav>
            <TitleSearch />
        </div>
        <ul>
            <Rows each=approvals key=|approval: &ApprovalSummary| approval.id children=row />
        </ul>
        <Show when=move || approvals.read().is_empty()>
            <Empty glyph=LuStamp>
                <p>{why_empty}</p>
            </Empty>
        </Show>
        <Pager has_more=part(listed, |(_, has_more)| *has_more) />
        <RequestDialog
            open=is_requesting
            on_close=Callback::new(move |()| is_requesting.set(false))
        />
    }
}

#[component]
fn TitleSearch() -> impl IntoView {
    let navigator = use_navigator();
    let field = Field::following("Search by title", use_parameter("q").into());
    let input = NodeRef::<Input>::new();
    bind_text(move || input.get().map(Into::into), field.text);
    let apply = move || {
        if let Some(words) = field.text.try_get_untracked() {
            navigator.replace_parameters(&[("q", &words)]);
        }
    };
    let apply_soon = use_debounce_fn(apply, TYPING_PAUSE_MILLISECONDS);
    view! {
        <div role="search" class="relative w-56 min-w-0">
            <Icon
                glyph=LuSearch
                class="pointer-events-none absolute inset-y-0 left-2 my-auto size-3.5 text-soft"
            />
            <input
                node_ref=input
                type="search"
                class="control py-0.5 pl-7 md:min-h-7"
                aria-label=field.label
                placeholder=field.label
                maxlength="500"
                value=field.text.get_untracked()
                on:input:target=move |event| {
                    field.text.set(event.target().value());
                    apply_soon();
                }
            />
        </div>
    }
}

#[component]
fn ApprovalRow(approval: Signal<ApprovalSummary>) -> impl IntoView {
    let first = approval.get_untracked();
    let status = part(approval, |approval| approval.status);
    let requester = first
        .requester()
        .map(|subject| view! { <Person subject /> });
    let tasks = move || {
        let approval = approval.read();
        let identifiers = &approval.issue_identifiers;
        if identifiers.is_empty() {
            return None;
        }
        let mut text = identifiers.join(", ");
        let others = approval.issue_count - identifiers.len() as i64;
        if others > 0 {
            text += &format!(" and {others} more");
        }
        Some(view! {
            <span class="badge border bg-transparent" title="Linked tasks">
                <Icon glyph=LuLink />
                {text}
            </span>
        })
    };
    view! {
        <li class="border-b">
            <a
                class="row px-4 max-md:items-start max-md:py-3 md:px-5"
                href=format!("/approvals/{}", first.id)
            >
                <ApprovalMark kind=first.r#type status size="row-size" />
                <span class="flex min-w-0 grow items-center gap-x-2.5 gap-y-1.5 max-md:flex-wrap">
                    <span class="min-w-0 font-medium wrap-anywhere max-md:w-full md:truncate">
                        {move || approval.read().title.clone()}
                    </span>
                    <span class="flex grow items-center gap-2.5 max-md:order-last">
                        {move || {
                            approval
                                .read()
                                .visibility
                                .is_private()
                                .then(|| view! { <PrivateBadge compact=true /> })
                        }} {tasks}
                    </span>
                    <ApprovalBadge status />
                </span>
                <span class="flex w-36 shrink-0 text-soft max-lg:hidden">{requester}</span>
                <span class="hint shrink-0 text-right max-md:mt-0.5 md:w-20">
                    <Ago time=first.created_at />
                </span>
            </a>
        </li>
    }
}
