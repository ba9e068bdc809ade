//! Shortens a preview for a person to read, and says what the change does to them.

use foldback_model::oversight::{AccessChange, Affected, ChangeSummary, Crowd};
use foldback_model::{ApiResult, ScopeId, Subject, SubjectType};

use super::readership::Difference;
use crate::kernel::Change;
use crate::kernel::unfiltered::readership::scopes_of_work;

/// How many people and agents each list of a summary names.
const MAX_NAMED: usize = 12;

/// `target` is the task or project that was changed. Call it before the change is rolled back.
pub(super) async fn summarise(
    change: &mut Change,
    difference: Difference,
    target: ScopeId,
    was_private: bool,
) -> ApiResult<AccessChange> {
    let you = change.member.user_id().to_owned();
    let AccessChange {
        mut gains,
        mut loses,
        ..
    } = difference.listed;
    let mut summary = ChangeSummary {
        more_gains: shorten(&mut gains, difference.opened, &you),
        more_losses: shorten(&mut loses, difference.hidden, &you),
        ..ChangeSummary::default()
    };

    let after = sqlx::query!(
        r#"SELECT EXISTS (SELECT FROM readable_scopes($1, ARRAY[$2::uuid])) AS "you_can_read!",
               has_active_owner($2) AS "has_owner!""#,
        change.member.reader() as _,
        target as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    summary.you_lose_access = !after.you_can_read;

    let scopes = scopes_of_work(change, target).await?;
    let turns_private = !was_private && !scopes.is_empty();
    if turns_private {
        // Whether work above has an owner is not for the caller to learn, as that work may be hidden.
        summary.leaves_no_owner = scopes == [target] && !after.has_owner;
        let mut readers = readers_of(change, &scopes).await?;
        summary.more_readers = readers.len().saturating_sub(MAX_NAMED);
        readers.truncate(MAX_NAMED);
        summary.readers = Some(readers);
    }
    Ok(AccessChange {
        gains,
        loses,
        summary: Some(summary),
    })
}

/// Leaves a few in the list, and counts the rest. `common_count` is how many tasks change for the whole company.
/// Where there are such tasks, a long list keeps only the caller and those with another count.
fn shorten(affected: &mut Vec<Affected>, common_count: i64, you: &str) -> Option<Crowd> {
    if affected.len() <= MAX_NAMED {
        return None;
    }
    let stands_out = |one: &Affected| one.subject_id == you || one.issue_count != common_count;
    affected.sort_by_key(|one| (one.subject_id != you, !stands_out(one), -one.issue_count));
    let named = affected.iter().take(MAX_NAMED);
    let named = named.take_while(|one| stands_out(one)).count();
    let rest = affected.split_off(named);

    let agents = rest
        .iter()
        .filter(|one| one.subject_type == SubjectType::Agent)
        .count();
    let counts = rest.iter().map(|one| one.issue_count);
    Some(Crowd {
        everyone_else: common_count > 0,
        people: rest.len() - agents,
        agents,
        min_issue_count: counts.clone().min().unwrap_or_default(),
        max_issue_count: counts.max().unwrap_or_default(),
    })
}

/// People first, by name.
async fn readers_of(change: &mut Change, scopes: &[ScopeId]) -> ApiResult<Vec<Subject>> {
    let readers = sqlx::query!(
        r#"SELECT user_id, agent_id AS "agent_id: foldback_model::AgentId" FROM named_reasons
           WHERE scope_id = ANY ($1) AND NOT suspended
           GROUP BY user_id, agent_id, subject_name ORDER BY user_id IS NULL, subject_name, user_id, agent_id"#,
        scopes as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(readers
        .iter()
        .filter_map(|row| Subject::either(row.user_id.as_deref(), row.agent_id))
        .collect())
}
