//! Who could read a task, and when: each reason's life, cut to the times when its scope was one of the task's.

use std::collections::{BTreeSet, HashMap};

use foldback_model::AccessEventKind::{
    self, BreakGlass, Expired, Gained, HiddenChange, Left, Lost, MadePrivate, Published,
    Rescheduled,
};
use foldback_model::{AccessEvent, ApiResult, Issue, ListOnIssue, Subject, Time};
use uuid::Uuid;

use crate::access::ManagedIssue;
use crate::paging::Window;
use crate::{Caller, Page};

/// When something began or ended, and by whom.
#[derive(Clone)]
struct Turn {
    at: Time,
    kind: AccessEventKind,
    by: Option<String>,
}

impl Turn {
    fn event(self) -> AccessEvent {
        let Self {
            at,
            kind,
            by: by_user_id,
        } = self;
        AccessEvent {
            kind,
            at,
            by_user_id,
            subject_type: None,
            subject_id: None,
            source: None,
            inherited_from: None,
        }
    }
}

/// The scopes that the task had from a time on.
struct Era {
    since: Time,
    by: Option<String>,
    scopes: BTreeSet<Uuid>,
}

pub async fn list_access_history(
    caller: &Caller,
    input: ListOnIssue,
) -> ApiResult<Page<AccessEvent>> {
    let window = Window::new(input.limit, input.offset, &input.cursor, usize::MAX)?;
    let issue = caller.issue(&input.id).await?;
    let eras = eras(caller, issue.managed()?).await?;
    let all = Vec::from_iter(BTreeSet::from_iter(
        eras.iter().flat_map(|era| era.scopes.iter().copied()),
    ));
    let names = sqlx::query!(
        r#"SELECT id AS "id!", name AS "name!" FROM readable_scopes($1, $2)"#,
        &all,
        caller.user_id()
    );
    let names: HashMap<_, _> = names
        .fetch_all(caller.pool())
        .await?
        .into_iter()
        .map(|scope| (scope.id, scope.name))
        .collect();

    // A personal project's only reader is named as an owner anyway.
    let personal = sqlx::query_scalar!(
        "SELECT id FROM projects WHERE id = ANY ($1) AND personal_owner_user_id IS NOT NULL",
        &all
    );
    let personal = personal.fetch_all(caller.pool()).await?;
    let hidden = all
        .into_iter()
        .filter(|scope| !names.contains_key(scope) && !personal.contains(scope))
        .collect();

    let mut events = transitions(&eras, &hidden);
    events.extend(reason_events(caller, issue.id, &eras, &names).await?);
    events.extend(audited_events(caller, &issue, &eras, &names).await?);

    events.sort_by_key(|event| event.at);
    let newest_first = events.into_iter().enumerate().take(window.after).rev();
    let page = window.page(
        newest_first
            .skip(window.offset as usize)
            .take(window.fetch as usize)
            .collect(),
        |(place, _)| *place,
    );
    Ok(page.map(|(_, event)| event))
}

async fn eras(caller: &Caller, issue: ManagedIssue<'_>) -> ApiResult<Vec<Era>> {
    let changes = sqlx::query!(
        "SELECT before, user_id, created_at FROM scope_changes WHERE issue_id = $1 ORDER BY seq",
        issue.id
    );
    let mut eras = Vec::new();
    let mut since = issue.created_at;
    let mut by = issue.created_by_user_id.clone();
    for change in changes.fetch_all(caller.pool()).await? {
        eras.push(Era {
            since,
            by,
            scopes: BTreeSet::from_iter(change.before),
        });
        (since, by) = (since.max(change.created_at), Some(change.user_id));
    }
    eras.push(Era {
        since,
        by,
        scopes: issue.scopes().iter().copied().collect(),
    });
    Ok(eras)
}

fn transitions(eras: &[Era], hidden: &BTreeSet<Uuid>) -> Vec<AccessEvent> {
    let mut events = Vec::new();
    let mut before = None::<&Era>;
    for era in eras {
        let mut note = |kind, by| {
            events.push(
                Turn {
                    at: era.since,
                    kind,
                    by,
                }
                .event(),
            )
        };
        match (
            before.map(|before| before.scopes.is_empty()),
            era.scopes.is_empty(),
        ) {
            (Some(true), false) => note(MadePrivate, era.by.clone()),
            (Some(false), true) => note(Published, era.by.clone()),
            _ => {}
        }
        if &era.scopes & hidden
            != before
                .map(|before| &before.scopes & hidden)
                .unwrap_or_default()
        {
            note(HiddenChange, None);
        }
        before = Some(era);
    }
    events
}

/// What leaves no trace in the reasons: break-glass reads, and a grant's end being moved.
async fn audited_events(
    caller: &Caller,
    issue: &Issue,
    eras: &[Era],
    names: &HashMap<Uuid, String>,
) -> ApiResult<Vec<AccessEvent>> {
    let rows = sqlx::query!(
        r#"SELECT entity_id::uuid AS "scope!", action = 'issue.break_glass_read' AS "is_read!", responsible_user_id, created_at,
               (details ->> 'subjectType')::subject_type, details ->> 'subjectId' AS subject_id
           FROM audit_events WHERE company_id = $1 AND entity_id = ANY ($2) AND action IN ('issue.break_glass_read', 'issue.access_rescheduled')"#,
        issue.company_id,
        &Vec::from_iter(names.keys().chain([&issue.id]).map(Uuid::to_string)),
    );
    let events = rows
        .fetch_all(caller.pool())
        .await?
        .into_iter()
        .filter_map(|row| {
            let counted = eras
                .iter()
                .rfind(|era| era.since <= row.created_at)
                .is_some_and(|era| era.scopes.contains(&row.scope));
            let turn = Turn {
                at: row.created_at,
                kind: if row.is_read { BreakGlass } else { Rescheduled },
                by: row.responsible_user_id,
            };
            (row.scope == issue.id || (counted && !row.is_read)).then(|| AccessEvent {
                subject_type: row.subject_type,
                subject_id: row.subject_id,
                inherited_from: names
                    .get(&row.scope)
                    .filter(|_| row.scope != issue.id)
                    .cloned(),
                ..turn.event()
            })
        });
    Ok(events.collect())
}

/// When the scope began to count for the task, and when it stopped, for each time that it did.
fn spans(eras: &[Era], scope: Uuid) -> Vec<(Turn, Option<Turn>)> {
    let turn = |era: &Era, kind| Turn {
        at: era.since,
        kind,
        by: era.by.clone(),
    };
    let mut spans = Vec::new();
    let mut start = None;
    for era in eras {
        if era.scopes.contains(&scope) {
            start.get_or_insert_with(|| turn(era, Gained));
        } else {
            // Nobody loses a task that is published.
            spans.extend(start.take().map(|start| {
                (
                    start,
                    Some(turn(
                        era,
                        if era.scopes.is_empty() {
                            Published
                        } else {
                            Lost
                        },
                    )),
                )
            }));
        }
    }
    spans
        .into_iter()
        .chain(start.map(|start| (start, None)))
        .collect()
}

async fn reason_events(
    caller: &Caller,
    issue_id: Uuid,
    eras: &[Era],
    names: &HashMap<Uuid, String>,
) -> ApiResult<Vec<AccessEvent>> {
    let spans: HashMap<_, _> = names
        .keys()
        .map(|scope| (*scope, spans(eras, *scope)))
        .collect();
    // The test of `revoked_at` lets PostgreSQL use both partial indexes.
    let reasons = sqlx::query!(
        r#"SELECT scope_id, r.user_id, agent_id, source, r.created_at, granted_by_user_id, revoked_at, revoked_by_user_id,
               CASE WHEN expires_at <= now() THEN expires_at END AS expired_at, m.removed_at
           FROM access_reasons r LEFT JOIN memberships m USING (company_id, user_id)
           WHERE scope_id = ANY ($1) AND (revoked_at IS NULL OR revoked_at IS NOT NULL) ORDER BY r.created_at, source, id"#,
        &Vec::from_iter(names.keys().copied()),
    );
    let mut events = Vec::new();
    for reason in reasons.fetch_all(caller.pool()).await? {
        let subject = Subject::either(reason.user_id.as_deref(), reason.agent_id);
        let about_reason = |turn: Turn| AccessEvent {
            subject_type: subject.as_ref().map(Subject::subject_type),
            subject_id: subject.as_ref().map(Subject::id),
            source: Some(reason.source),
            inherited_from: names
                .get(&reason.scope_id)
                .filter(|_| reason.scope_id != issue_id)
                .cloned(),
            ..turn.event()
        };
        let made = Turn {
            at: reason.created_at,
            kind: Gained,
            by: reason.granted_by_user_id.clone(),
        };
        let ends = [
            (reason.expired_at, Expired, None),
            (reason.removed_at, Left, None),
            (reason.revoked_at, Lost, reason.revoked_by_user_id.clone()),
        ];
        let ends = ends.map(|(at, kind, by)| Some(Turn { at: at?, kind, by }));
        for (from, until) in spans.get(&reason.scope_id).into_iter().flatten() {
            let start = if from.at > made.at { from } else { &made };
            let end = [until]
                .into_iter()
                .chain(&ends)
                .flatten()
                .min_by_key(|turn| turn.at);
            if end.is_none_or(|end| end.at > start.at) {
                events.extend(
                    [start]
                        .into_iter()
                        .chain(end.filter(|end| end.kind != Published))
                        .cloned()
                        .map(about_reason),
                );
            }
        }
    }
    Ok(events)
}
