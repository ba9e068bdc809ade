//! The company's labels, with how many of the tasks that the reader can read have each.

use std::collections::HashMap;

use foldback_model::companies::GetCompany;
use foldback_model::labels::{LabelEntry, LabelUsage};
use foldback_model::{ApiResult, LabelId, folded};
use sqlx::PgPool;

use crate::kernel::{Caller, Member, Permission};

pub async fn list_label_usage(caller: &Caller, input: GetCompany) -> ApiResult<Vec<LabelUsage>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let counts = count_tasks(caller.pool(), &member).await?;
    let mut rows = sqlx::query!(
        "SELECT id, name, color, created_by_user_id, created_by_agent_id FROM labels
         WHERE company_id = $1 ORDER BY name_key",
        input.company_id as _,
    )
    .fetch_all(caller.pool())
    .await?;
    rows.sort_by_cached_key(|row| folded(&row.name));

    let labels = rows.into_iter().map(|row| LabelUsage {
        task_count: counts.get(&row.id).copied().unwrap_or_default(),
        can_manage: member
            .added_or_is_admin(row.created_by_agent_id, row.created_by_user_id.as_deref()),
        label: LabelEntry {
            id: row.id,
            name: row.name,
            color: row.color,
        },
    });
    Ok(labels.collect())
}

async fn count_tasks(db: &PgPool, member: &Member) -> ApiResult<HashMap<LabelId, i64>> {
    let rows = sqlx::query!(
        r#"SELECT label_id AS "label_id!: LabelId", count(*) AS "count!"
           FROM readable_issues_in_bulk($1), unnest(label_ids) label_id
           WHERE label_ids <> '{}' AND NOT is_conversation GROUP BY 1"#,
        member.reader() as _,
    )
    .fetch_all(db)
    .await?;
    let counts = rows.into_iter().map(|row| (row.label_id, row.count));
    Ok(counts.collect())
}
