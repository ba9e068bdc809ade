//! Which company an address belongs to. One shell shows one company, and going to another loads a page anew.

use foldback_api::get_shell;
use foldback_model::overview::{CompanyEntry, GetShell, Shell};
use foldback_model::{ApiError, ApiResult};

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
    #[cfg(feature = "ssr")]
    if shell.companies.len() > 1
        && !is_named(&shell.company, name)
        && let Some(id) = super::record_company::find(first, second).await
        && id != shell.company.id
    {
        return shell_of(&id.to_string()).await;
    }
    Ok(shell)
}

pub(super) async fn shell_of(company: &str) -> ApiResult<Shell> {
    let company = company.parse().ok();
    get_shell(GetShell { company }).await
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
