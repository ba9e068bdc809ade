//! Spending by model, project and task. Unlike the company's totals, these count only what the reader can read.

use foldback_model::costs::{ListCosts, ModelCost, ProjectCost, TaskCost};
use foldback_model::runs::Usage;
use foldback_model::{ApiResult, IssueId, Limit, Money, Offset, ProjectId};

use super::summaries::bounds;
use crate::kernel::{Caller, Permission};

const DEFAULT_LIMIT: i32 = 100;

/// Runs one of the three queries, which take the same parameters.
macro_rules! ranked {
    ($file:literal, $caller:ident, $input:ident) => {{
        let member = $caller.member($input.company_id, Permission::Reader)?;
        let (since, until) = bounds($input.from, $input.to);
        let limit = i64::from($input.limit.map_or(DEFAULT_LIMIT, Limit::get));
        let offset = i64::from($input.offset.map_or(0, Offset::get));
        sqlx::query_file!(
            $file,
            member.reader() as _,
            member.company_id() as _,
            since,
            until,
            limit,
            offset,
        )
        .fetch_all($caller.pool())
        .await?
    }};
}

pub async fn list_costs_by_model(caller: &Caller, input: ListCosts) -> ApiResult<Vec<ModelCost>> {
    let rows = ranked!("src/domains/costs/by_model.sql", caller, input);
    // A run that is told a name may quote it, so the work that the name came from restricts the run.
    for id in rows.iter().flat_map(|row| &row.named_by) {
        caller.note_opened(*id);
    }
    let costs = rows.into_iter().map(|row| ModelCost {
        usage: usage_of!(row),
        provider: row.provider,
        model: row.model,
    });
    Ok(costs.collect())
}

pub async fn list_costs_by_project(
    caller: &Caller,
    input: ListCosts,
) -> ApiResult<Vec<ProjectCost>> {
    let rows = ranked!("src/domains/costs/by_project.sql", caller, input);
    let costs = rows.into_iter().map(|row| ProjectCost {
        usage: usage_of!(row),
        project_id: row.project_id,
        project_name: row.project_name,
    });
    Ok(costs.collect())
}

pub async fn list_costs_by_issue(caller: &Caller, input: ListCosts) -> ApiResult<Vec<TaskCost>> {
    let rows = ranked!("src/domains/costs/by_issue.sql", caller, input);
    let costs = rows.into_iter().map(|row| TaskCost {
        usage: usage_of!(row),
        issue_id: row.issue_id,
        identifier: row.identifier,
        title: row.title,
    });
    Ok(costs.collect())
}
