//! Runs, workspaces, approvals and status cards may quote work, so their readers *need* to read that work too.
//!
//! Needs only grow. `served` is a list of ids: of tasks and projects, and of other holders, whose needs are taken on.
//! Every function here takes a connection that holds the company's lock.

use foldback_model::ApiResult;
use sqlx::PgConnection;
use uuid::Uuid;

use super::Change;

pub(crate) async fn add(change: &mut Change, holder_id: Uuid, served: &[Uuid]) -> ApiResult<()> {
    sqlx::query!(
        "SELECT FROM add_needs($1, ARRAY[$2::uuid], $3)",
        change.member.company_id(),
        holder_id,
        served,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// Its workspace, and the other runs that are in it now, need the same.
pub(crate) async fn add_to_run(
    db: &mut PgConnection,
    run_id: Uuid,
    served: &[Uuid],
) -> ApiResult<()> {
    sqlx::query!("SELECT FROM add_run_needs($1, $2)", run_id, served)
        .execute(db)
        .await?;
    Ok(())
}

/// The run works on this task, and becomes a tombstone if the task is deleted.
pub(crate) async fn link_run(db: &mut PgConnection, run_id: Uuid, issue_id: Uuid) -> ApiResult<()> {
    sqlx::query!(
        "INSERT INTO run_tasks SELECT company_id, id, $2 FROM runs WHERE id = $1 ON CONFLICT DO NOTHING",
        run_id,
        issue_id,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Makes an approval as private as the calling run, if there is one. Unless the approval is new, it needs the
/// exclusive lock.
pub(crate) async fn pass_to_approval(change: &mut Change, approval_id: Uuid) -> ApiResult<()> {
    let Some(run_id) = change.member.live_run_id() else {
        return Ok(());
    };
    sqlx::query!(
        "SELECT FROM add_approval_needs($1, $2, ARRAY[$3::uuid])",
        change.member.company_id(),
        approval_id,
        run_id,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// The calling run, if it needs private work. What it creates may quote that work.
pub(crate) async fn private_run(change: &mut Change) -> ApiResult<Option<Uuid>> {
    // A plugin's run can own nothing private, and was served none.
    if change.member.is_outsider() {
        return Ok(None);
    }
    let Some(run_id) = change.member.live_run_id() else {
        return Ok(None);
    };
    let private = sqlx::query_scalar!(
        r#"SELECT visibility_of($1) = 'private' AS "private!""#,
        run_id
    );
    Ok(private.fetch_one(&mut *change.tx).await?.then_some(run_id))
}

/// Whether everyone who holds a reason on one of these scopes can read the run.
pub(crate) async fn all_can_read_run(
    change: &mut Change,
    scopes: &[Uuid],
    run_id: Uuid,
) -> ApiResult<bool> {
    let all = sqlx::query_scalar!(
        r#"SELECT coalesce(bool_and(needs_are_met($2, user_id, NULL)), true) AS "all!"
           FROM (SELECT DISTINCT user_id FROM named_reasons WHERE scope_id = ANY ($1) AND user_id IS NOT NULL) reader"#,
        scopes,
        run_id,
    );
    Ok(all.fetch_one(&mut *change.tx).await?)
}

/// The readers of private work that is about to be deleted.
pub(crate) struct LastReaders {
    scope_id: Uuid,
    issue_number: Option<i32>,
    reasons: serde_json::Value,
}

impl LastReaders {
    /// `issue_number` is None for a project.
    pub async fn of(
        change: &mut Change,
        scope_id: Uuid,
        issue_number: Option<i32>,
        scopes: &[Uuid],
    ) -> ApiResult<Self> {
        let reasons = sqlx::query_scalar!(
            r#"SELECT coalesce(jsonb_agg(strongest), '[]') AS "reasons!" FROM (
                   SELECT DISTINCT ON (user_id, agent_id) user_id, agent_id, sponsor_user_id, expires_at FROM named_reasons
                   WHERE scope_id = ANY ($1) AND NOT suspended ORDER BY user_id, agent_id, expires_at DESC NULLS FIRST
               ) strongest"#,
            scopes,
        );
        Ok(Self {
            scope_id,
            issue_number,
            reasons: reasons.fetch_one(&mut *change.tx).await?,
        })
    }

    /// After the deletion. Whatever needed the work keeps these readers, and gains none.
    pub async fn keep(self, change: &mut Change) -> ApiResult<()> {
        sqlx::query!(
            "WITH scope AS (INSERT INTO deleted_scopes VALUES ($1, $2, $3))
             INSERT INTO access_reasons (company_id, issue_id, source, user_id, agent_id, granted_by_user_id, expires_at)
             SELECT $2, $1, 'explicit', * FROM jsonb_to_recordset($4)
                 AS reason (user_id text, agent_id uuid, sponsor_user_id text, expires_at timestamptz)",
            self.scope_id,
            change.member.company_id(),
            self.issue_number,
            self.reasons,
        )
        .execute(&mut *change.tx)
        .await?;
        Ok(())
    }
}
