use foldback_model::*;

operations! {
    /// Say who would gain and lose tasks by an update, a share or a revocation. It changes nothing. For the task's manager.
    POST "/issues/{id}/access-preview" 200 oversight::preview_access(PreviewAccess) -> AccessChange;
    /// Say who would gain and lose tasks by a change to a project. It changes nothing. For the project's manager.
    POST "/projects/{id}/access-preview" 200 oversight::preview_project_access(PreviewProjectAccess) -> AccessChange;
    /// End every reason that someone holds on a private task and below it, as far as you manage. What they were responsible for passes to you.
    POST "/issues/{id}/remove-access" 200 oversight::remove_access(RemoveAccess) -> AccessChange;
    /// End every reason that someone holds on a project and its tasks, as far as you manage. What they were responsible for passes to you.
    POST "/projects/{id}/remove-access" 200 oversight::remove_project_access(RemoveProjectAccess) -> AccessChange;
    /// Say whether a person or an agent reads a task, and why. For its manager.
    GET "/issues/{id}/access-explain" 200 oversight::explain_access(ExplainAccess) -> Explanation;
    /// List who gained and lost a task, and its break-glass reads, newest first. For its manager.
    GET "/issues/{id}/access-history" 200 oversight::list_access_history(ListOnIssue) -> Vec<AccessEvent>;

    /// List the reasons on the private tasks that you manage.
    GET "/companies/{companyId}/access-review/rows" 200 oversight::list_access_review(ListReview) -> Vec<ReviewRow>;
    /// End several grants, or none if any is refused, and say who loses tasks by it.
    POST "/companies/{companyId}/access-review/revoke" 200 oversight::revoke_grants(RevokeGrants) -> AccessChange;

    /// List the private tasks and projects that have no active owner. For admins.
    GET "/companies/{companyId}/orphaned-work" 200 oversight::list_orphans(ListOrphans) -> Vec<Orphan>;
    /// Give such work an owner, which leaves a notice on it. For admins.
    POST "/companies/{companyId}/orphaned-work/appoint" 200 oversight::appoint_owner(AppointOwner) -> Done;

    /// Read the head of the audit log's hash chain. For admins.
    GET "/companies/{companyId}/audit/head" 200 audit::get_audit_head(GetCompany) -> AuditHead;
}
