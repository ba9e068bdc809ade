use foldback_model::*;

operations! {
    /// Search the tasks, comments, documents, projects and agents that you can read, best match first.
    GET "/companies/{companyId}/search" 200 search::search(Search) -> SearchResults;
    /// Find every occurrence of a text in the tasks that you can read.
    GET "/companies/{companyId}/search/extract" 200 search::extract(Extract) -> Extracted;
    /// List what waits for you. For people.
    GET "/companies/{companyId}/attention" 200 overview::get_attention(GetAttention) -> Attention;
    /// List the changes to what you can read, newest first.
    GET "/companies/{companyId}/activity" 200 overview::list_activity(ListActivity) -> Vec<Activity>;
    /// List a task's changes, newest first.
    GET "/issues/{id}/activity" 200 overview::list_issue_activity(ListOnIssue) -> Vec<Activity>;
    /// Read the company's totals. They count private work too.
    GET "/companies/{companyId}/dashboard" 200 overview::get_dashboard(GetCompany) -> Dashboard;
    /// Count what waits in the whole company, in private work too.
    GET "/companies/{companyId}/sidebar-badges" 200 overview::get_sidebar_badges(GetCompany) -> SidebarBadges;

    /// Save a task query. Everyone in the company sees its name and its filters.
    POST "/companies/{companyId}/status-cards" 201 overview::create_status_card(CreateStatusCard) -> StatusCard;
    /// List all status cards, each with the tasks on it that you can read.
    GET "/companies/{companyId}/status-cards" 200 overview::list_status_cards(GetCompany) -> Vec<StatusCard>;
    /// Read a status card with the tasks on it that you can read.
    GET "/status-cards/{id}" 200 overview::get_status_card(RecordPath) -> StatusCard;
    /// Run each of a card's queries by itself.
    GET "/status-cards/{id}/dry-run" 200 overview::dry_run_status_card(RecordPath) -> CardDryRun;
    /// Change a status card. For whoever made it, and admins.
    PATCH "/status-cards/{id}" 200 overview::update_status_card(UpdateStatusCard) -> StatusCard;
    /// The same as changing the card.
    PUT "/status-cards/{id}/query" 200 overview::set_status_card_query(UpdateStatusCard) -> StatusCard;
    /// Delete a status card. For whoever made it, and admins.
    DELETE "/status-cards/{id}" 200 overview::delete_status_card(RecordPath) -> Done;
}
