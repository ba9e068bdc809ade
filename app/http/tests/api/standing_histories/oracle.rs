//! Judges a company by what the rest of the API shows: tasks, runs, blockers, approvals, agents and inboxes.

use std::collections::BTreeSet;

use foldback_testkit::*;

use super::scene::Scene;
use crate::standing::{inbox, standing_of};

const KINDS_ABOUT_A_TASK: [&str; 4] = ["stalled_task", "failed_run", "review", "blocker_attention"];

struct Facts {
    tasks: Value,
    live_runs: Value,
    agents: Value,
    /// Each person with their items.
    inboxes: Vec<(Client, Value)>,
}

pub async fn check(scene: &mut Scene) {
    let owner = scene.acme.owner.clone();
    let mut facts = Facts {
        tasks: owner.get("C/issues?limit=200").await.is(200),
        live_runs: owner.get("C/live-runs?limit=200").await.is(200),
        agents: owner.get("C/agents").await.is(200),
        inboxes: Vec::new(),
    };
    for person in &scene.people {
        facts.inboxes.push((person.clone(), inbox(person).await));
    }
    let mut outcome = no_task_is_unseen(scene, &facts).await;
    if outcome.is_ok() {
        outcome = no_alarm_is_false(scene, &facts).await;
    }
    if let Err((task, fault)) = outcome {
        let standing = standing_of(&owner, &task).await;
        scene.note(format!("{task} {fault}. It stands so: {standing}"));
        panic!("{}", scene.history());
    }
}

/// A task, and what is wrong with it.
type Fault = (String, &'static str);

fn is_unfinished(task: &Value) -> bool {
    task["status"] != "done" && task["status"] != "cancelled"
}

/// A wait for other tasks counts only if it leads to one that rests on something else, so a circle does not.
async fn no_task_is_unseen(scene: &mut Scene, facts: &Facts) -> Result<(), Fault> {
    let owner = scene.acme.owner.clone();
    let mut moving = BTreeSet::new();
    let mut waiting = Vec::new();
    for task in facts.tasks.items() {
        let id = task["id"].text();
        if !is_unfinished(task) || task["status"] == "backlog" || task["assigneeAgentId"].is_null()
        {
            continue;
        }
        match ground_of(scene, facts, task).await {
            Some(ground) => {
                *scene.grounds.entry(ground).or_insert(0) += 1;
                moving.insert(id.to_owned());
            }
            None => waiting.push((id.to_owned(), awaited_by(&owner, facts, id).await)),
        }
    }
    while let Some(index) = waiting
        .iter()
        .position(|(_, awaited)| !awaited.is_disjoint(&moving))
    {
        *scene.grounds.entry("other tasks").or_insert(0) += 1;
        moving.insert(waiting.swap_remove(index).0);
    }
    match waiting.pop() {
        Some((id, _)) => Err((id, "has no run, no wait that can end, and no inbox item")),
        None => Ok(()),
    }
}

/// Its blockers and its subtasks.
async fn awaited_by(owner: &Client, facts: &Facts, id: &str) -> BTreeSet<String> {
    let detail = owner.issue(id).await;
    let subtasks = facts
        .tasks
        .items()
        .iter()
        .filter(|task| task["parentId"] == id);
    let awaited = subtasks.chain(detail["blockedBy"].items());
    awaited.map(|task| task["id"].text().to_owned()).collect()
}

async fn ground_of(scene: &Scene, facts: &Facts, task: &Value) -> Option<&'static str> {
    let owner = &scene.acme.owner;
    let id = task["id"].text();
    let items = facts.inboxes.iter().flat_map(|(_, items)| items.items());
    let items = Vec::from_iter(items);
    let is_told = |item: &&Value| item["relatedIssue"]["id"] == id && item["cause"].is_string();
    let is_asked = |item: &&Value| {
        item["relatedIssue"]["id"] == id && item["sourceKind"] == "issue_thread_interaction"
    };
    if has_run(&facts.live_runs, task) {
        return Some("run");
    } else if items.iter().any(is_told) {
        return Some("inbox");
    } else if items.iter().any(is_asked) {
        return Some("question");
    }

    let detail = owner.issue(id).await;
    if detail["treeControl"]["activePauseHold"].is_object() {
        return Some("hold");
    }
    // A terminated agent is not listed, and no wait ends for it.
    let mut agents = facts.agents.items().iter();
    let agent = agents
        .find(|agent| agent["id"] == task["assigneeAgentId"] && agent["status"] != "terminated")?;
    let mut blockers = detail["blockedBy"].items().iter();
    if blockers.any(|blocker| is_unfinished(blocker) && blocker["visibility"] == "private") {
        return Some("hidden blocker");
    }
    let approvals = owner.get(&format!("issues/{id}/approvals")).await.is(200);
    let approvals = approvals.each("id");
    if items
        .iter()
        .any(|item| approvals.contains(&item["subject"]["id"].text()))
    {
        return Some("approval");
    }

    if task["status"] == "in_review" || task["status"] == "blocked" {
        return None;
    }
    let is_suspended = task["visibility"] == "private"
        && items.iter().any(|item| {
            item["sourceKind"] == "agent_changed" && item["subject"]["id"] == agent["id"]
        });
    let is_waited_for = agent["status"] == "paused"
        || agent["id"] == scene.remote
        || is_suspended
        || is_over_budget(owner).await;
    is_waited_for.then_some("agent")
}

async fn is_over_budget(owner: &Client) -> bool {
    let company = owner.get("C").await.is(200);
    let budget = company["budgetMonthlyCents"].as_f64().unwrap();
    budget > 0.0 && company["spentMonthlyCents"].as_f64().unwrap() >= budget
}

fn has_run(live_runs: &Value, task: &Value) -> bool {
    let mut runs = live_runs.items().iter();
    runs.any(|run| run["issueId"] == task["id"] && run["agentId"] == task["assigneeAgentId"])
}

/// A stall is in one inbox, once, only while it is true, and the task's page agrees.
async fn no_alarm_is_false(scene: &mut Scene, facts: &Facts) -> Result<(), Fault> {
    let mut told = BTreeSet::new();
    for (person, items) in &facts.inboxes {
        let items = items.items();
        for item in items.iter().filter(|item| item["cause"].is_string()) {
            let task = &item["relatedIssue"];
            let id = task["id"].text().to_owned();
            let about_it = items.iter().filter(|other| {
                other["relatedIssue"]["id"] == id
                    && KINDS_ABOUT_A_TASK.contains(&other["sourceKind"].text())
            });
            if !told.insert(id.clone()) || about_it.count() > 1 {
                return Err((id, "has two inbox items"));
            }
            if !is_unfinished(task)
                || task["status"] == "backlog"
                || task["assigneeAgentId"].is_null()
            {
                return Err((id, "has a stall, but no agent is to work on it"));
            }
            if has_run(&facts.live_runs, task) {
                let visible = person.get("C/live-runs?limit=200").await.is(200);
                if has_run(&visible, task) {
                    return Err((id, "has a stall and a run"));
                }
            }
            // One in three, to keep the test quick.
            if scene.dice.below(3) == 0 && standing_of(person, &id).await["cause"] != item["cause"]
            {
                return Err((id, "has another cause on its page than in the inbox"));
            }
        }
    }
    Ok(())
}
