//! Does work now, and records it as done some days ago.

use anyhow::{Context, ensure};
use chrono::{TimeDelta, Utc};
use foldback_model::runs::{LogLine, LogStream, RunErrorCode, RunStatus};
use foldback_model::{AgentId, IssueId, Time};
use foldback_service::runs::Ending;
use foldback_service::runs::queue::{self, Claimed};
use foldback_service::{Caller, Visitor, costs, issues, maintenance, runs};
use serde_json::{Value, json};

use super::engine_run;
use crate::demo::sample::{Sample, input};

const DISCLAIMER: &str = "This is a sample run. No model was called, and its cost is made up.\n";

pub struct Past<'a> {
    pub sample: &'a Sample,
    visitor: &'a Visitor,
    now: Time,
}

/// A task, the agent that works on it, and the person whom that agent acts for.
pub struct Assignment<'a> {
    pub task_id: IssueId,
    agent_id: AgentId,
    person: &'a Caller,
}

/// A run that has started, and has yet to end.
pub struct PastRun {
    /// The agent, within this run.
    pub agent: Caller,
    claimed: Claimed,
    task_id: IssueId,
    started_at: Time,
}

impl<'a> Past<'a> {
    pub fn new(visitor: &'a Visitor, sample: &'a Sample) -> Self {
        Self {
            sample,
            visitor,
            now: Utc::now(),
        }
    }

    /// That many days ago, and that many minutes before the present time of day.
    pub fn ago(&self, days: i64, minutes: i64) -> Time {
        self.now - TimeDelta::days(days) - TimeDelta::minutes(minutes)
    }

    pub async fn backdate(&self, task_id: IssueId, moment: Time) -> anyhow::Result<()> {
        Ok(maintenance::backdate_task(&self.visitor.service, task_id, moment).await?)
    }

    pub async fn create_task(
        &self,
        by: &Caller,
        fields: Value,
        moment: Time,
    ) -> anyhow::Result<IssueId> {
        let created = issues::create_issue(by, self.sample.company_input(fields)?).await?;
        let task_id = created.value.issue.id;
        self.backdate(task_id, moment).await?;
        Ok(task_id)
    }

    /// Creates a task for the agent.
    pub async fn assign(
        &self,
        person: &'a Caller,
        agent_id: AgentId,
        mut fields: Value,
        moment: Time,
    ) -> anyhow::Result<Assignment<'a>> {
        fields["status"] = json!("todo");
        fields["assigneeAgentId"] = json!(agent_id);
        Ok(Assignment {
            task_id: self.create_task(person, fields, moment).await?,
            agent_id,
            person,
        })
    }

    /// The server's jobs have not begun, so nothing else takes the run from the queue.
    pub async fn start(&self, work: &Assignment<'_>, moment: Time) -> anyhow::Result<PastRun> {
        let wake = json!({ "id": work.agent_id, "payload": { "issueId": work.task_id } });
        runs::wake_agent(work.person, input(wake)?).await?;
        let claimed = queue::claim(&self.visitor.service).await?;
        let claimed = claimed.context("a sample run did not start")?;
        ensure!(claimed.agent_id == work.agent_id, "another run started");
        self.backdate(work.task_id, moment).await?;
        Ok(PastRun {
            agent: self.visitor.with_key(&claimed.token).await?,
            claimed,
            task_id: work.task_id,
            started_at: moment,
        })
    }

    pub async fn succeed(&self, run: PastRun, cents: i32, output: &str) -> anyhow::Result<()> {
        self.end(run, cents, output, Ending::success()).await
    }

    pub async fn fail(&self, run: PastRun, cents: i32, error: &str) -> anyhow::Result<()> {
        let ending = Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, error);
        self.end(run, cents, error, ending).await
    }

    /// Closes the task with the agent's report.
    pub async fn complete(&self, run: PastRun, cents: i32, report: &str) -> anyhow::Result<()> {
        let update = json!({ "id": run.task_id, "status": "done", "comment": report });
        issues::update_issue(&run.agent, input(update)?).await?;
        self.succeed(run, cents, report).await
    }

    /// Closes the task as an engine with no model connection would, which leaves steps and a file, but no cost.
    pub async fn complete_as_engine(&self, run: PastRun) -> anyhow::Result<()> {
        let mut moment = run.started_at;
        for (seq, step) in (1..).zip(engine_run::steps()) {
            moment += TimeDelta::seconds(9);
            let line = LogLine {
                ts: moment,
                stream: LogStream::Timeline,
                chunk: format!("{}\n", json!(step)),
                seq,
            };
            run.claimed.log_line(&line).await?;
        }
        if let Some(folder) = &run.claimed.workspace {
            tokio::fs::write(folder.join(engine_run::FILE_NAME), engine_run::REPORT).await?;
        }
        let update = json!({ "id": run.task_id, "status": "done", "comment": engine_run::ANSWER });
        issues::update_issue(&run.agent, input(update)?).await?;
        let mut ending = Ending::success();
        ending.result = Some(json!({ "summary": engine_run::ANSWER }));
        run.claimed.finish(ending, "", "").await?;
        self.backdate(run.task_id, moment).await
    }

    async fn end(
        &self,
        run: PastRun,
        cents: i32,
        output: &str,
        ending: Ending,
    ) -> anyhow::Result<()> {
        // Time and tokens follow from the cost, so that the three agree.
        let ended_at = run.started_at + TimeDelta::seconds(cents.into());
        let cost = json!({
            "agentId": run.claimed.agent_id,
            "provider": "sample",
            "model": "sample-model",
            "costCents": cents,
            "inputTokens": cents * 1900,
            "cachedInputTokens": cents * 700,
            "outputTokens": cents * 260,
            "occurredAt": ended_at,
        });
        costs::report_cost(&run.agent, self.sample.company_input(cost)?).await?;
        let line = LogLine {
            ts: run.started_at + TimeDelta::seconds(1),
            stream: LogStream::Stdout,
            chunk: format!("{DISCLAIMER}{output}\n"),
            seq: 1,
        };
        run.claimed.log_line(&line).await?;
        run.claimed.finish(ending, "", "").await?;
        self.backdate(run.task_id, ended_at).await
    }
}
