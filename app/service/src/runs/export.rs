//! The training export: a JSON line for each task that the caller reads, with what was said and done on it.

use std::collections::HashMap;

use foldback_model::{ApiResult, Comment, Interaction, Issue, LinkedApproval};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::Caller;
use crate::access::{Need, RunQuery};

const BATCH: i64 = 25;

pub struct TrainingExport {
    company_id: Uuid,
    after_number: i32,
}

#[derive(sqlx::FromRow)]
struct Decision {
    issue_id: Uuid,
    #[sqlx(flatten)]
    approval: LinkedApproval,
}

impl TrainingExport {
    pub fn of(caller: &Caller, company_id: Uuid) -> ApiResult<Self> {
        caller.member(company_id, Need::Reader).map(|_| Self {
            company_id,
            after_number: 0,
        })
    }

    /// The next lines, oldest task first, for a caller who has just been authenticated again. None at the end.
    pub async fn next(&mut self, caller: &Caller) -> ApiResult<Option<String>> {
        let member = caller.member(self.company_id, Need::Reader)?;
        let db = caller.pool();
        let tasks = sqlx::query_as(concat!(
            "SELECT i.description, ",
            issue_columns!(),
            " FROM readable_issues($1, $2, $3) i WHERE issue_number > $4 ORDER BY issue_number LIMIT $5"
        ));
        let tasks = tasks
            .bind(self.company_id)
            .bind(member.user_id())
            .bind(member.agent_id());
        let tasks: Vec<Issue> = tasks
            .bind(self.after_number)
            .bind(BATCH)
            .fetch_all(db)
            .await?;
        let Some(last) = tasks.last() else {
            return Ok(None);
        };
        self.after_number = last.issue_number;

        let ids: Vec<_> = tasks.iter().map(|task| task.id).collect();
        let mut parts: HashMap<(Uuid, &str), Vec<Value>> = HashMap::new();
        let mut work = ids.clone();
        let mut add =
            |issue_id, kind, part: Value| parts.entry((issue_id, kind)).or_default().push(part);
        let comments = concat!(
            "SELECT ",
            comment_columns!(),
            " FROM issue_comments WHERE issue_id = ANY ($1) AND deleted_at IS NULL ORDER BY created_at, id"
        );
        for comment in sqlx::query_as::<_, Comment>(comments)
            .bind(&ids)
            .fetch_all(db)
            .await?
        {
            add(comment.issue_id, "comments", json!(comment));
        }
        let interactions = sqlx::query_as!(
            Interaction,
            "SELECT * FROM interactions WHERE issue_id = ANY ($1) ORDER BY created_at",
            &ids
        );
        for interaction in interactions.fetch_all(db).await? {
            add(interaction.issue_id, "interactions", json!(interaction));
        }
        let decisions = sqlx::query_as::<_, Decision>(concat!(
            "SELECT link.issue_id, link.relationship, link.created_at AS linked_at, ",
            approval_columns!(),
            " FROM issue_approvals link JOIN readable_approvals($1, $2, $3) a ON a.id = link.approval_id
              WHERE link.company_id = $1 AND link.issue_id = ANY ($4) ORDER BY link.created_at"
        ));
        for mut decision in decisions
            .bind(self.company_id)
            .bind(member.user_id())
            .bind(member.agent_id())
            .bind(&ids)
            .fetch_all(db)
            .await?
        {
            member.trim_payload(&mut decision.approval.approval);
            work.push(decision.approval.approval.id);
            add(decision.issue_id, "approvals", json!(decision.approval));
        }
        let mut runs = RunQuery::new(&member, true);
        runs.0
            .push(" AND readable AND r.issue_id = ANY (")
            .push_bind(&ids)
            .push(") ORDER BY r.created_at");
        for run in runs.fetch(db).await? {
            work.push(run.id);
            add(
                run.content
                    .as_ref()
                    .and_then(|content| content.issue_id)
                    .unwrap_or_default(),
                "runs",
                json!(run),
            );
        }

        let line = |task: &Issue| {
            let mut line = json!({ "issue": task });
            for kind in ["comments", "interactions", "approvals", "runs"] {
                line[kind] = parts.remove(&(task.id, kind)).unwrap_or_default().into();
            }
            line
        };
        let lines: Vec<_> = tasks.iter().map(line).collect();
        caller.served("export_training_data", &work).await?;
        Ok(Some(lines.iter().map(|line| format!("{line}\n")).collect()))
    }
}
