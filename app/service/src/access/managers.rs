//! Who manages what. The rule itself is the SQL function `managed_scopes`.

use std::collections::HashSet;

use foldback_model::ApiResult;
use sqlx::PgExecutor;
use uuid::Uuid;

use super::{Change, Member};

impl Member {
    /// Those of these tasks and projects that the user manages, whether or not an agent calls for them.
    pub async fn managed_among(
        &self,
        db: impl PgExecutor<'_>,
        ids: &[Uuid],
    ) -> ApiResult<HashSet<Uuid>> {
        if ids.is_empty() {
            return Ok(HashSet::new());
        }
        let managed = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM managed_scopes($1, $2)"#,
            ids,
            self.user_id(),
        );
        Ok(managed.fetch_all(db).await?.into_iter().collect())
    }
}

impl Change {
    pub async fn managed_among(&mut self, ids: &[Uuid]) -> ApiResult<HashSet<Uuid>> {
        self.member.managed_among(&mut *self.tx, ids).await
    }
}
