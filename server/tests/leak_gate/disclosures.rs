//! All that may differ between the two worlds. Each entry is a row of the table in `docs/privacy.md`.
//!
//! Three more things are made equal by the set-up, and so need no entry:
//!
//! - **Gaps in task numbers.** The twin skips the numbers that private tasks take.
//! - **Hidden work above a shared task.** The grantees' twin has an empty task above the child, with the same readers
//!   and a pause. That accounts for the bare `parentId` and `projectId`, for who inherits, and for the hold.
//! - **Timing.** When a key was last used, and that Scout is running.

use foldback_testkit::*;

use crate::observation::Observation;
use crate::probes::Probe;
use crate::world::Outsider;

/// A probe lists those that its reply may hold. Anywhere else, they are reported.
#[derive(Clone, Copy, PartialEq)]
pub enum Disclosure {
    /// The id and identifier of a hidden task at the other end of a blocker or a mention.
    LockedStubs,
    /// A hidden run as a row with its agent, status, times and cost.
    RedactedRuns,
    /// The same rows of a readable task in short: their number and length, and those that a pause would stop.
    RunsOfTask,
    /// The bare id of a hidden run on a readable record.
    RunIds,
    /// Company-wide totals of tasks, approvals, runs and spending.
    Totals,
    /// For admins: who did what and when, without text.
    AuditLog,
    /// For admins: the identifiers of private work that has no owner.
    Orphans,
    /// For admins: that a message about a hidden task was queued.
    Deliveries,
    /// For admins: the task itself. The gate does not send them this probe.
    BreakGlass,
}

const REDACTED_RUN_FIELDS: &[&str] = &[
    "id",
    "companyId",
    "agentId",
    "agentName",
    "adapterType",
    "invocationSource",
    "status",
    "startedAt",
    "finishedAt",
    "createdAt",
    "updatedAt",
    "durationMs",
    "costUsd",
    "usageJson",
    "redacted",
];
const TOTAL_FIELDS: &[&str] = &[
    "tasks",
    "pendingApprovals",
    "runActivity",
    "monthSpendCents",
    "monthUtilizationPercent",
    "inbox",
    "approvals",
    "spendCents",
    "hasUnmetered",
    "utilizationPercent",
    "days",
    "costCents",
    "observedAmount",
];

/// Takes out of a reply what the probe may disclose to this outsider.
pub fn remove(probe: &Probe, outsider: &Outsider, seen: &mut Observation) {
    for disclosure in probe.disclosures {
        if disclosure.is_for_admins() && !outsider.is_admin {
            continue;
        }
        // HTML cannot be taken apart like this. The operations that fill such a page are still compared.
        let mut json = serde_json::from_str(&seen.body).unwrap_or_default();
        disclosure.remove_from(&mut json);
        seen.body = json.to_string();
    }
    // This total comes with every company and agent.
    seen.body = with_zeros(&seen.body, "spentMonthlyCents", ',');
}

impl Disclosure {
    fn is_for_admins(self) -> bool {
        matches!(
            self,
            Self::AuditLog | Self::Orphans | Self::Deliveries | Self::BreakGlass
        )
    }

    fn remove_from(self, json: &mut Value) {
        match self {
            Self::LockedStubs => {
                remove_rows(json, &|row| is_stub(row) || is_mention_of_stub(row));
                // These two are worked out from the stubs.
                clear_fields(json, &["blockerAttention", "referencedIssueIdentifiers"]);
            }
            Self::RedactedRuns => remove_rows(json, &|row| {
                row["redacted"] == true && has_only(row, REDACTED_RUN_FIELDS)
            }),
            Self::RunsOfTask => clear_fields(json, &["runCount", "runtimeMs", "activeRuns"]),
            Self::RunIds => clear_fields(json, &["runId"]),
            Self::Totals => clear_fields(json, TOTAL_FIELDS),
            Self::AuditLog => *json = Value::Null,
            Self::Orphans => {
                remove_rows(json, &|row| has_only(row, &["id", "identifier"]));
                clear_fields(json, &["orphanCount"]);
            }
            Self::Deliveries => remove_rows(json, &|row| {
                row["issueId"].is_null() && row["issueIdentifier"].is_null()
            }),
            Self::BreakGlass => {}
        }
    }
}

fn is_stub(row: &Value) -> bool {
    let fields = ["id", "identifier", "locked", "terminalBlockers"];
    let shows_chain = row["terminalBlockers"].get(0).is_some();
    row["locked"] == true && has_only(row, &fields) && !shows_chain
}

/// It may say where the mention is only if that is in the readable task.
fn is_mention_of_stub(row: &Value) -> bool {
    let is_in_readable_task = row["sources"][0]["sourceRecordId"] == "$blocked";
    is_stub(&row["issue"]) && (is_in_readable_task || has_only(row, &["issue"]))
}

fn has_only(row: &Value, allowed: &[&str]) -> bool {
    row.as_object()
        .is_some_and(|fields| fields.keys().all(|name| allowed.contains(&name.as_str())))
}

/// At any depth. A row that stands alone, and not in a list, becomes null.
fn remove_rows(json: &mut Value, is_disclosed: &dyn Fn(&Value) -> bool) {
    if json.is_object() && is_disclosed(json) {
        *json = Value::Null;
    }
    match json {
        Value::Array(items) => {
            items.retain(|item| !is_disclosed(item));
            for item in items {
                remove_rows(item, is_disclosed);
            }
        }
        Value::Object(fields) => {
            for value in fields.values_mut() {
                remove_rows(value, is_disclosed);
            }
        }
        _ => {}
    }
}

/// At any depth.
fn clear_fields(json: &mut Value, names: &[&str]) {
    match json {
        Value::Array(items) => {
            for item in items {
                clear_fields(item, names);
            }
        }
        Value::Object(fields) => {
            fields.retain(|name, _| !names.contains(&name.as_str()));
            for value in fields.values_mut() {
                clear_fields(value, names);
            }
        }
        _ => {}
    }
}

/// Turns each number between a `start` and the next `end` into 0.
fn with_zeros(text: &str, start: &str, end: char) -> String {
    let mut parts = text.split(start);
    let mut kept = parts.next().unwrap().to_owned();
    for part in parts {
        let (span, rest) = part.split_at(part.find(end).unwrap_or(part.len()));
        kept += start;
        let mut in_number = false;
        for character in span.chars() {
            if !character.is_ascii_digit() {
                kept.push(character);
            } else if !in_number {
                kept.push('0');
            }
            in_number = character.is_ascii_digit();
        }
        kept += rest;
    }
    kept
}
