//! Labels, goals and a due date, on open work and on hidden work. Only hidden work has `$quiet_label` and `$quiet_goal`.

use foldback_testkit::*;

use super::World;

const LONG_AGO: &str = "2020-01-15";

pub async fn add_open(world: &mut World) {
    for (name, text) in [("$label", "Bug"), ("$quiet_label", "Legal")] {
        let label = json!({ "name": text });
        world.create(name, "C/labels", label).await;
    }
    let goal = json!({ "title": "Grow" });
    world.create("$goal", "C/goals", goal).await;
    let subgoal = json!({ "title": "Expand", "parentId": "$goal" });
    world.create("$quiet_goal", "C/goals", subgoal).await;
    for task in ["$open", "$subtask"] {
        track(world, task).await;
    }
}

pub async fn track(world: &World, task: &str) {
    let fields = json!({ "labelIds": ["$label"], "goalId": "$goal", "dueDate": LONG_AGO });
    world.patch(&format!("issues/{task}"), fields).await;
}

pub async fn add_hidden(world: &World) {
    track(world, "$task").await;
    let fields = json!({ "labelIds": ["$label", "$quiet_label"], "goalId": "$quiet_goal", "dueDate": LONG_AGO });
    world.patch("issues/$sibling", fields).await;
    let goals = json!({ "goalIds": ["$goal", "$quiet_goal"] });
    world.patch("projects/$project", goals).await;
}
