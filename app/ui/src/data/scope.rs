//! The company and the names that a query's loads need.

use std::sync::Arc;

use foldback_model::overview::{DirectoryEntry, Shell};
use foldback_model::{ApiResult, Subject};
use leptos::prelude::*;

use super::{IN_BROWSER, ShellResource};
use crate::lazy::NamedCompany;
use crate::store::{AppStore, Session, fetch_names, use_store};

/// Where a query was made, as far as its loads need to know.
#[derive(Clone)]
pub(super) struct Scope {
    store: AppStore,
    /// None on the pages outside any company.
    shell: Option<ShellResource>,
    /// What stands in for the shell on those pages.
    stand_in: Arc<Shell>,
    /// The company that the path names.
    company: Option<NamedCompany>,
}

/// On the server, a load may run before the rendering has filled the store. So only the browser's loads read it.
impl Scope {
    pub fn here() -> Self {
        let store = use_store();
        Self {
            store,
            shell: use_context(),
            stand_in: untrack(|| store.shell()),
            company: use_context(),
        }
    }

    pub async fn shell(&self) -> ApiResult<Arc<Shell>> {
        let Some(ShellResource(resource)) = self.shell else {
            return Ok(self.stand_in.clone());
        };
        let shell = if IN_BROWSER && untrack(|| self.store.session()) == Session::Active {
            untrack(|| self.store.shell())
        } else {
            let shell = resource.await?;
            if IN_BROWSER {
                self.store.set_shell(shell.clone());
            }
            Arc::new(shell)
        };
        if let Some(NamedCompany(name)) = &self.company {
            crate::shell::require_company(&shell, name)?;
        }
        Ok(shell)
    }

    pub async fn missing_names(
        &self,
        shell: &Shell,
        mut people: Vec<Subject>,
    ) -> ApiResult<Vec<DirectoryEntry>> {
        if self.shell.is_none() {
            return Ok(Vec::new());
        }
        if IN_BROWSER {
            people = self.store.unknown_among(people);
        } else {
            people.retain(|subject| {
                shell
                    .directory
                    .iter()
                    .all(|entry| entry.subject != *subject)
            });
        }
        fetch_names(shell.company.id, &people).await
    }
}
