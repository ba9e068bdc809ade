//! Which company an address belongs to. One shell shows one company, and going to another loads a page anew.

use foldback_api::{
    get_agent, get_approval, get_branch, get_issue, get_project, get_routine, get_run, get_shell,
};
use foldback_model::agents::AgentPath;
use foldback_model::approvals::ApprovalPath;
use foldback_model::issues::GetIssue;
use foldback_model::overview::{CompanyEntry, GetShell, Shell};
use foldback_model::projects::ProjectPath;
use foldback_model::{ApiError, ApiResult, CompanyId, RecordPath};

use crate::dom;

/// A task's identifier names its company even if the task is missing.
pub(super) async fn load_shell(path: String) -> ApiResult<Shell> {
    let mut segments = path.split('/').skip(1);
    let first = segments.next().unwrap_or_default();
    let second = segments.next().unwrap_or_default();
    let name = match first {
        "issues" | "conversations" => second.split('-').next().unwrap_or_default(),
        _ => first,
    };
    let shell = shell_of(name).await?;
    if shell.companies.len() == 1 || is_named(&shell.company, name) {
        return Ok(shell);
    }
    match company_of_record(first, second).await {
        Some(id) if id != shell.company.id => shell_of(&id.to_string()).await,
        _ => Ok(shell),
    }
}

pub(super) async fn shell_of(company: &str) -> ApiResult<Shell> {
    let company = company.parse().ok();
    get_shell(GetShell { company }).await
}

/// None if the record is missing or hidden.
async fn company_of_record(kind: &str, id: &str) -> Option<CompanyId> {
    let company_id = match kind {
        "issues" | "conversations" => {
            get_issue(GetIssue::of(id.parse().ok()?))
                .await
                .ok()?
                .issue
                .company_id
        }
        "approvals" => {
            get_approval(ApprovalPath {
                id: id.parse().ok()?,
            })
            .await
            .ok()?
            .company_id
        }
        "runs" => {
            get_run(RecordPath {
                id: id.parse().ok()?,
            })
            .await
            .ok()?
            .company_id
        }
        "projects" => {
            let path = ProjectPath {
                id: id.parse().ok()?,
                company_id: None,
            };
            get_project(path).await.ok()?.company_id
        }
        "agents" => {
            let path = AgentPath {
                id: id.parse().ok()?,
                company_id: None,
            };
            get_agent(path).await.ok()?.agent.company_id
        }
        "branches" => {
            let path = RecordPath {
                id: id.parse().ok()?,
            };
            get_branch(path).await.ok()?.company_id
        }
        "routines" => {
            let path = RecordPath {
                id: id.parse().ok()?,
            };
            get_routine(path).await.ok()?.routine.company_id
        }
        _ => return None,
    };
    Some(company_id)
}

/// For a path that starts with a company's prefix.
pub fn require_company(shell: &Shell, name: &str) -> ApiResult<()> {
    if is_named(&shell.company, name) {
        return Ok(());
    }
    let is_another_of_yours = shell
        .companies
        .iter()
        .any(|company| is_named(company, name));
    if is_another_of_yours && cfg!(feature = "hydrate") {
        dom::reload();
    }
    Err(ApiError::not_found("Company"))
}

fn is_named(company: &CompanyEntry, name: &str) -> bool {
    name.eq_ignore_ascii_case(&company.prefix) || name.eq_ignore_ascii_case(&company.id.to_string())
}
