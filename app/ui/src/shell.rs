//! The frames around pages: the app with its navigation, and the doorway before sign-in.

use foldback_api::sign_out;
use foldback_model::accounts::SignOut;
use foldback_model::companies::PrivacyMode;
use foldback_model::overview::{MAX_BADGE_COUNT, Workspace};
use icondata_lu::{LuCommand, LuMenu};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::components::{Avatar, Button, Picker, icon};
use crate::directory::Directory;
use crate::dom;
use crate::screen::{Then, screen};
use crate::sections::{Place, places};
use crate::shortcuts::open_palette;

const NEW_COMPANY: &str = "/companies/new";

pub fn shell(workspace: &Workspace, content: AnyView) -> AnyView {
    let screen = screen();
    let path = use_location().pathname;
    let company_id = workspace.company.id;
    screen.workspace.set_value(Some(workspace.clone()));
    Effect::new(move || {
        screen.company.set(Some(company_id));
        // Only on a page that has just opened, where the focus is nowhere yet.
        let idle = document()
            .active_element()
            .is_none_or(|focus| focus.tag_name() == "BODY");
        dom::all("[data-autofocus]")
            .first()
            .filter(|_| idle)
            .map(|field| field.focus());
    });
    let link = |&Place {
                    section,
                    label,
                    glyph,
                    ..
                }: &Place| {
        let current = move || {
            path.with(|path| {
                path.split('/').any(|part| part == section) || (path == "/" && section == "issues")
            })
        };
        let count = match section {
            "inbox" => Some((
                workspace.waiting,
                "Waiting for you",
                "bg-accent-wash text-accent",
            )),
            "approvals" => Some((
                workspace.badges.approvals,
                "Pending in the whole company",
                "bg-transparent",
            )),
            _ => None,
        };
        let count = count
            .filter(|(count, ..)| *count > 0)
            .map(|(count, title, colours)| {
                let count = if count < MAX_BADGE_COUNT {
                    count.to_string()
                } else {
                    format!("{}+", MAX_BADGE_COUNT - 1)
                };
                view! {
                    <span
                        aria-hidden="true"
                        title=title
                        class=format!("badge ml-auto tabular-nums {colours}")
                    >
                        {count}
                    </span>
                }
            });
        view! {
            <a
                href=workspace.path(section)
                aria-current=move || current().then_some("page")
                class="place"
            >
                {icon(glyph)}
                {label}
                {count}
            </a>
        }
    };
    let group = |places: &[Place]| {
        view! {
            <div>
                <p class="hint px-2 pb-1 font-medium empty:hidden">
                    {Some(places[0].group).filter(|name| !name.is_empty())}
                </p>
                {places.iter().map(link).collect_view()}
            </div>
        }
    };
    let groups = places(workspace)
        .chunk_by(|a, b| a.group == b.group)
        .map(group)
        .collect_view();
    let mut companies: Vec<_> = workspace
        .companies
        .iter()
        .map(|company| {
            (
                format!("/{}/issues", company.issue_prefix),
                company.name.clone(),
            )
        })
        .collect();
    companies.push((NEW_COMPANY.into(), "New company…".into()));
    let leave = async || {
        sign_out(SignOut {})
            .await
            .map(|_| Then::Go("/sign-in".into()))
    };
    let tasks = workspace.path("issues");
    let name = workspace.user.name.clone();
    let account = workspace.path("account");
    let warning = (workspace.privacy_mode != PrivacyMode::Enforce).then(|| {
        let text = format!(
            "Privacy is not enforced: this server runs in {} mode, so every member can read every private task.",
            workspace.privacy_mode
        );
        view! {
            <p role="alert" class="rounded-md bg-bad-wash px-3 py-2 font-medium text-bad">
                {text}
            </p>
        }
    });
    let sandbox_warning = workspace.sandbox_off.then(|| {
        view! {
            <p role="alert" class="rounded-md bg-bad-wash px-3 py-2 font-medium text-bad">
                "Local agents run without a sandbox on this server, so they can read every private task."
            </p>
        }
    });
    view! {
        <div class="min-h-dvh md:grid md:grid-cols-[14rem_minmax(0,1fr)]">
            <a
                href="#content"
                rel="external"
                class="button fixed top-2 left-2 z-20 not-focus:sr-only"
            >
                "Skip to the content"
            </a>
            <header class="sticky top-0 z-5 flex gap-2 border-b bg-shade p-2.5 md:h-dvh md:flex-col md:gap-3 md:border-r md:border-b-0">
                <div class="flex min-w-0 items-center gap-1 max-md:grow">
                    <img src="/favicon.svg" alt="Foldback" class="ml-1 size-6" />
                    <div class="plain min-w-0 grow *:font-semibold">
                        <Picker
                            label="Company"
                            options=companies
                            value=tasks
                            pick=move |path| screen.follow(Then::Go(path))
                        />
                    </div>
                </div>
                <button
                    type="button"
                    class="button justify-start px-2 font-normal text-soft"
                    on:click=move |_| open_palette(screen)
                >
                    {icon(LuCommand)}
                    <span class="max-md:sr-only">"Find or do…"</span>
                    <kbd class="hint ml-auto font-sans max-md:hidden">"Ctrl K"</kbd>
                </button>
                <button
                    type="button"
                    class="button px-2 md:hidden"
                    popovertarget="menu"
                    aria-label="Menu"
                >
                    {icon(LuMenu)}
                </button>
                <div id="menu" popover="" class="menu">
                    <nav
                        aria-label="Sections"
                        class="grid grow content-start gap-4 overflow-y-auto"
                    >
                        {groups}
                    </nav>
                    <div class="flex items-center justify-between gap-1">
                        <a href=account class="flex min-w-0 items-center gap-2 px-1 font-medium">
                            <Avatar name=name.clone() />
                            <span class="truncate">{name}</span>
                        </a>
                        <Button class="quiet" action=leave>
                            "Sign out"
                        </Button>
                    </div>
                </div>
            </header>
            <main
                id="content"
                tabindex="-1"
                class="mx-auto grid w-full max-w-6xl grid-cols-1 content-start gap-5 p-4 outline-none has-[.board]:max-w-none md:px-8 md:py-6"
            >
                {warning}
                {sandbox_warning}
                {content}
            </main>
        </div>
    }
    .into_any()
}

#[component]
pub fn Doorway(children: Children) -> impl IntoView {
    let screen = screen();
    screen.workspace.set_value(None);
    Effect::new(move || screen.company.set(None));
    view! {
        <main class="grid min-h-dvh content-center justify-items-center gap-6 bg-shade p-4">
            <p class="flex items-center gap-2 text-lg font-semibold tracking-tight">
                <img src="/favicon.svg" alt="" class="size-7" />
                "Foldback"
            </p>
            <div class="card grid w-full max-w-sm grid-cols-1 gap-4 p-6 shadow-sm">
                {children()}
            </div>
        </main>
    }
}
