use foldback_model::audit::{AuditEvent, AuditHead, ListAuditEvents};
use foldback_model::companies::{GetCompany};

operations! {
    tag "audit":

    /// List a company's changes, newest first. For admins.
    GET "/companies/{companyId}/audit" 200
        audit::list_audit_events(ListAuditEvents) -> Vec<AuditEvent>;

    /// Read the head of the audit log's hash chain. For admins.
    GET "/companies/{companyId}/audit/head" 200
        audit::get_audit_head(GetCompany) -> AuditHead;
}
