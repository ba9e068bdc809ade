//! Keeps the secrets of a workspace's runs from those who read its files, as they are kept from those who read a log.
//!
//! Each byte of a secret becomes a star. A file thus keeps the size that its folder lists, and an archive its layout.

use std::collections::BTreeSet;

use foldback_model::runs::ExecutionWorkspace;
use foldback_model::{AgentId, ApiResult, Time, WorkspaceId};
use memchr::memmem::{self, Finder};
use sqlx::PgExecutor;

use crate::domains::agents::log_masking;
use crate::domains::runs::launch;
use crate::kernel::tokens::{self, RUN_TOKEN_PREFIX};
use crate::kernel::{Service, Settings};

const STAR: u8 = b'*';
/// A shorter line of a secret, such as a brace, says nothing by itself.
const SHORTEST_SECRET_LINE: usize = 16;

/// What each agent had when it worked in the workspace, even if that has been replaced since.
pub(crate) async fn secrets_given_in(
    db: impl PgExecutor<'_>,
    server: &Settings,
    id: WorkspaceId,
) -> ApiResult<BTreeSet<String>> {
    let query = sqlx::query_file!("src/domains/runs/workspaces/configs_used.sql", id as _);
    let mut secrets = BTreeSet::new();
    for used in query.fetch_all(db).await? {
        let rule = log_masking::is_masked_in_files;
        secrets.extend(launch::secrets_of(
            used.agent_id,
            &used.config,
            server,
            rule,
        ));
    }
    Ok(secrets)
}

pub(crate) struct Secrets {
    texts: Vec<(String, Finder<'static>)>,
    /// When the last run that they cover entered the workspace.
    as_of: Time,
}

impl Secrets {
    pub async fn of(service: &Service, workspace: &ExecutionWorkspace) -> ApiResult<Self> {
        let texts = secrets_given_in(&service.pool, &service.settings, workspace.id).await?;
        Ok(Self::new(texts, workspace.last_used_at))
    }

    /// For a diff, which puts a sign before each line, and may show only some lines of a secret that has several.
    pub async fn by_line(service: &Service, id: WorkspaceId) -> ApiResult<Self> {
        let whole = secrets_given_in(&service.pool, &service.settings, id).await?;
        let mut texts = whole.clone();
        for line in whole.iter().flat_map(|text| text.lines()).map(str::trim) {
            if line.len() >= SHORTEST_SECRET_LINE && !line.starts_with("-----") {
                texts.insert(line.into());
            }
        }
        Ok(Self::new(texts, Time::default()))
    }

    fn new(texts: BTreeSet<String>, as_of: Time) -> Self {
        let with_finder = |text: String| {
            let finder = Finder::new(&text).into_owned();
            (text, finder)
        };
        let texts = texts.into_iter().map(with_finder).collect();
        Self { texts, as_of }
    }

    /// False once another run has entered the workspace.
    pub fn cover(&self, workspace: &ExecutionWorkspace) -> bool {
        self.as_of == workspace.last_used_at
    }

    /// How much must be read on each side of a piece of a file, to find a secret that reaches into it.
    pub fn margin(&self) -> u64 {
        let token_length = RUN_TOKEN_PREFIX.len() + tokens::DIGITS;
        let lengths = self.texts.iter().map(|(text, _)| text.len());
        lengths.fold(token_length, usize::max) as u64
    }

    pub fn masked(&self, bytes: &[u8]) -> Vec<u8> {
        // The search is in the original, so that secrets which overlap are all found.
        let mut masked = bytes.to_vec();
        for (text, finder) in &self.texts {
            for start in finder.find_iter(bytes) {
                let end = start + text.len();
                let before = bytes[..start].last().copied().map(char::from);
                let after = bytes.get(end).copied().map(char::from);
                if !log_masking::is_inside_a_number(before, text, after) {
                    masked[start..end].fill(STAR);
                }
            }
        }
        // Only the digest of a run's token is stored, so a token is known by its shape.
        for prefix_start in memmem::find_iter(bytes, RUN_TOKEN_PREFIX) {
            let start = prefix_start + RUN_TOKEN_PREFIX.len();
            let digits = bytes[start..].iter().take(tokens::DIGITS);
            if digits.filter(|byte| byte.is_ascii_hexdigit()).count() == tokens::DIGITS {
                masked[start..start + tokens::DIGITS].fill(STAR);
            }
        }
        masked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, secrets: &[&str]) -> String {
        let texts = secrets.iter().map(ToString::to_string).collect();
        let secrets = Secrets::new(texts, Time::default());
        String::from_utf8(secrets.masked(text.as_bytes())).unwrap()
    }

    #[test]
    fn secrets_that_overlap_are_masked_whole() {
        assert_eq!(masked("<abcdef>", &["abcd", "cdef"]), "<******>");
    }

    #[test]
    fn a_numeric_secret_is_masked_only_where_it_is_the_whole_number() {
        assert_eq!(masked("8000 48000 80001", &["8000"]), "**** 48000 80001");
    }

    #[test]
    fn a_text_that_only_begins_like_a_token_stays() {
        assert_eq!(masked("pcp_run_abc", &[]), "pcp_run_abc");
    }
}
