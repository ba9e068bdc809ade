//! Goes over the unfinished tasks of all agents, for the sweep and for the doctor. It gives identifiers and no text.

use foldback_model::ApiResult;
use sqlx::PgPool;

const TASKS_IN_A_STEP: i64 = 200;
const MINUTES_BETWEEN_PASSES: i32 = 5;

pub(crate) async fn sweep(db: &PgPool) -> ApiResult<()> {
    sqlx::query_file!(
        "src/kernel/access/unfiltered/stall_sweep.sql",
        TASKS_IN_A_STEP,
        MINUTES_BETWEEN_PASSES,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// An agent's unfinished task with no run, nothing to wait for, and no item in anybody's inbox.
pub(crate) struct Unseen {
    pub identifier: String,
    /// False for private work that no present member can read, and so nobody could be told of.
    pub has_reader: bool,
}

pub(crate) async fn unseen(db: &PgPool) -> ApiResult<Vec<Unseen>> {
    let unseen = sqlx::query_file_as!(Unseen, "src/kernel/access/unfiltered/unseen_stalls.sql");
    Ok(unseen.fetch_all(db).await?)
}
