use foldback_model::overview::{Activity, Attention, Dashboard, GetAttention, FindPeople, GetShell, DirectoryEntry, ListActivity, SidebarBadges, Shell, WaitingCounts};
use foldback_model::overview::{Overview, ProjectProgress, Trends};
use foldback_model::projects::{ListProjects, ProjectPath};
use foldback_model::companies::{GetCompany};
use foldback_model::issues::{ListOnIssue};

operations! {
    tag "companies":

    /// Read who you are, and what the sidebar lists for one of your companies.
    GET "/shell" 200
        overview::get_shell(GetShell) -> Shell, internal;
    /// Count what waits for you.
    GET "/companies/{companyId}/waiting" 200
        overview::count_waiting(GetCompany) -> WaitingCounts, internal;
    /// Search the company's people and agents, or name those with these ids.
    GET "/companies/{companyId}/people" 200
        overview::find_people(FindPeople) -> Vec<DirectoryEntry>, internal;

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
    /// Read what needs you, who is working, what finished and what stalled, of the work that you can read. For people.
    GET "/companies/{companyId}/overview" 200
        overview::get_overview(GetCompany) -> Overview, internal, heavy_read;
    /// Read the company's runs and spending by day, and the budgets that are running out.
    GET "/companies/{companyId}/trends" 200
        overview::get_trends(GetCompany) -> Trends, internal;
    /// List the projects that you can read, each with its tasks that you can read counted by status.
    GET "/companies/{companyId}/project-progress" 200
        overview::list_project_progress(ListProjects) -> Vec<ProjectProgress>, internal, heavy_read;
    /// Read a project, with its tasks that you can read counted by status.
    GET "/projects/{id}/progress" 200
        overview::get_project_progress(ProjectPath) -> ProjectProgress, internal;
    /// Count what waits in the whole company, in private work too.
    GET "/companies/{companyId}/sidebar-badges" 200
        overview::get_sidebar_badges(GetCompany) -> SidebarBadges;
}
