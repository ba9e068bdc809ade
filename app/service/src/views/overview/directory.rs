//! Finds people and agents, for pickers and for the names on a page.

use foldback_model::agents::AgentRole;
use foldback_model::overview::{DirectoryEntry, FindPeople, MAX_NAMED};
use foldback_model::{AgentId, ApiError, ApiResult, Choice, Subject, folded};
use sqlx::PgPool;

use crate::kernel::{Caller, Member, Permission};

const DEFAULT_MATCHES: usize = 20;

pub async fn find_people(caller: &Caller, input: FindPeople) -> ApiResult<Vec<DirectoryEntry>> {
    let member = caller.member(input.company_id, Permission::Person)?;
    if input.ids.len() > MAX_NAMED {
        let problem = format!("must name at most {MAX_NAMED} people and agents");
        return Err(ApiError::invalid("ids", problem));
    }
    if !input.ids.is_empty() {
        let ids = Vec::from_iter(input.ids.iter().map(ToString::to_string));
        return load(caller.pool(), &member, Some(&ids), None).await;
    }

    // Names are compared here, because the database cannot fold them as search does.
    let typed = folded(input.q.as_deref().unwrap_or_default());
    let mut entries = load(caller.pool(), &member, None, None).await?;
    entries.retain(|entry| entry.active);
    if let Some(kind) = input.kind {
        entries.retain(|entry| entry.subject.subject_type() == kind);
    }
    entries.retain(|entry| has_every_word(entry, &typed));
    entries.sort_by_cached_key(|entry| !folded(&entry.name).starts_with(typed.trim()));

    let limit = input.limit.map(|limit| limit.get() as usize);
    entries.truncate(limit.unwrap_or(DEFAULT_MATCHES));
    Ok(entries)
}

fn has_every_word(entry: &DirectoryEntry, typed: &str) -> bool {
    let detail = entry.detail.as_deref().unwrap_or_default();
    let text = folded(&format!("{} {detail}", entry.name));
    typed.split_whitespace().all(|word| text.contains(word))
}

pub(super) async fn load(
    db: &PgPool,
    member: &Member,
    ids: Option<&[String]>,
    limit: Option<i64>,
) -> ApiResult<Vec<DirectoryEntry>> {
    let query = sqlx::query_file!(
        "src/views/overview/directory.sql",
        member.reader() as _,
        ids,
        limit,
    );
    let mut entries = Vec::new();
    for row in query.fetch_all(db).await? {
        let Some(subject) = Subject::either(row.user_id.as_deref(), row.agent_id) else {
            continue;
        };
        let role = row.role.map(|role| role.label().to_owned());
        entries.push(DirectoryEntry {
            subject,
            name: row.name,
            detail: row.detail.or(role),
            active: row.active,
            working: row.working,
        });
    }
    Ok(entries)
}
