//! Who manages what. The rule itself is in `migrations/schema/04_managers.sql`.

use std::collections::HashSet;

use foldback_model::{ApiResult, ScopeId};
use sqlx::PgExecutor;

use crate::kernel::{Change, Member};

impl Member {
    /// Those of these tasks and projects that the user manages, whether or not an agent calls for them.
    pub async fn managed_among(
        &self,
        db: impl PgExecutor<'_>,
        ids: &[ScopeId],
    ) -> ApiResult<HashSet<ScopeId>> {
        if ids.is_empty() {
            return Ok(HashSet::new());
        }
        let managed = sqlx::query_scalar!(
            r#"SELECT id AS "id!: ScopeId" FROM managed_scopes($1, $2)"#,
            self.reader() as _,
            ids as _,
        );
        Ok(managed.fetch_all(db).await?.into_iter().collect())
    }
}

impl Change {
    pub async fn managed_among(&mut self, ids: &[ScopeId]) -> ApiResult<HashSet<ScopeId>> {
        self.member.managed_among(&mut *self.tx, ids).await
    }
}
