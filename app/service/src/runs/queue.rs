//! The worker's side of runs: claim one, hold its lease, record its output, and end it.

use std::path::PathBuf;
use std::time::Duration;

use chrono::Utc;
use foldback_model::{AgentStatus, ApiResult, LogLine, LogStream, RunStatus};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use super::ending::{self, Ending};
use super::{Briefing, Launch, briefing, folders, launch, log, records};
use crate::access::{lock_company, lock_unless_busy};
use crate::agents::AgentRecord;
use crate::audit::{self, Actor, Entry};
use crate::live::Notice;
use crate::service::within;
use crate::{Service, files, issues, tokens};

/// A run whose server has not renewed it for this long is interrupted.
pub const LEASE: Duration = Duration::from_secs(15);
/// How far agents may go in waking each other before a person must act again.
const MAX_CHAIN_DEPTH: i32 = 16;
const MAX_CHAIN_RUNS: i64 = 200;
const EXCERPT_BYTES: usize = 8 << 10;

/// A run that this server has started, and must end with [`Self::finish`].
#[non_exhaustive]
pub struct Claimed {
    pub id: Uuid,
    pub agent_id: Uuid,
    pub token: String,
    /// What to start, or why nothing can be.
    pub launch: Result<Launch, String>,
    pub briefing: Briefing,
    /// The workspace's folder, for a process with a task.
    pub workspace: Option<PathBuf>,
    /// To mask in everything that is recorded, longest first.
    pub secrets: Vec<String>,
    service: Service,
}

/// Says when a run has changed, on any server.
pub struct Changes(tokio::sync::broadcast::Receiver<Notice>);

impl Changes {
    pub async fn of(service: &Service) -> ApiResult<Self> {
        Ok(Self(service.notices.subscribe(&service.pool).await?))
    }

    /// Also returns when it may have missed one.
    pub async fn next(&mut self, only: Option<Uuid>) {
        loop {
            match self.0.recv().await {
                Ok(Notice::RunEvent(_, id, _)) if only.is_none_or(|only| only == id) => return,
                Ok(
                    Notice::RunEvent(..)
                    | Notice::RunLog(..)
                    | Notice::Commit(..)
                    | Notice::Spent(_),
                ) => {}
                Err(tokio::sync::broadcast::error::RecvError::Closed) => {
                    std::future::pending().await
                }
                Ok(Notice::Gap) | Err(_) => return,
            }
        }
    }
}

/// Looks at each agent's oldest wake that does not wait.
async fn next_due(
    db: &mut PgConnection,
    company_id: Option<Uuid>,
    busy_companies: &[Uuid],
) -> ApiResult<Option<(Uuid, Uuid)>> {
    let due = sqlx::query!(
        r#"SELECT next.id AS "id!", a.company_id AS "company_id!" FROM (
               SELECT id, company_id FROM agents a WHERE company_id = coalesce($1, company_id) AND company_id <> ALL ($2)
                   AND CASE WHEN EXISTS (SELECT FROM runs WHERE agent_id = a.id AND status = 'queued' OFFSET 0)
                       THEN agent_waits_for(a) IS NULL END
               OFFSET 0
           ) a, LATERAL (
               SELECT id, created_at FROM runs r WHERE agent_id = a.id AND status = 'queued' AND run_waits_for(r) IS NULL
               ORDER BY created_at LIMIT 1
           ) next
           ORDER BY next.created_at LIMIT 1"#,
        company_id,
        busy_companies,
    );
    Ok(due
        .map(|row| (row.id, row.company_id))
        .fetch_optional(db)
        .await?)
}

/// Starts the run that has waited longest and may start now. The company's lock makes one server the winner.
pub async fn claim(service: &Service) -> ApiResult<Option<Claimed>> {
    let mut busy = Vec::new();
    loop {
        let due = next_due(&mut *service.pool.acquire().await?, None, &busy).await?;
        let Some((_, company_id)) = due else {
            return Ok(None);
        };
        let Some(mut tx) = lock_unless_busy(service, company_id).await? else {
            busy.push(company_id);
            continue;
        };
        let Some((id, _)) = next_due(&mut tx, Some(company_id), &[]).await? else {
            continue;
        };
        let claimed = if refuse(&mut tx, id).await? || wait_for_folder(&mut tx, id).await? {
            None
        } else {
            Some(start(service, &mut tx, id).await?)
        };
        tx.commit().await?;
        if claimed.is_some() {
            return Ok(claimed);
        }
    }
}

/// Sets a run aside until the run that is in its folder has ended.
async fn wait_for_folder(db: &mut PgConnection, run_id: Uuid) -> ApiResult<bool> {
    let is_local = sqlx::query!(
        "SELECT FROM runs r JOIN agents a ON a.id = agent_id WHERE r.id = $1 AND a.adapter_type <> 'http'",
        run_id
    );
    if is_local.execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(false);
    }
    let choice = folders::choose(db, run_id).await?;
    let Some(blocking) = choice.and_then(|choice| choice.blocking_run_id) else {
        return Ok(false);
    };
    sqlx::query!(
        "UPDATE runs SET waits_for_run_id = $2 WHERE id = $1",
        run_id,
        blocking
    )
    .execute(db)
    .await?;
    Ok(true)
}

/// Cancels a run that must not start, and says why on its task.
async fn refuse(db: &mut PgConnection, id: Uuid) -> ApiResult<bool> {
    let run = sqlx::query!(
        r#"SELECT r.company_id, i.id AS "issue_id?", a.name AS agent, u.name AS user,
               EXISTS (SELECT FROM acting_members WHERE company_id = r.company_id AND user_id = u.id) AS "is_member!",
               needs_are_met(r.id, u.id, a.id) AS "reads!",
               EXISTS (SELECT FROM held_issues WHERE issue_id = i.id AND (mode = 'pause' OR created_at = i.cancelled_at)) AS "held!",
               r.wake_reason IN ('issue_assigned', 'issue_blockers_resolved', 'issue_resumed') AND r.invocation_source <> 'on_demand'
                   AND r.context = '{}' AND (i.assignee_agent_id IS DISTINCT FROM a.id OR i.status IN ('done', 'cancelled')) AS "obsolete!",
               r.chain_depth > $2 OR (SELECT count(*) FROM runs WHERE chain_id = r.chain_id AND started_at IS NOT NULL) >= $3 AS "loops!"
           FROM runs r JOIN agents a ON a.id = r.agent_id JOIN users u ON u.id = r.responsible_user_id
           LEFT JOIN issues i ON i.id = r.issue_id WHERE r.id = $1"#,
        id,
        MAX_CHAIN_DEPTH,
        MAX_CHAIN_RUNS,
    )
    .fetch_one(&mut *db)
    .await?;
    let agent = &run.agent;
    let user = &run.user;
    let (code, why) = if run.held {
        ("issue_held", "The task was paused or cancelled".into())
    } else if run.obsolete {
        (
            "wake_obsolete",
            "The task was closed or reassigned before the run could start".into(),
        )
    } else if !run.is_member {
        (
            "responsible_user_left",
            format!("{agent} was to act for {user}, who is no longer a member"),
        )
    } else if !run.reads {
        (
            "issue_not_readable",
            format!(
                "{agent} was to act for {user}, and the two do not both have access to this work"
            ),
        )
    } else if run.loops {
        (
            "wake_limit",
            format!(
                "Agents have woken each other too many times in a row; {agent} waits until a person acts"
            ),
        )
    } else {
        return Ok(false);
    };
    if let Some(issue_id) = run.issue_id.filter(|_| !run.held && !run.obsolete) {
        let notice = issues::post_notice(
            db,
            issue_id,
            "Run not started",
            &format!("A run did not start. {why}."),
        )
        .await?;
        audit::record(
            db,
            run.company_id,
            Actor::Server,
            vec![Entry::new(
                "issue.run_refused",
                issue_id,
                json!({ "commentId": notice }),
            )],
        )
        .await?;
    }
    ending::end(db, id, &Ending::because(RunStatus::Cancelled, code, why)).await
}

async fn start(service: &Service, db: &mut PgConnection, id: Uuid) -> ApiResult<Claimed> {
    let token = tokens::generate(tokens::RUN_TOKEN_PREFIX)?;
    // A task that is its agent's and ready is checked out here, so that the agent need not.
    let run = sqlx::query!(
        r#"WITH run AS (
               UPDATE runs r SET status = 'running', started_at = clock_timestamp(), token_hash = $2,
                   lease_ends_at = clock_timestamp() + make_interval(secs => $3), adapter_type = a.adapter_type,
                   agent_revision = a.revision_number
               FROM agents a WHERE r.id = $1 AND a.id = r.agent_id RETURNING r.*
           ), taken AS (
               UPDATE issues i SET status = 'in_progress', checkout_run_id = run.id, started_at = coalesce(i.started_at, now()),
                   updated_at = clock_timestamp()
               FROM run WHERE i.id = run.issue_id AND i.assignee_agent_id = run.agent_id AND i.checkout_run_id IS NULL
                   AND (i.status IN ('todo', 'in_progress') OR (i.status = 'blocked' AND run.wake_reason = 'issue_blockers_resolved'))
                   AND NOT EXISTS (SELECT FROM open_blockers WHERE issue_id = i.id)
                   AND EXISTS (SELECT FROM acting_members WHERE company_id = i.company_id AND user_id = run.responsible_user_id AND role >= 'member')
               RETURNING i.id
           )
           SELECT company_id, agent_id, responsible_user_id, (TABLE taken) AS taken FROM run"#,
        id,
        tokens::digest(&token),
        LEASE.as_secs_f64(),
    )
    .fetch_one(&mut *db)
    .await?;
    let entries = Vec::from_iter(
        run.taken
            .map(|task| Entry::new("issue.checked_out", task, json!({}))),
    );
    audit::record(
        db,
        run.company_id,
        Actor::Agent(run.agent_id, &run.responsible_user_id),
        entries,
    )
    .await?;
    ending::set_agent_status(db, run.agent_id, AgentStatus::Running).await?;
    records::note_status(&mut *db, id, RunStatus::Running, None).await?;

    let agent = AgentRecord::by_id(&mut *db, run.agent_id).await?;
    let settings = &service.settings;
    let (mut launch, warnings) = settings.launch.resolve(&agent, settings).map_or_else(
        |why| (Err(why), Vec::new()),
        |(launch, warnings)| (Ok(launch), warnings),
    );
    for warning in warnings {
        records::note(&mut *db, id, "warning", &warning, json!({})).await?;
    }
    let mut workspace = None;
    if matches!(&launch, Ok(Launch::Process(process)) if process.folder.is_none()) {
        match folders::provide(service, db, id).await? {
            Ok(folder) => workspace = folder,
            Err(why) => launch = Err(why),
        }
    }
    let secrets = [
        vec![token.clone()],
        settings.launch.secrets_of(&agent, settings),
    ]
    .concat();
    let briefing = briefing::of(db, id).await?;
    Ok(Claimed {
        id,
        agent_id: run.agent_id,
        token,
        launch,
        briefing,
        workspace,
        secrets,
        service: service.clone(),
    })
}

impl Claimed {
    /// Renews the lease. False once the run has been ended from elsewhere.
    pub async fn renew(&self) -> ApiResult<bool> {
        let renewed = sqlx::query!(
            "UPDATE runs SET lease_ends_at = clock_timestamp() + make_interval(secs => $2) WHERE id = $1 AND status = 'running'",
            self.id,
            LEASE.as_secs_f64(),
        );
        let renewing = async { Ok(renewed.execute(&self.service.pool).await?) };
        // Soon enough to try another connection before the lease ends.
        let renewed = within(LEASE / 3, renewing).await?;
        Ok(renewed.rows_affected() > 0)
    }

    fn masked(&self, text: &str) -> String {
        launch::masked(text, &self.secrets)
    }

    pub async fn note(&self, kind: &str, message: &str, payload: Value) -> ApiResult<()> {
        let message = self.masked(message);
        let payload = launch::masked_json(payload, &self.secrets);
        let noting = records::note(&self.service.pool, self.id, kind, &message, payload);
        self.service.step(noting).await
    }

    /// `chunk` is masked already, because a secret may span two of them.
    pub async fn log(&self, seq: i64, stream: LogStream, chunk: String) -> ApiResult<()> {
        let line = LogLine {
            ts: Utc::now(),
            stream,
            chunk,
            seq,
        };
        let appending = log::append(&self.service.pool, self.id, &line);
        self.service.step(appending).await
    }

    /// Keeps the output even of a run that was ended from elsewhere. `stdout` is stored as the run's response.
    pub async fn finish(&self, mut ending: Ending, stdout: &str, stderr: &str) -> ApiResult<()> {
        let service = &self.service;
        let [out, err] = [stdout, stderr].map(|text| {
            text[text.ceil_char_boundary(text.len().saturating_sub(EXCERPT_BYTES))..]
                .replace('\0', "\u{FFFD}")
        });
        ending.error = ending.error.map(|error| self.masked(&error));
        ending.result = ending
            .result
            .or(Some(json!({ "stdout": out, "stderr": err })));
        let company_id = sqlx::query_scalar!(
            "UPDATE runs SET stdout_excerpt = $2, stderr_excerpt = $3 WHERE id = $1 RETURNING company_id",
            self.id,
            out,
            err,
        );
        let keeping = async { Ok(company_id.fetch_one(&service.pool).await?) };
        let company_id = service.step(keeping).await?;
        if !stdout.is_empty() {
            let storing = files::store_response(service, self.id, stdout);
            if service.in_time(storing).await.is_err() {
                self.note("warning", "The response could not be stored", json!({}))
                    .await?;
            }
        }
        let recording = async {
            let mut tx = lock_company(service, company_id).await?;
            ending::end(&mut tx, self.id, &ending).await?;
            Ok(tx.commit().await?)
        };
        service.in_time(recording).await
    }
}
