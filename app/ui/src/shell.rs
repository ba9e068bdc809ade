//! The frames around pages: the app with its navigation, and the doorway before sign-in.

use foldback_api::sign_out;
use foldback_model::{PrivacyMode, SignOut, Workspace};
use icondata_lu::*;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::components::{Avatar, Button, Picker, icon};
use crate::directory::Directory;
use crate::screen::{Then, screen};

const NEW_COMPANY: &str = "/companies/new";

pub fn shell(workspace: &Workspace, content: AnyView) -> AnyView {
    let (screen, path) = (screen(), use_location().pathname);
    let company_id = workspace.company.id;
    screen.directory.set_value(workspace.directory.clone());
    Effect::new(move || screen.company.set(Some(company_id)));
    let link = |section: &'static str, label: &'static str, glyph| {
        let current = move || {
            path.with(|path| path.split('/').any(|part| part == section) || (path == "/" && section == "issues"))
        };
        let waiting = Some(workspace.badges.approvals).filter(|count| section == "approvals" && *count > 0);
        view! {
            <a
                href=workspace.path(section)
                aria-current=move || current().then_some("page")
                class="flex h-8 shrink-0 items-center gap-2.5 rounded-md px-2 font-medium text-soft hover:bg-hover aria-[current]:bg-hover aria-[current]:text-ink"
            >
                {icon(glyph)}
                {label}
                {waiting.map(|count| view! { <span aria-hidden="true" title="Pending in the whole company" class="badge ml-auto bg-line">{count}</span> })}
            </a>
        }
    };
    let mut companies: Vec<_> = workspace
        .companies
        .iter()
        .map(|company| (format!("/{}/issues", company.issue_prefix), company.name.clone()))
        .collect();
    companies.push((NEW_COMPANY.into(), "New company…".into()));
    let leave = async || sign_out(SignOut {}).await.map(|_| Then::Go("/sign-in".into()));
    let (tasks, name, account) = (workspace.path("issues"), workspace.user.name.clone(), workspace.path("account"));
    let warning = (workspace.privacy_mode != PrivacyMode::Enforce).then(|| {
        let text = format!(
            "Privacy is not enforced: this server runs in {} mode, so every member can read every private task.",
            workspace.privacy_mode
        );
        view! { <p role="alert" class="rounded-md bg-bad-wash px-3 py-2 font-medium text-bad">{text}</p> }
    });
    view! {
        <div class="min-h-dvh md:grid md:grid-cols-[14rem_minmax(0,1fr)]">
            <header class="flex flex-col gap-3 border-b bg-shade p-3 md:sticky md:top-0 md:h-dvh md:border-r md:border-b-0">
                <div class="flex items-center gap-2">
                    <img src="/favicon.svg" alt="Foldback" class="ml-1 size-6" />
                    <Picker label="Company" options=companies value=tasks pick=move |path| screen.follow(Then::Go(path)) />
                </div>
                <nav aria-label="Sections" class="flex flex-wrap gap-0.5 md:grow md:flex-col md:flex-nowrap md:overflow-y-auto">
                    {link("search", "Search", LuSearch)}
                    {link("inbox", "Inbox", LuInbox)}
                    {link("dashboard", "Dashboard", LuLayoutDashboard)}
                    {link("issues", "Tasks", LuListTodo)}
                    {link("projects", "Projects", LuFolder)}
                    {link("agents", "Agents", LuBot)}
                    {link("approvals", "Approvals", LuStamp)}
                    {link("runs", "Runs", LuTerminal)}
                    {link("costs", "Costs", LuCoins)}
                    {link("activity", "Activity", LuActivity)}
                    {link("members", "Members", LuUsers)}
                    {workspace.may_write().then(|| link("access-review", "Access review", LuShieldCheck))}
                    {workspace.is_admin().then(|| link("audit", "Audit log", LuScrollText))}
                    {workspace.is_admin().then(|| link("integrations", "Integrations", LuPlug))}
                    {workspace.is_admin().then(|| link("settings", "Settings", LuSettings))}
                    {link("account", "Account and keys", LuKeyRound)}
                </nav>
                <div class="flex items-center justify-between gap-1">
                    <a href=account class="flex min-w-0 items-center gap-2 px-1 font-medium">
                        <Avatar name=name.clone() />
                        <span class="truncate">{name}</span>
                    </a>
                    <Button class="quiet" action=leave>"Sign out"</Button>
                </div>
            </header>
            <main class="mx-auto grid w-full max-w-6xl grid-cols-1 content-start gap-5 p-4 md:px-8 md:py-6">{warning} {content}</main>
        </div>
    }
    .into_any()
}

#[component]
pub fn Doorway(children: Children) -> impl IntoView {
    let screen = screen();
    Effect::new(move || screen.company.set(None));
    view! {
        <main class="grid min-h-dvh content-center justify-items-center gap-6 bg-shade p-4">
            <p class="flex items-center gap-2 text-lg font-semibold tracking-tight">
                <img src="/favicon.svg" alt="" class="size-7" />
                "Foldback"
            </p>
            <div class="card grid w-full max-w-sm grid-cols-1 gap-4 p-6 shadow-sm">{children()}</div>
        </main>
    }
}
