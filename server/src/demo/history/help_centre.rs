//! An open project that two agents finished, with a run on nearly every day and an approval that was sent back once.

use foldback_model::{AgentId, IssueId, ProjectId};
use foldback_service::{Caller, agents, approvals};
use serde_json::json;

use super::past::Past;
use super::staff::Staff;
use crate::demo::COMMAND;
use crate::demo::sample::input;

/// A task that needed nothing but runs.
struct Routine {
    title: &'static str,
    priority: &'static str,
    /// Oldest first.
    runs: &'static [Run],
}

/// How many days ago it was, what it cost in cents, and how it ended.
struct Run(i64, i32, Outcome);

enum Outcome {
    Progress(&'static str),
    Failure(&'static str),
    Done(&'static str),
    DoneByEngine,
}

use Outcome::{Done, DoneByEngine, Failure, Progress};

const GUIDE: Routine = Routine {
    title: "Write the getting-started guide",
    priority: "high",
    runs: &[
        Run(13, 212, Progress("Outlined six chapters.")),
        Run(12, 388, Progress("Drafted chapters one to three.")),
        Run(11, 64, Failure("The docs repository did not answer.")),
        Run(11, 431, Progress("Drafted chapters four to six.")),
        Run(10, 296, Done("The guide is live. I tried every step.")),
    ],
};
const QUESTIONS: Routine = Routine {
    title: "Find the twenty most common support questions",
    priority: "medium",
    runs: &[
        Run(12, 145, Progress("Read 600 of 1,900 requests.")),
        Run(10, 171, Progress("Read 1,300 of 1,900 requests.")),
        Run(9, 238, Done("Twenty questions cover **71%** of requests.")),
    ],
};
const ANSWERS: Routine = Routine {
    title: "Answer the common questions",
    priority: "medium",
    runs: &[
        Run(8, 352, Progress("Answered eight, all about invoices.")),
        Run(7, 274, Progress("Answered seven more.")),
        Run(6, 319, Done("All twenty have an article.")),
    ],
};
const BROKEN_LINKS: Routine = Routine {
    title: "Check every article for broken links",
    priority: "low",
    runs: &[
        Run(7, 96, Progress("Checked 80 articles.")),
        Run(5, 41, Failure("The link checker ran out of memory.")),
        Run(5, 133, Progress("Checked the other 64 articles.")),
        Run(4, 118, Done("Eleven links were broken. All are fixed.")),
    ],
};
const EFFECT: Routine = Routine {
    title: "Measure whether support requests fell",
    priority: "medium",
    runs: &[
        Run(2, 127, Progress("Counted the requests of each day.")),
        Run(1, 164, Progress("Grouped them by topic.")),
        Run(0, 0, DoneByEngine),
    ],
};

const FIRST_REQUEST: &str = "The new guide replaces the old manual, so I want to **delete** it.\n\n\
    | Pages | Visits a month | Plan |\n|---|--:|---|\n| Setting up | 1,240 | Delete |\n| Invoices | 310 | Delete |\n\n\
    ### Risks\n- Bookmarks will stop working.";
const SECOND_REQUEST: &str = "The new guide replaces the old manual, so I want to **archive** it.\n\n\
    | Pages | Visits a month | Plan |\n|---|--:|---|\n| Setting up | 1,240 | Forward to the guide |\n\
    | Invoices | 310 | Forward to the answers |\n\n\
    ### Risks\n- Bookmarks will keep working.\n- A copy stays in the archive for a year.";

pub async fn add(past: &Past<'_>, staff: &Staff) -> anyhow::Result<()> {
    let adam = &past.sample.adam;
    let maya = &past.sample.maya;
    let project = json!({
        "name": "Help centre",
        "status": "completed",
        "description": "Guides and answers for customers. Its runs and costs are sample data.",
    });
    let project_id = past.sample.create_project(adam, project).await?;
    let help_centre = HelpCentre { past, project_id };

    let guide = help_centre.work(adam, staff.scribe, &GUIDE).await?;
    help_centre.work(maya, staff.beacon, &QUESTIONS).await?;
    help_centre.work(adam, staff.scribe, &ANSWERS).await?;
    help_centre.work(maya, staff.beacon, &BROKEN_LINKS).await?;
    help_centre.retire_manual(staff.scribe, guide).await?;
    help_centre.work(maya, staff.beacon, &EFFECT).await?;
    Ok(())
}

struct HelpCentre<'a> {
    past: &'a Past<'a>,
    project_id: ProjectId,
}

impl<'a> HelpCentre<'a> {
    async fn work(
        &self,
        person: &'a Caller,
        agent_id: AgentId,
        routine: &Routine,
    ) -> anyhow::Result<IssueId> {
        let past = self.past;
        let first_day = routine.runs.first().map_or(0, |Run(days, ..)| *days);
        let task = json!({ "title": routine.title, "priority": routine.priority, "projectId": self.project_id });
        let created_at = past.ago(first_day, 180);
        let work = past.assign(person, agent_id, task, created_at).await?;
        for Run(days, cents, outcome) in routine.runs {
            // A failure comes before that day's second attempt.
            let minutes = if matches!(outcome, Failure(_)) {
                90
            } else {
                15
            };
            if matches!(outcome, DoneByEngine) {
                self.lend_engine(agent_id).await?;
            }
            let run = past.start(&work, past.ago(*days, minutes)).await?;
            match outcome {
                Progress(output) => past.succeed(run, *cents, output).await?,
                Failure(error) => past.fail(run, *cents, error).await?,
                Done(report) => past.complete(run, *cents, report).await?,
                DoneByEngine => {
                    past.complete_as_engine(run).await?;
                    self.take_engine_back(agent_id).await?;
                }
            }
        }
        Ok(work.task_id)
    }

    /// The command is never started.
    async fn lend_engine(&self, id: AgentId) -> anyhow::Result<()> {
        let change = json!({
            "id": id,
            "reason": "Try an engine",
            "adapterType": "acp",
            "adapterConfig": { "command": COMMAND, "model": "sample-model" },
        });
        agents::update_agent(&self.past.sample.adam, input(change)?).await?;
        Ok(())
    }

    /// Without a command, nothing wakes the agent.
    async fn take_engine_back(&self, id: AgentId) -> anyhow::Result<()> {
        let change = json!({
            "id": id,
            "reason": "The trial is over",
            "adapterType": "process",
            "adapterConfig": { "command": null, "model": null },
        });
        agents::update_agent(&self.past.sample.adam, input(change)?).await?;
        Ok(())
    }

    /// Scribe asks, Olivia sends the request back, Scribe changes it, and Olivia approves.
    async fn retire_manual(&self, scribe: AgentId, guide: IssueId) -> anyhow::Result<()> {
        let past = self.past;
        let adam = &past.sample.adam;
        let olivia = &past.sample.olivia;
        let title = "Retire the old manual";
        let task = json!({ "title": title, "projectId": self.project_id });
        let work = past.assign(adam, scribe, task, past.ago(4, 200)).await?;

        let run = past.start(&work, past.ago(4, 120)).await?;
        let request = past.sample.company_input(json!({
            "type": "request_board_approval",
            "payload": { "title": "Take the old manual offline", "summary": FIRST_REQUEST },
            "issueId": work.task_id,
            "relationship": "blocks",
        }))?;
        let approval = approvals::create_approval(&run.agent, request).await?;
        let id = approval.value.id;
        past.succeed(run, 187, "Asked the board.").await?;

        let link = json!({ "id": guide, "approvalId": id, "relationship": "context" });
        approvals::link_approval(olivia, input(link)?).await?;
        let note = "Customers have bookmarks. Forward them, and keep a copy.";
        let decision = json!({ "id": id, "decisionNote": note });
        approvals::request_revision(olivia, input(decision)?).await?;
        past.backdate(work.task_id, past.ago(3, 240)).await?;
        past.backdate(guide, past.ago(3, 240)).await?;

        let run = past.start(&work, past.ago(3, 200)).await?;
        let payload = json!({ "title": "Take the old manual offline", "summary": SECOND_REQUEST });
        let resubmission = input(json!({ "id": id, "payload": payload }))?;
        approvals::resubmit_approval(&run.agent, resubmission).await?;
        past.succeed(run, 142, "Changed the request.").await?;

        let decision = json!({ "id": id, "decisionNote": "Much better. Go ahead." });
        approvals::approve(olivia, input(decision)?).await?;
        past.backdate(work.task_id, past.ago(3, 60)).await?;

        let run = past.start(&work, past.ago(3, 40)).await?;
        let report = "The manual is archived, and its 38 pages forward to the new ones.";
        past.complete(run, 255, report).await
    }
}
