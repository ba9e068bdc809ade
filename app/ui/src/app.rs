//! The document and its routes.

use leptos::prelude::*;
use leptos_meta::{MetaTags, provide_meta_context};
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::path;

use crate::finder::FinderOverlay;
use crate::pages::*;
use crate::screen::{Overlays, Screen};

pub fn document(options: LeptosOptions) -> impl IntoView {
    let styles = format!("/{}/foldback.css", options.site_pkg_dir);
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href="/favicon.svg" />
                <link rel="stylesheet" href=styles />
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    let screen = Screen::new();
    provide_context(screen);
    // With this set, the router keeps the old page up until the new one has its data.
    let routing = RwSignal::new(false);
    view! {
        <Router set_is_routing=routing>
            <div
                role="progressbar"
                aria-label="Loading"
                class="loading"
                hidden=move || !routing.get() && !screen.loading.get()
            />
            <FlatRoutes fallback=|| ()>
                <Route path=path!("/sign-in") view=SignInPage />
                <Route path=path!("/setup/:token") view=SetUpPage />
                <Route path=path!("/invite/:token") view=InvitePage />
                <Route path=path!("/password/:token") view=PasswordPage />
                <Route path=path!("/cli-auth/:id") view=CliLoginPage />
                <Route path=path!("/companies/new") view=NewCompanyPage />
                <Route path=path!("/") view=IssueListPage />
                <Route path=path!("/issues/:id") view=IssuePage />
                <Route path=path!("/issues/:id/access") view=IssueAccessPage />
                <Route path=path!("/issues/:id/documents/:key") view=DocumentPage />
                <Route path=path!("/projects/:id") view=ProjectPage />
                <Route path=path!("/agents/:id") view=AgentPage />
                <Route path=path!("/approvals/:id") view=ApprovalPage />
                <Route path=path!("/runs/:id") view=RunPage />
                <Route path=path!("/:company/runs") view=RunListPage />
                <Route path=path!("/:company/costs") view=CostsPage />
                <Route path=path!("/:company/search") view=SearchPage />
                <Route path=path!("/:company/inbox") view=InboxPage />
                <Route path=path!("/:company/dashboard") view=DashboardPage />
                <Route path=path!("/:company/activity") view=ActivityPage />
                <Route path=path!("/:company/issues") view=IssueListPage />
                <Route path=path!("/:company/issues/new") view=NewIssuePage />
                <Route path=path!("/:company/projects") view=ProjectListPage />
                <Route path=path!("/:company/agents") view=AgentListPage />
                <Route path=path!("/:company/agents/new") view=NewAgentPage />
                <Route path=path!("/:company/approvals") view=ApprovalListPage />
                <Route path=path!("/:company/members") view=MembersPage />
                <Route path=path!("/:company/access-review") view=AccessReviewPage />
                <Route path=path!("/:company/audit") view=AuditPage />
                <Route path=path!("/:company/integrations") view=IntegrationsPage />
                <Route path=path!("/:company/settings") view=SettingsPage />
                <Route path=path!("/:company/account") view=AccountPage />
                <Route path=path!("/*rest") view=NotFoundPage />
            </FlatRoutes>
            <Overlays />
            <FinderOverlay />
        </Router>
    }
}
