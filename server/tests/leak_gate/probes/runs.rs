//! Runs, their workspaces, and what they cost.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};
use crate::disclosures::Disclosure::{RedactedRuns, RunsOfTask, Totals};

const HIDDEN_RUNS: &[&str] = &[
    "$run",
    "$task_reader_run",
    "$project_reader_run",
    "$early_reader_run",
];
const TASKS_WITH_HIDDEN_RUNS: &[&str] = &["$worked", "$worked_on_project", "$worked_early"];

fn on_hidden_runs(probe: Probe) -> Vec<Probe> {
    probe.for_each("id", HIDDEN_RUNS)
}

pub fn probes(name: &str) -> Vec<Probe> {
    all![runs(name), workspaces(name), costs(name)]
}

fn runs(name: &str) -> Vec<Probe> {
    let with_runs = bare().shows(&["HUSHwake"]).discloses(&[RedactedRuns]);
    match name {
        "wake_agent" | "invoke_heartbeat" => all![
            probe(json!({ "id": "$agent", "payload": { "issueId": "$identifier" } })),
            bare().for_each("id", &["$pending_agent", "$pending_key"]),
            probe(json!({ "id": "$agent", "payload": { "issueId": "$open" } })).writes(),
        ],
        "checkout_issue" => {
            probe(json!({ "agentId": "$agent", "expectedStatuses": ["backlog"] })).on_task()
        }
        "release_issue" => bare().on_task(),
        "list_runs" => all![with_runs.shows(&["HUSHwake", "HUSHerror", "ACM-101"])],
        "list_live_runs" => all![with_runs],
        "list_issue_runs" => all![
            bare().on_task(),
            with_runs.for_each("id", TASKS_WITH_HIDDEN_RUNS),
            bare().succeeds().for_each("id", &["$open", "$routine"]),
        ],
        "list_issue_live_runs" | "get_active_run" => {
            all![bare().on_task(), with_runs.for_each("id", &["$worked"])]
        }
        "get_run" => all![
            on_hidden_runs(bare().shows(&["HUSHwake"])),
            on("$run").shows(&["HUSHresponse", "HUSHerror"]),
            bare()
                .succeeds()
                .for_each("id", &["$open_run", "$outsiders_run"]),
        ],
        "cancel_run" | "finish_run" => on_hidden_runs(bare()),
        "list_run_events" => all![
            on_hidden_runs(bare().shows(&["HUSHevent"])),
            on("$outsiders_run").succeeds()
        ],
        "get_run_log" => on_hidden_runs(bare().shows(&["HUSHlog"])),
        "get_run_transcript" | "get_run_output" => {
            on_hidden_runs(bare().shows(&["HUSHlog", "HUSHevent"]))
        }
        "get_timeline" => all![
            on_hidden_runs(bare().shows(&["HUSHstep", "HUSHevent"])),
            on_hidden_runs(probe(json!({ "after": "0.0.0" })).shows(&["HUSHstep", "HUSHevent"])),
            on_hidden_runs(probe(json!({ "before": "100000.0.0" })).shows(&["HUSHstep"])),
            on("$outsiders_run").succeeds(),
        ],
        "list_run_issues" => all![on_hidden_runs(bare()), on("$run").shows(&["HUSHtitle"])],
        _ => Vec::new(),
    }
}

fn workspaces(name: &str) -> Vec<Probe> {
    match name {
        "list_run_operations" => on_hidden_runs(bare().shows(&["workspace_provision"])),
        "list_execution_workspaces" => all![
            bare().shows(&["HUSHfolder"]),
            probe(json!({ "issueId": "$worked" })).shows(&["HUSHfolder"]),
            probe(json!({ "issueId": "$identifier" })),
        ],
        "get_execution_workspace" => all![on("$workspace").shows(&["HUSHfolder"])],
        "list_workspace_files" => all![
            on("$workspace").shows(&["HUSHfile"]),
            probe(json!({ "id": "$workspace", "path": "out" })).shows(&["result.txt"]),
        ],
        "download_workspace_file" => {
            all![
                probe(json!({ "id": "$workspace", "path": "out/result.txt" }))
                    .shows(&["HUSHbytes"])
            ]
        }
        "update_execution_workspace" => {
            all![probe(json!({ "id": "$workspace", "status": "archived" }))]
        }
        "list_workspace_operations" => all![on("$workspace").shows(&["$operation"])],
        "get_operation_log" => all![on("$operation").shows(&["$workspace"])],
        _ => Vec::new(),
    }
}

fn costs(name: &str) -> Vec<Probe> {
    let cost = probe(json!({ "agentId": "$agent", "provider": "x", "model": "x", "costCents": 1 }));
    match name {
        "report_cost" => all![
            cost.clone().for_each("issueId", &["$task"]),
            cost.clone().for_each("projectId", &["$project"]),
            cost.clone().for_each("heartbeatRunId", &["$run"]),
            cost.for_each("agentId", &["$pending_agent"]),
        ],
        "get_issue_costs" => all![
            bare().on_task(),
            on("$open").shows(&["4242"]),
            on("$lone"),
            on("$worked_early").discloses(&[RunsOfTask]),
        ],
        "get_cost_summary" | "list_costs_by_agent" | "get_budget_overview" => {
            all![bare().discloses(&[Totals])]
        }
        "set_company_budget" => all![probe(json!({ "budgetMonthlyCents": 0 })).writes()],
        "resolve_budget_incident" => {
            all![probe(json!({ "id": "$unused", "action": "keep_paused" })).refused_with(404)]
        }
        _ => Vec::new(),
    }
}
