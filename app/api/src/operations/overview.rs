use foldback_model::overview::{Activity, Attention, Dashboard, GetAttention, GetWorkspace, ListActivity, SidebarBadges, Workspace};
use foldback_model::companies::{GetCompany};
use foldback_model::issues::{ListOnIssue};

operations! {
    tag "companies":

    /// Read who you are and who and what is in one of your companies, in one call.
    GET "/workspace" 200
        overview::get_workspace(GetWorkspace) -> Workspace, internal;

    tag "overview":

    /// List what waits for you. For people.
    GET "/companies/{companyId}/attention" 200
        overview::get_attention(GetAttention) -> Attention, heavy_read;
    /// List the changes to what you can read, newest first.
    GET "/companies/{companyId}/activity" 200
        overview::list_activity(ListActivity) -> Vec<Activity>;
    /// List a task's changes, newest first.
    GET "/issues/{id}/activity" 200
        overview::list_issue_activity(ListOnIssue) -> Vec<Activity>;
    /// Read the company's totals. They count private work too.
    GET "/companies/{companyId}/dashboard" 200
        overview::get_dashboard(GetCompany) -> Dashboard;
    /// Count what waits in the whole company, in private work too.
    GET "/companies/{companyId}/sidebar-badges" 200
        overview::get_sidebar_badges(GetCompany) -> SidebarBadges;
}
