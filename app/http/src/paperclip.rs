//! What Paperclip's clients send that Foldback has no use for. The fields that they expect in replies are in
//! `foldback_model::paperclip`.

/// A write that has no use for one of these ignores it.
pub const IGNORED_FIELDS: &[&str] = &[
    "allowDuplicate",
    "biller",
    "billingCode",
    "billingType",
    "costStatus",
    "forceFreshSession",
    "goalId",
    "goalIds",
    "healthStatus",
    "idempotencyKey",
    "interrupt",
    "labelIds",
    "refreshPolicy",
    "releasePolicy",
    "requestDepth",
    "requestedCompanyId",
    "resume",
    "workMode",
];
