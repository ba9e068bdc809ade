//! Trying a repository's settings on its remote, before they are saved.

use foldback_model::repositories::SaveRepository;
use foldback_model::{ApiError, ApiResult, ErrorCode, Patch};

use super::Stored;
use crate::kernel::Settings;
use crate::kernel::git::{self, Address, BRANCH_PREFIX, Cause, Heads, Login, Remote, Trouble};

/// For a remote that does not say which branch is its default, in the order of preference.
const USUAL_BASES: [&str; 2] = ["main", "master"];

pub(super) struct Checked {
    pub url: String,
    pub base_branch: String,
    pub token: Option<String>,
}

pub(super) async fn check(
    settings: &Settings,
    input: &SaveRepository,
    stored: Option<Stored>,
) -> ApiResult<Checked> {
    let address =
        Address::parse(&input.url).map_err(|problem| ApiError::invalid("url", problem))?;
    let url = address.to_string();
    check_names(input)?;
    let token = match (&input.token, stored) {
        (Patch::Set(token), _) => token.content().map(str::to_owned),
        // A stored token is sent only to the address that it was given for.
        (Patch::Keep, Some(stored)) if stored.url == url => {
            stored.token(settings).map_err(refusal)?
        }
        _ => None,
    };
    let login = token.clone().map(|token| Login {
        username: input.username.as_deref().map(Into::into),
        token,
    });
    let remote = Remote::new(&address, login, settings)
        .await
        .map_err(refusal)?;
    let heads = remote.heads_and_default().await.map_err(refusal)?;
    let base_branch = choose_base(&heads, input.base_branch.as_deref()).map_err(bad_base)?;
    if !git::is_branch_name(&base_branch).await? {
        return Err(bad_base("Git does not allow a branch of this name".into()));
    }
    Ok(Checked {
        url,
        base_branch,
        token,
    })
}

fn check_names(input: &SaveRepository) -> ApiResult<()> {
    if input
        .username
        .as_deref()
        .is_some_and(|name| name.contains(':'))
    {
        return Err(ApiError::invalid("username", "must not contain a colon"));
    }
    if let Some(name) = input.commit_name.as_deref() {
        // Git drops such characters, and refuses to commit under a name of which nothing is left.
        let is_fit = !name.contains(['<', '>']) && name.contains(char::is_alphanumeric);
        if !is_fit {
            return Err(ApiError::invalid(
                "commitName",
                "must hold a letter or a digit, and no < or >",
            ));
        }
    }
    Ok(())
}

/// An empty repository takes any name, since its first commit is still to come.
fn choose_base(heads: &Heads, wanted: Option<&str>) -> Result<String, String> {
    let is_empty = heads.bases().next().is_none();
    let has = |name: &str| heads.bases().any(|base| base == name);
    let Some(wanted) = wanted else {
        let mut likely = heads
            .default_branch
            .as_deref()
            .into_iter()
            .chain(USUAL_BASES);
        return match likely.find(|name| has(name)) {
            Some(name) => Ok(name.into()),
            None if is_empty => Ok(USUAL_BASES[0].into()),
            None => Err("The repository has no default branch. Name the one to start from".into()),
        };
    };
    let wanted = wanted.strip_prefix("refs/heads/").unwrap_or(wanted);
    if wanted.starts_with(BRANCH_PREFIX) {
        return Err(
            "A branch that Foldback pushed is one task's work, and cannot be the base of others"
                .into(),
        );
    }
    if is_empty || has(wanted) {
        return Ok(wanted.into());
    }
    let alike = Vec::from_iter(
        heads
            .bases()
            .filter(|base| base.eq_ignore_ascii_case(wanted)),
    );
    match alike[..] {
        [only] => Ok(only.into()),
        _ => Err(format!("The repository has no branch named {wanted}")),
    }
}

fn bad_base(problem: String) -> ApiError {
    ApiError::invalid("baseBranch", problem)
}

fn refusal(trouble: Trouble) -> ApiError {
    match trouble.cause {
        Cause::NoGit => ErrorCode::Unavailable.because(trouble.sentence),
        Cause::Credential => ApiError::invalid("token", trouble.sentence),
        Cause::Address | Cause::Rejected | Cause::Passing => {
            ApiError::invalid("url", trouble.sentence)
        }
    }
}
