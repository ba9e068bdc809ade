use foldback_testkit::{Value, json};

use super::Probe::{self, Guarded, Shows, Unrelated};
use super::{and, in_company, merged, on_task};

/// The run on the private task, and the one on the open task that merely read it.
fn on_runs(fields: Value, markers: &'static [&'static str]) -> Vec<Probe> {
    ["$run", "$spill"]
        .map(|id| Shows(merged(&fields, "id", id), markers))
        .into()
}

pub fn of_runs(name: &str) -> Option<Vec<Probe>> {
    let on_runs_unread = || {
        ["$run", "$spill"]
            .map(|id| Guarded(json!({ "id": id })))
            .into()
    };
    let cost = |field: &str, value: &str| {
        Guarded(merged(
            &in_company(
                json!({ "agentId": "$agent", "provider": "x", "model": "x", "costCents": 1 }),
            ),
            field,
            value,
        ))
    };
    Some(match name {
        "wake_agent" | "invoke_heartbeat" => {
            vec![Guarded(
                json!({ "id": "$agent", "payload": { "issueId": "$identifier" } }),
            )]
        }
        "checkout_issue" => {
            on_task(json!({ "agentId": "$agent", "expectedStatuses": ["backlog"] }))
        }
        "release_issue" => on_task(json!({})),
        "list_runs" => vec![Shows(
            in_company(json!({})),
            &["MARKwake", "MARKerror", "ACM-2"],
        )],
        "list_live_runs" => vec![Shows(in_company(json!({})), &["MARKwake"])],
        "list_issue_runs" | "list_issue_live_runs" | "get_active_run" => and(
            on_task(json!({})),
            [Shows(json!({ "id": "$open" }), &["MARKwake"])],
        ),
        "get_run" => and(
            on_runs(json!({}), &["MARKwake"]),
            [Shows(
                json!({ "id": "$run" }),
                &["MARKresponse", "MARKerror"],
            )],
        ),
        "cancel_run" | "finish_run" => on_runs_unread(),
        "list_run_events" => on_runs(json!({}), &["MARKevent"]),
        "get_run_log" => on_runs(json!({}), &["MARKlog"]),
        "get_run_transcript" => on_runs(json!({}), &["MARKlog", "MARKevent"]),
        "list_run_issues" => on_runs(json!({}), &["MARKtitle"]),
        "list_run_operations" => on_runs(json!({}), &["workspace_provision"]),
        "list_execution_workspaces" => [json!({}), json!({ "issueId": "$identifier" })]
            .map(|filter| Shows(in_company(filter), &["MARKfolder"]))
            .into(),
        "get_execution_workspace" => vec![Shows(json!({ "id": "$workspace" }), &["MARKfolder"])],
        "update_execution_workspace" => {
            vec![Guarded(json!({ "id": "$workspace", "status": "archived" }))]
        }
        "list_workspace_operations" => vec![Shows(json!({ "id": "$workspace" }), &["$operation"])],
        "get_operation_log" => vec![Shows(json!({ "id": "$operation" }), &["$workspace"])],
        "report_cost" => vec![
            cost("issueId", "$task"),
            cost("projectId", "$project"),
            cost("heartbeatRunId", "$run"),
        ],
        "get_issue_costs" => and(
            on_task(json!({})),
            [Shows(json!({ "id": "$open" }), &["4242"])],
        ),
        "get_cost_summary" | "list_costs_by_agent" | "get_budget_overview" => {
            vec![Guarded(in_company(json!({})))]
        }
        "set_company_budget" => vec![Unrelated(in_company(json!({ "budgetMonthlyCents": 0 })))],
        "set_agent_budget" => vec![Unrelated(
            json!({ "id": "$agent", "budgetMonthlyCents": 0 }),
        )],
        "resolve_budget_incident" => vec![Unrelated(in_company(
            json!({ "id": "$unused", "action": "keep_paused" }),
        ))],
        _ => return None,
    })
}
