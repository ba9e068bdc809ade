use foldback_model::approvals::{AddApprovalComment, Approval, ApprovalComment, ApprovalPageData, ApprovalPath, ApprovalRevision, ApprovalSummary, CreateApproval, Decision, GetApprovalPage, LinkApproval, LinkedApproval, LinkedIssue, ListApprovalComments, ListApprovalIssues, ListApprovalRevisions, ListApprovals, ListIssueApprovals, ResubmitApproval, SearchApprovals, UnlinkApproval};
use foldback_model::agents::{Agent, AgentOptions, GetAgentOptions, Hire, HireAgent};
use foldback_model::{Done};

operations! {
    tag "agents":

    /// Hire an agent. It waits for the board's approval if the company asks for that.
    POST "/companies/{companyId}/agent-hires" 201
        approvals::hire_agent(HireAgent) -> Hire, tool;
    /// Create an agent at once. Refused if the company approves new agents.
    POST "/companies/{companyId}/agents" 201
        approvals::create_agent(HireAgent) -> Agent;
    /// Hire an agent, and approve it in the same step if you are the only member of the board.
    POST "/companies/{companyId}/hiring-form" 201
        approvals::submit_hire(HireAgent) -> Hire, internal;
    /// Learn which commands, variables and origins an agent may be given on this server. For the board.
    GET "/companies/{companyId}/hiring-form" 200
        approvals::get_agent_options(GetAgentOptions) -> AgentOptions, internal;

    tag "approvals":

    /// Ask the board for an approval, linked to the tasks named.
    POST "/companies/{companyId}/approvals" 201
        approvals::create_approval(CreateApproval) -> Approval, tool;
    /// List the approvals that you can read, newest first.
    GET "/companies/{companyId}/approvals" 200
        approvals::list_approvals(ListApprovals) -> Vec<Approval>;
    /// Find approvals by words of their titles, newest first. For people.
    GET "/companies/{companyId}/approvals/search" 200
        approvals::search_approvals(SearchApprovals) -> Vec<ApprovalSummary>, internal;
    /// Read an approval with its text rendered, its last changes, its tasks and its comments. For people.
    GET "/approvals/{id}/page" 200
        approvals::get_approval_page(GetApprovalPage) -> ApprovalPageData, internal, heavy_read;
    /// Read an approval.
    GET "/approvals/{id}" 200
        approvals::get_approval(ApprovalPath) -> Approval, tool;
    /// Approve. A hired agent starts work. For the board.
    POST "/approvals/{id}/approve" 200
        approvals::approve(Decision) -> Approval;
    /// Reject. A hired agent is terminated. For the board.
    POST "/approvals/{id}/reject" 200
        approvals::reject(Decision) -> Approval;
    /// Send it back to its requester. For the board.
    POST "/approvals/{id}/request-revision" 200
        approvals::request_revision(Decision) -> Approval;
    /// Put it before the board again after a revision was requested. Only its requester, or the person they acted for, changes the payload.
    POST "/approvals/{id}/resubmit" 200
        approvals::resubmit_approval(ResubmitApproval) -> Approval, tool;
    /// Cancel it. A hired agent is terminated. For its requester, and the person they acted for.
    POST "/approvals/{id}/withdraw" 200
        approvals::withdraw_approval(Decision) -> Approval;

    /// List an approval's earlier payloads, each with the note that it got, newest first.
    GET "/approvals/{id}/revisions" 200
        approvals::list_approval_revisions(ListApprovalRevisions) -> Vec<ApprovalRevision>;
    /// Comment on an approval.
    POST "/approvals/{id}/comments" 201
        approvals::add_approval_comment(AddApprovalComment) -> ApprovalComment, tool;
    /// List an approval's comments, oldest first.
    GET "/approvals/{id}/comments" 200
        approvals::list_approval_comments(ListApprovalComments) -> Vec<ApprovalComment>, tool;

    /// List the linked tasks that you can read, latest link first.
    GET "/approvals/{id}/issues" 200
        approvals::list_approval_issues(ListApprovalIssues) -> Vec<LinkedIssue>;
    /// List the linked approvals that you can read, latest link first.
    GET "/issues/{id}/approvals" 200
        approvals::list_issue_approvals(ListIssueApprovals) -> Vec<LinkedApproval>;
    /// Link an approval to a task. A link by its requester limits it, for good, to the task's readers.
    POST "/issues/{id}/approvals" 201
        approvals::link_approval(LinkApproval) -> Vec<LinkedApproval>;
    /// Remove a link, if there is one.
    DELETE "/issues/{id}/approvals/{approvalId}" 200
        approvals::unlink_approval(UnlinkApproval) -> Done;
}
