//! Every reason on every private task that the caller manages, and revoking many at once.

use std::collections::BTreeSet;

use foldback_model::{
    AccessChange, ApiError, ApiResult, ListReview, ReviewRow, RevokeGrants, Role, UserId,
};
use uuid::Uuid;

use super::readership::Readership;
use crate::access::{Lock, Need, reasons};
use crate::paging::Window;
use crate::{Caller, Page};

const BATCH_TASKS: usize = 100;
const MAX_GRANTS: usize = 1_000;

/// Walks the tasks in order of number. Access is checked again for each batch.
pub(super) struct Review {
    company_id: Uuid,
    subject_id: Option<String>,
    flagged: bool,
    candidates: std::vec::IntoIter<Uuid>,
}

impl Review {
    pub async fn starting_at(
        number: i32,
        caller: &Caller,
        company_id: Uuid,
        subject_id: Option<UserId>,
        flagged: bool,
    ) -> ApiResult<Self> {
        let member = caller.member(company_id, Need::Board)?;
        // Ours are lower case however they are typed.
        let subject_id = subject_id.map(|id| {
            id.parse::<Uuid>()
                .map_or(id.to_string(), |id| id.to_string())
        });
        if let Some(id) = &subject_id {
            super::require_known(caller.pool(), &member, id).await?;
        }
        let candidates = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM readable_issues_in_bulk($1, $2, NULL)
               WHERE visibility = 'private' AND issue_number >= $4 AND ($3 OR EXISTS (
                   SELECT FROM unnest(scopes) scope, LATERAL (SELECT FROM owners WHERE id = scope AND $2 = ANY (user_ids) OFFSET 0) owned
               ))
               ORDER BY issue_number"#,
            company_id,
            member.user_id(),
            member.role() >= Role::Admin,
            number,
        );
        Ok(Self {
            company_id,
            subject_id,
            flagged,
            candidates: candidates.fetch_all(caller.pool()).await?.into_iter(),
        })
    }

    /// None after the last batch. A batch may be empty.
    pub async fn next(&mut self, caller: &Caller) -> ApiResult<Option<Vec<ReviewRow>>> {
        let member = caller.member(self.company_id, Need::Board)?;
        let batch = Vec::from_iter(self.candidates.by_ref().take(BATCH_TASKS));
        if batch.is_empty() {
            return Ok(None);
        }
        let rows = sqlx::query_as!(
            ReviewRow,
            r#"WITH task AS MATERIALIZED (
                   SELECT id, issue_number, identifier, title, scopes, inherits_hidden(scopes, $2, responsible_user_id) FROM issues
                   WHERE id = ANY (ARRAY(SELECT id FROM managed_scopes($1, $2)))
               ), scope AS (
                   SELECT * FROM readable_scopes(ARRAY(SELECT DISTINCT unnest(scopes) FROM task), $2)
               ), reason AS MATERIALIZED (
                   SELECT r.*, scope.name, r.source = 'assignment' AND NOT EXISTS (
                       SELECT FROM issues WHERE id = r.issue_id AND (assignee_user_id = r.user_id OR assignee_agent_id = r.agent_id) OFFSET 0
                   ) AS old_assignment
                   FROM scope, LATERAL (SELECT * FROM named_reasons WHERE scope_id = scope.id OFFSET 0) r
                   WHERE subject_id = coalesce($3, subject_id)
               )
               SELECT task.id AS issue_id, issue_number, identifier, title, subject_type AS "subject_type!", subject_id AS "subject_id!",
                   subject_name AS "subject_display_name!", source AS "source!", r.id AS "grant_id!", r.name AS "scope_name!",
                   scope_id <> task.id AS "inherited!", granted_by_user_id, created_at AS "created_at!", expires_at,
                   old_assignment AS "old_assignment!", suspended AS "suspended!", inherits_hidden AS "inherits_hidden!"
               FROM task, unnest(task.scopes) held (id) JOIN reason r ON r.scope_id = held.id"#,
            &batch,
            member.user_id(),
            self.subject_id,
        );
        let mut rows = rows.fetch_all(caller.pool()).await?;
        rows.retain(|row| !self.flagged || row.old_assignment || row.suspended);
        rows.sort_by_cached_key(order);
        Ok(Some(rows))
    }
}

fn order(row: &ReviewRow) -> (i32, String, bool, Uuid) {
    (
        row.issue_number,
        row.subject_display_name.clone(),
        row.inherited,
        row.grant_id,
    )
}

pub async fn list_access_review(caller: &Caller, input: ListReview) -> ApiResult<Page<ReviewRow>> {
    let window = Window::new(
        input.limit,
        input.offset,
        &input.cursor,
        (0, String::new(), false, Uuid::nil()),
    )?;
    let mut review = Review::starting_at(
        window.after.0,
        caller,
        input.company_id,
        input.subject_id,
        input.flagged,
    )
    .await?;
    let mut rows = Vec::new();
    let mut place = 0;
    while place < window.offset + window.fetch
        && let Some(batch) = review.next(caller).await?
    {
        for row in batch.into_iter().filter(|row| order(row) > window.after) {
            rows.extend(
                (window.offset..window.offset + window.fetch)
                    .contains(&place)
                    .then_some(row),
            );
            place += 1;
        }
    }
    Ok(window.page(rows, order))
}

/// All or none. Each is judged before any ends, since one of them may be the caller's own.
pub async fn revoke_grants(caller: &Caller, input: RevokeGrants) -> ApiResult<AccessChange> {
    let ids = Vec::from_iter(BTreeSet::from_iter(input.grant_ids));
    if !(1..=MAX_GRANTS).contains(&ids.len()) {
        return Err(ApiError::invalid(
            "grantIds",
            format!("must name 1 to {MAX_GRANTS} grants"),
        ));
    }
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Board)
        .await?;
    let grants = sqlx::query!(
        r#"SELECT issue_id AS "id!", source AS "source!" FROM live_reasons WHERE id = ANY ($1) AND company_id = $2 AND issue_id IS NOT NULL"#,
        &ids,
        input.company_id,
    );
    let mut grants = grants.fetch_all(&mut *change.tx).await?;
    let managed = change
        .managed_among(&Vec::from_iter(grants.iter().map(|grant| grant.id)))
        .await?;
    grants.retain(|grant| managed.contains(&grant.id));
    if grants.len() < ids.len() {
        return Err(ApiError::not_found("Grant"));
    }
    grants
        .iter()
        .try_for_each(|grant| reasons::require_revocable(grant.source))?;
    let readership = Readership::under(
        &mut change,
        &Vec::from_iter(grants.iter().map(|grant| grant.id)),
        None,
    )
    .await?;
    reasons::revoke(&mut change, &ids).await?;
    let difference = readership.difference(&mut change).await?;
    if input.dry_run {
        change.tx.rollback().await?
    } else {
        change.commit().await?
    }
    Ok(difference)
}
