use foldback_model::runs::{Checkout, ExecutionWorkspace, FinishRun, GetLog, GetRunOutput, GetTimeline, ListOperations, ListRunEvents, ListRunIssues, ListRuns, ListWorkspaceFiles, ListWorkspaces, Log, Run, RunEvent, RunIssue, Timeline, Transcript, TranscriptPart, UpdateWorkspace, WakeAgent, Woken, WorkspaceFiles, WorkspaceOperation};
use foldback_model::issues::{Issue, IssuePath, ListOnIssue};
use foldback_model::{RecordPath, RunId, WorkspaceId};

operations! {
    tag "runs":

    /// Queue a run that acts for you. For the board, the CEO and the agent itself.
    POST "/agents/{id}/wakeup" 202
        runs::wake_agent(WakeAgent) -> Woken;
    /// The same as waking the agent.
    POST "/agents/{id}/heartbeat/invoke" 202
        runs::invoke_heartbeat(WakeAgent) -> Woken;
    /// Take a task in hand. Of several runs that try, one wins.
    POST "/issues/{id}/checkout" 200
        runs::checkout_issue(Checkout) -> Issue, tool;
    /// Give a task up: it goes back to `todo`, with no assignee.
    POST "/issues/{id}/release" 200
        runs::release_issue(IssuePath) -> Issue;

    /// List a company's runs, newest first. Those that you cannot read are redacted.
    GET "/companies/{companyId}/heartbeat-runs" 200
        runs::list_runs(ListRuns) -> Vec<Run>;
    /// List the queued and running runs, newest first. Those that you cannot read are redacted.
    GET "/companies/{companyId}/live-runs" 200
        runs::list_live_runs(ListRuns) -> Vec<Run>;
    /// List a task's runs, newest first.
    GET "/issues/{id}/runs" 200
        runs::list_issue_runs(ListOnIssue) -> Vec<Run>;
    /// List a task's queued and running runs.
    GET "/issues/{id}/live-runs" 200
        runs::list_issue_live_runs(ListOnIssue) -> Vec<Run>;
    /// Read the run that is on a task now, or else the next.
    GET "/issues/{id}/active-run" 200
        runs::get_active_run(IssuePath) -> Option<Run>;
    /// Read a run.
    GET "/heartbeat-runs/{id}" 200
        runs::get_run(RecordPath<RunId>) -> Run;
    /// Stop a run and everything that it started. For the board.
    POST "/heartbeat-runs/{id}/cancel" 200
        runs::cancel_run(RecordPath<RunId>) -> Run;
    /// End the calling run, as an HTTP adapter does after answering 202.
    POST "/heartbeat-runs/{id}/finish" 200
        runs::finish_run(FinishRun) -> Run;
    /// List a run's events, oldest first.
    GET "/heartbeat-runs/{id}/events" 200
        runs::list_run_events(ListRunEvents) -> Vec<RunEvent>;
    /// Read part of a run's log.
    GET "/heartbeat-runs/{id}/log" 200
        runs::get_run_log(GetLog) -> Log;
    /// Read a run's events and the end of its output, as one text.
    GET "/heartbeat-runs/{id}/transcript" 200
        runs::get_run_transcript(RecordPath<RunId>) -> Transcript;
    /// Read what a run's transcript has gained since an earlier reply.
    GET "/heartbeat-runs/{id}/output" 200
        runs::get_run_output(GetRunOutput) -> TranscriptPart, internal;
    /// Read a page of what an engine said and did, with its plan and its answer.
    GET "/heartbeat-runs/{id}/timeline" 200
        runs::get_timeline(GetTimeline) -> Timeline;
    /// List the tasks that a reader of the run must read.
    GET "/heartbeat-runs/{id}/issues" 200
        runs::list_run_issues(ListRunIssues) -> Vec<RunIssue>;

    /// List the workspaces that you can read, newest first.
    GET "/companies/{companyId}/execution-workspaces" 200
        runs::list_execution_workspaces(ListWorkspaces) -> Vec<ExecutionWorkspace>;
    /// Read a workspace.
    GET "/execution-workspaces/{id}" 200
        runs::get_execution_workspace(RecordPath<WorkspaceId>) -> ExecutionWorkspace;
    /// List one folder of a workspace.
    GET "/execution-workspaces/{id}/files" 200
        runs::list_workspace_files(ListWorkspaceFiles) -> WorkspaceFiles;
    /// Rename, relink or archive a workspace. For the board.
    PATCH "/execution-workspaces/{id}" 200
        runs::update_execution_workspace(UpdateWorkspace) -> ExecutionWorkspace;
    /// List what was done to a workspace, newest first.
    GET "/execution-workspaces/{id}/workspace-operations" 200
        runs::list_workspace_operations(ListOperations) -> Vec<WorkspaceOperation>;
    /// List what was done to a workspace for one run.
    GET "/heartbeat-runs/{id}/workspace-operations" 200
        runs::list_run_operations(ListOperations) -> Vec<WorkspaceOperation>;
    /// Read an operation's log.
    GET "/workspace-operations/{id}/log" 200
        runs::get_operation_log(GetLog) -> Log;
}
