//! The changes in a task's thread, with the names that the reader may know.

use std::collections::HashMap;
use std::str::FromStr;

use foldback_model::audit::ActorType;
use foldback_model::issue_views::{Changed, Place, TaskChange};
use foldback_model::{Action, ApiError, ApiResult, Direction, LabelId, Subject, Time};
use sqlx::PgPool;
use uuid::Uuid;

use crate::kernel::ReadableIssue;
use crate::kernel::paging::{Age, Window};

/// The rows of the audit log that are changes by themselves.
const ACTIONS: [(Action, Changed); 4] = [
    (Action::IssueMadePrivate, Changed::MadePrivate),
    (Action::IssuePublished, Changed::Opened),
    (Action::IssuePaused, Changed::Paused),
    (Action::IssueResumed, Changed::Resumed),
];

struct Row {
    id: Uuid,
    created_at: Time,
    /// Or else one of [`ACTIONS`].
    field: String,
    old_value: Option<String>,
    new_value: Option<String>,
    actor_type: Option<ActorType>,
    actor_id: Option<String>,
}

type Places = HashMap<Uuid, Place>;

/// At least the window's changes, in no order.
pub(crate) async fn changes_in(
    db: &PgPool,
    issue: &ReadableIssue,
    window: &Window<Age>,
    order: Direction,
) -> ApiResult<Vec<TaskChange>> {
    let actions = ACTIONS.map(|(action, _)| action.to_string());
    let rows = sqlx::query_file_as!(
        Row,
        "src/views/issue_views/changes.sql",
        issue.member().reader() as _,
        issue.id as _,
        issue.scopes() as _,
        window.after.time(),
        window.after.id(),
        order == Direction::Asc,
        window.fetch,
        &actions[..],
    )
    .fetch_all(db)
    .await?;

    let places = readable_places(db, issue, &rows).await?;
    let mut changes = Vec::new();
    for row in rows {
        let actor = row.actor_type.zip(row.actor_id.as_deref());
        changes.push(TaskChange {
            id: row.id,
            actor: actor.and_then(|(actor_type, id)| actor_type.subject(id)),
            created_at: row.created_at,
            what: changed(&row, &places)?,
        });
    }
    Ok(changes)
}

/// The parents, projects and goals that these rows name, as far as the reader can read them now.
async fn readable_places(db: &PgPool, issue: &ReadableIssue, rows: &[Row]) -> ApiResult<Places> {
    let mut ids = Vec::new();
    for row in rows {
        if matches!(row.field.as_str(), "parent" | "project" | "goal") {
            let values = row.old_value.iter().chain(&row.new_value);
            ids.extend(values.filter_map(|value| value.parse::<Uuid>().ok()));
        }
    }
    let mut places = Places::new();
    if ids.is_empty() {
        return Ok(places);
    }
    let found = sqlx::query!(
        r#"SELECT id AS "id!", identifier, title AS "name!", false AS "is_goal!" FROM readable_issues($1) WHERE id = ANY ($2)
           UNION ALL SELECT id, NULL, name, false FROM readable_projects($1) WHERE id = ANY ($2)
           UNION ALL SELECT id, NULL, title, true FROM goals WHERE company_id = $3 AND id = ANY ($2)"#,
        issue.member().reader() as _,
        &ids,
        issue.company_id as _,
    )
    .fetch_all(db)
    .await?;
    for row in found {
        let place = match row.identifier {
            Some(identifier) => Place::Task {
                id: row.id.into(),
                identifier,
                title: row.name,
            },
            None if row.is_goal => Place::Goal {
                id: row.id.into(),
                title: row.name,
            },
            None => Place::Project {
                id: row.id.into(),
                name: row.name,
            },
        };
        places.insert(row.id, place);
    }
    Ok(places)
}

fn changed(row: &Row, places: &Places) -> ApiResult<Changed> {
    let old = row.old_value.as_deref();
    let new = row.new_value.as_deref();
    let place = |value: &str| {
        let found = value.parse::<Uuid>().ok().and_then(|id| places.get(&id));
        found.cloned().unwrap_or(Place::Unknown)
    };
    Ok(match row.field.as_str() {
        "title" => Changed::Title {
            from: parse(old)?,
            to: row.new_value.clone(),
        },
        "description" => Changed::Description,
        "status" => Changed::Status {
            from: parse(old)?,
            to: parse(new)?,
        },
        "priority" => Changed::Priority {
            from: parse(old)?,
            to: parse(new)?,
        },
        "assignee" => Changed::Assignee {
            from: old.and_then(assignee),
            to: new.and_then(assignee),
        },
        "responsible" => Changed::Responsible {
            from: Subject::either(old, None),
            to: Subject::either(new, None),
        },
        "parent" => Changed::Parent {
            from: old.map(place),
            to: new.map(place),
        },
        "project" => Changed::Project {
            from: old.map(place),
            to: new.map(place),
        },
        "goal" => Changed::Goal {
            from: old.map(place),
            to: new.map(place),
        },
        "labels" => Changed::Labels {
            added: label_ids(new),
            removed: label_ids(old),
        },
        "due_date" => Changed::DueDate {
            from: old.and_then(|day| day.parse().ok()),
            to: new.and_then(|day| day.parse().ok()),
        },
        other => {
            let action: Action = parse(Some(other))?;
            let found = ACTIONS.into_iter().find(|(known, _)| *known == action);
            found.map(|(_, what)| what).ok_or_else(malformed)?
        }
    })
}

/// Reads what the SQL function `assignee_of` writes.
fn assignee(value: &str) -> Option<Subject> {
    match value.split_once(':')? {
        ("agent", id) => id.parse().ok().map(Subject::Agent),
        (_, id) => Some(Subject::User(id.into())),
    }
}

/// Reads what the SQL function `labels_beyond` writes.
fn label_ids(value: Option<&str>) -> Vec<LabelId> {
    let ids = value.unwrap_or_default().split(',');
    ids.filter_map(|id| id.parse().ok()).collect()
}

fn parse<T: FromStr>(value: Option<&str>) -> ApiResult<T> {
    let parsed = value.and_then(|text| text.parse().ok());
    parsed.ok_or_else(malformed)
}

fn malformed() -> ApiError {
    ApiError::internal("a task's change has an unknown field or value")
}
