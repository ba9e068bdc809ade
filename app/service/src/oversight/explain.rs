//! Whether someone reads a task, and by which path.

use std::collections::{HashMap, VecDeque};

use foldback_model::{
    ApiResult, EdgeKind, ExplainAccess, ExplainedReason, Explanation, PathStep, Seal, Subject,
};
use uuid::Uuid;

use crate::access::reasons;
use crate::{Caller, issues};

pub async fn explain_access(caller: &Caller, input: ExplainAccess) -> ApiResult<Explanation> {
    let subject = Subject::parse(input.subject_type, &input.subject_id)?;
    let issue = caller.issue(&input.id).await?;
    let db = caller.pool();
    let issue = issue.managed()?;
    reasons::require_active_in(db, issue.company_id, &subject, "subjectId").await?;
    let readers = sqlx::query_scalar!(
        r#"SELECT user_id AS "user_id!" FROM active_memberships, admits($2, user_id, $4)
           WHERE company_id = $1 AND user_id = coalesce($3, user_id) ORDER BY created_at, user_id"#,
        issue.company_id,
        issue.scopes(),
        subject.user_id(),
        subject.agent_id(),
    );
    let readers = readers.fetch_all(db).await?;
    let scopes = sqlx::query!(
        r#"SELECT s.id AS "id!", name AS "name!",
               coalesce(project_sealed OR parent_sealed OR handoff_sealed, false) AS "sealed!",
               CASE WHEN NOT project_sealed THEN project_id END AS project, CASE WHEN NOT parent_sealed THEN parent_id END AS parent,
               CASE WHEN NOT handoff_sealed THEN handoff_from_id END AS handoff
           FROM readable_scopes($1, $2) s LEFT JOIN issues i USING (id) ORDER BY issue_number"#,
        issue.scopes(),
        caller.user_id(),
    );
    let scopes = scopes.fetch_all(db).await?;
    let sealed = Vec::from_iter(
        scopes
            .iter()
            .filter(|scope| scope.sealed)
            .map(|scope| scope.id),
    );
    let managed = issue.member().managed_among(db, &sealed).await?;
    let seals = scopes
        .iter()
        .filter(|scope| managed.contains(&scope.id))
        .map(|scope| Seal {
            issue_id: scope.id,
            identifier: scope.name.clone(),
        })
        .collect();
    let paths = paths_to(
        issue.id,
        scopes
            .into_iter()
            .map(|scope| {
                (
                    scope.id,
                    (scope.name, [scope.project, scope.parent, scope.handoff]),
                )
            })
            .collect(),
    );

    let held = issues::reasons_on(db, issue, issue.scopes())
        .await?
        .into_iter()
        .filter(|reason| reason.subject_id == subject.id());
    let reasons = held.map(|reason| {
        let path = reason
            .issue_id
            .or(reason.project_id)
            .and_then(|scope| paths.get(&scope))
            .cloned()
            .unwrap_or_default();
        ExplainedReason { reason, path }
    });
    Ok(Explanation {
        can_read: !readers.is_empty(),
        visibility: issue.visibility,
        reasons: reasons.collect(),
        acts_for_user_ids: if subject.agent_id().is_some() {
            readers
        } else {
            Vec::new()
        },
        seals,
    })
}

/// The shortest path from each scope, given each one's name and unsealed sources. Whoever reads a scope reads all
/// between it and the task, so no path has a gap.
fn paths_to(
    task: Uuid,
    mut scopes: HashMap<Uuid, (String, [Option<Uuid>; 3])>,
) -> HashMap<Uuid, Vec<PathStep>> {
    let mut paths = HashMap::new();
    let mut pending = VecDeque::from([(task, None, Vec::new())]);
    while let Some((id, edge, below)) = pending.pop_front() {
        let Some((name, sources)) = scopes.remove(&id) else {
            continue;
        };
        let path = [vec![PathStep { id, name, edge }], below].concat();
        let edges =
            sources
                .into_iter()
                .zip([EdgeKind::Project, EdgeKind::Parent, EdgeKind::Handoff]);
        pending
            .extend(edges.filter_map(|(source, edge)| Some((source?, Some(edge), path.clone()))));
        paths.insert(id, path);
    }
    paths
}
