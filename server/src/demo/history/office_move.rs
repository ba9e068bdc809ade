//! A private project whose innermost task is read for every kind of reason, one of which will end.

use foldback_model::{AgentId, IssueId};
use foldback_service::{approvals, issues, projects};
use serde_json::json;

use super::past::Past;
use crate::demo::sample::{Sample, input};

const SHARE_DAYS: i64 = 14;

pub async fn add(past: &Past<'_>, scribe: AgentId) -> anyhow::Result<()> {
    let Sample {
        olivia, adam, maya, ..
    } = past.sample;
    let project = json!({
        "name": "Relocation",
        "visibility": "private",
        "status": "completed",
        "description": "Private until the staff have been told.",
    });
    let project = past.sample.create_project(olivia, project).await?;
    let member = json!({ "id": project, "subjectType": "user", "subjectId": adam.user_id() });
    projects::add_project_member(olivia, input(member)?).await?;

    let choice = json!({
        "title": "Choose the new building",
        "projectId": project,
        "priority": "high",
        "assigneeUserId": olivia.user_id(),
    });
    let choice = past.create_task(olivia, choice, past.ago(2, 300)).await?;
    let share = json!({
        "id": choice,
        "subjectType": "user",
        "subjectId": maya.user_id(),
        "expiresAt": past.ago(-SHARE_DAYS, 0),
    });
    issues::share_issue(olivia, input(share)?).await?;

    compare_leases(past, scribe, choice).await?;
    let done = json!({ "id": choice, "status": "done" });
    issues::update_issue(olivia, input(done)?).await?;
    past.backdate(choice, past.ago(1, 30)).await
}

async fn compare_leases(past: &Past<'_>, scribe: AgentId, parent: IssueId) -> anyhow::Result<()> {
    let olivia = &past.sample.olivia;
    let task = json!({
        "title": "Compare the three leases",
        "parentId": parent,
        "description": "We need room for **40 desks** by spring.\n\n\
                        - [x] Harbour Street\n- [x] Mill Lane\n- [x] Station Square",
    });
    let work = past.assign(olivia, scribe, task, past.ago(2, 280)).await?;

    let run = past.start(&work, past.ago(2, 240)).await?;
    let request = past.sample.company_input(json!({
        "type": "request_board_approval",
        "payload": {
            "title": "Sign the lease for Mill Lane",
            "summary": "Mill Lane costs **12% less** than the others, and we can leave after two years.",
        },
        "issueId": work.task_id,
        "relationship": "blocks",
    }))?;
    let approval = approvals::create_approval(&run.agent, request).await?;
    past.succeed(run, 463, "Read the three leases.").await?;

    approvals::approve(olivia, input(json!({ "id": approval.value.id }))?).await?;
    past.backdate(work.task_id, past.ago(1, 120)).await?;

    let run = past.start(&work, past.ago(1, 100)).await?;
    let report = "The board chose Mill Lane. I have told the other two landlords.";
    past.complete(run, 176, report).await
}
