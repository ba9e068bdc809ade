use foldback_model::issue_views::{Assignment, GetHeartbeatContext, HeartbeatContext, Outline};
use foldback_model::issue_views::{GetTaskPage, GetThread, TaskPage, TaskSections, Thread};
use foldback_model::issues::{IssuePath, GetIssue, IssueDetail, IssueQuery, RenderMarkdown, Rendered};
use foldback_model::agents::{GetOwnAgent};

operations! {
    tag "issues":

    /// List the calling agent's first 500 tasks that are to do, in progress or blocked, most urgent first.
    GET "/agents/me/inbox-lite" 200
        issue_views::list_own_assignments(GetOwnAgent) -> Vec<Assignment>;
    /// List a page of tasks as a tree. With `topLevel` or `parentId`, each comes with the first tasks under it.
    GET "/companies/{companyId}/issues/outline" 200
        issue_views::list_outline(IssueQuery) -> Outline;
    /// Read a task with its sections and a page of its thread. For people.
    GET "/issues/{id}/page" 200
        issue_views::get_task_page(GetTaskPage) -> TaskPage, internal;
    /// Read a task with all that hangs off it, but for its thread. For people.
    GET "/issues/{id}/sections" 200
        issue_views::get_task_sections(IssuePath) -> TaskSections, internal;
    /// Read a page of a task's comments, changes and runs. For people.
    GET "/issues/{id}/thread" 200
        issue_views::get_thread(GetThread) -> Thread, internal;
    /// Read a task.
    GET "/issues/{id}" 200
        issue_views::get_issue(GetIssue) -> IssueDetail;

    /// Read a task with what an agent needs to take it up.
    GET "/issues/{id}/heartbeat-context" 200
        issue_views::get_heartbeat_context(GetHeartbeatContext) -> HeartbeatContext, tool;

    tag "markdown":

    /// Render Markdown as a comment of this company would be rendered. Stores nothing.
    POST "/companies/{companyId}/markdown" 200
        issue_views::render_markdown(RenderMarkdown) -> Rendered, heavy_read;
}
