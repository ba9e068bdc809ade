//! Labels, due dates and goals on tasks.

mod agents;
mod editing;
mod filters;
mod history;
mod views;

use foldback_testkit::*;

/// Creates a label and returns its id.
async fn label(client: &Client, name: &str) -> String {
    let label = client.post("C/labels", json!({ "name": name })).await;
    label.is(201)["id"].text().into()
}

/// Creates a goal and returns its id.
async fn goal(client: &Client, title: &str) -> String {
    let goal = client.post("C/goals", json!({ "title": title })).await;
    goal.is(201)["id"].text().into()
}
