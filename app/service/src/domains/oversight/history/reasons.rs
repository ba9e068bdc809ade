//! When each reason began and ceased to let its holder in.

use std::collections::HashMap;

use foldback_model::issues::AccessSource;
use foldback_model::oversight::{AccessEvent, AccessEventKind};
use foldback_model::{AgentId, ApiResult, ScopeId, Subject, Time};
use sqlx::PgPool;

use super::timeline::{Milestone, Span, Timeline};

/// A reason, live or ended.
struct Reason {
    scope_id: ScopeId,
    user_id: Option<String>,
    agent_id: Option<AgentId>,
    source: AccessSource,
    created_at: Time,
    granted_by_user_id: Option<String>,
    revoked_at: Option<Time>,
    revoked_by_user_id: Option<String>,
    expired_at: Option<Time>,
    /// When its holder left the company.
    left_at: Option<Time>,
}

pub(super) async fn events(db: &PgPool, timeline: &Timeline) -> ApiResult<Vec<AccessEvent>> {
    let scopes = timeline.readable_scopes();
    // The test of `revoked_at` lets PostgreSQL use both partial indexes.
    let reasons = sqlx::query_as!(
        Reason,
        r#"SELECT scope_id, r.user_id, agent_id, source, r.created_at, granted_by_user_id,
               revoked_at, revoked_by_user_id,
               CASE WHEN expires_at <= now() THEN expires_at END AS expired_at, m.removed_at AS left_at
           FROM access_reasons r LEFT JOIN memberships m USING (company_id, user_id)
           WHERE scope_id = ANY ($1) AND (revoked_at IS NULL OR revoked_at IS NOT NULL)
           ORDER BY r.created_at, source, id"#,
        &scopes as _,
    )
    .fetch_all(db)
    .await?;

    let mut spans_by_scope = HashMap::new();
    let mut events = Vec::new();
    for reason in reasons {
        let spans = spans_by_scope
            .entry(reason.scope_id)
            .or_insert_with(|| timeline.spans(reason.scope_id));
        for span in spans {
            for milestone in reason.milestones_within(span) {
                events.push(reason.event(milestone, timeline));
            }
        }
    }
    Ok(events)
}

impl Reason {
    /// The start of the overlap of its life with the span, and the end if there is one. Empty if they do not overlap.
    fn milestones_within(&self, span: &Span) -> Vec<Milestone> {
        let start = if span.start.at > self.created_at {
            span.start.clone()
        } else {
            Milestone {
                at: self.created_at,
                kind: AccessEventKind::Gained,
                by: self.granted_by_user_id.clone(),
            }
        };
        let ends = span.end.clone().into_iter().chain(self.ends());
        match ends.min_by_key(|end| end.at) {
            None => vec![start],
            Some(end) if end.at <= start.at => Vec::new(),
            // Nobody loses a task by its being published.
            Some(end) if end.kind == AccessEventKind::Published => vec![start],
            Some(end) => vec![start, end],
        }
    }

    /// Everything that has ended it. Of two at the same time, the history shows the first in this list.
    fn ends(&self) -> Vec<Milestone> {
        let mut ends = Vec::new();
        let mut add = |at: Option<Time>, kind, by| {
            if let Some(at) = at {
                ends.push(Milestone { at, kind, by });
            }
        };
        add(self.expired_at, AccessEventKind::Expired, None);
        add(self.left_at, AccessEventKind::Left, None);
        add(
            self.revoked_at,
            AccessEventKind::Lost,
            self.revoked_by_user_id.clone(),
        );
        ends
    }

    fn event(&self, milestone: Milestone, timeline: &Timeline) -> AccessEvent {
        let subject = Subject::either(self.user_id.as_deref(), self.agent_id);
        AccessEvent {
            subject_type: subject.as_ref().map(Subject::subject_type),
            subject_id: subject.as_ref().map(Subject::id),
            source: Some(self.source),
            inherited_from: timeline.inherited_from(self.scope_id),
            ..milestone.into()
        }
    }
}
