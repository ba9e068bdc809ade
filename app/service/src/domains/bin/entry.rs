//! Finds an entry that the caller may restore, and begins a write to it. To anyone else it is missing.

use foldback_model::bin::BinKind;
use foldback_model::{ApiError, ApiResult, BinEntryId, CompanyId, IssueId, IssueRef};

use super::NOUN;
use crate::kernel::{Caller, Change, Lock, Permission, ReadableIssue};

pub(super) struct Entry {
    pub id: BinEntryId,
    pub company_id: CompanyId,
    pub kind: BinKind,
    pub issue_id: IssueId,
}

impl Entry {
    pub async fn find(caller: &Caller, id: BinEntryId) -> ApiResult<Self> {
        let found = Self::look_up(caller, Some(id), None).await?;
        found.ok_or_else(|| ApiError::not_found(NOUN))
    }

    pub async fn of_task(caller: &Caller, task: &IssueRef) -> ApiResult<Option<Self>> {
        let id = task.id().map(|id| BinEntryId::from(id.uuid()));
        let found = Self::look_up(caller, id, task.identifier()).await?;
        Ok(found.filter(|entry| entry.kind == BinKind::Task))
    }

    /// Looks in all of the caller's companies, because an entry's path does not name one.
    async fn look_up(
        caller: &Caller,
        id: Option<BinEntryId>,
        identifier: Option<&str>,
    ) -> ApiResult<Option<Self>> {
        let query = sqlx::query_as!(
            Self,
            "SELECT id, company_id, kind, issue_id FROM bin_entries e
             WHERE (id = $2 OR (identifier = $3 AND kind = 'task'))
                 AND EXISTS (SELECT FROM unnest($1::reader[]) r, restorable_entries(r, ARRAY[e.id]))",
            &caller.readers(None) as _,
            id as _,
            identifier,
        );
        Ok(query.fetch_optional(caller.pool()).await?)
    }

    /// For a task's entry. It takes the exclusive lock.
    pub async fn change(&self, caller: &Caller) -> ApiResult<Change> {
        let mut change = caller
            .change(self.company_id, Lock::Exclusive, Permission::Board)
            .await?;
        // The statistics may be those of an empty bin, for which reading all of it for each task looks cheap.
        sqlx::raw_sql("SET LOCAL enable_seqscan = off")
            .execute(&mut *change.tx)
            .await?;
        self.recheck(&mut change).await?;
        Ok(change)
    }

    /// For a document's or a file's entry. The task's row lock keeps other writers off the entry too.
    pub async fn change_on_task(&self, caller: &Caller) -> ApiResult<(Change, ReadableIssue)> {
        let (mut change, issue) = caller
            .change_issue_holding(Some(self.issue_id), NOUN)
            .await?;
        self.recheck(&mut change).await?;
        Ok((change, issue))
    }

    /// The entry, or the caller's right to it, may have gone while they waited for the lock.
    async fn recheck(&self, change: &mut Change) -> ApiResult<()> {
        let is_restorable = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM restorable_entries($1, ARRAY[$2::uuid])) AS "found!""#,
            change.reader() as _,
            self.id as _,
        )
        .fetch_one(&mut *change.tx)
        .await?;
        if !is_restorable {
            return Err(ApiError::not_found(NOUN));
        }
        Ok(())
    }
}
