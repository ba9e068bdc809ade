use foldback_model::*;

operations! {
    /// List a company's approvals, newest first.
    GET "/companies/{companyId}/approvals" 200 approvals::list_approvals(ListApprovals) -> Vec<Approval>;
    /// Read an approval.
    GET "/approvals/{id}" 200 approvals::get_approval(GetApproval) -> Approval;
    /// Approve. A hired agent starts work. For the board.
    POST "/approvals/{id}/approve" 200 approvals::approve(Decision) -> Approval;
    /// Reject. A hired agent is terminated. For the board.
    POST "/approvals/{id}/reject" 200 approvals::reject(Decision) -> Approval;
}
