//! Why talking to a remote failed, in words for a person.

use foldback_model::first_chars;

use super::GitError;

const MAX_QUOTED_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    NoGit,
    /// It is not allowed, or no repository is there.
    Address,
    Credential,
    /// The remote would not take a push.
    Rejected,
    /// Another attempt may succeed.
    Passing,
}

#[derive(Debug)]
pub(crate) struct Trouble {
    pub cause: Cause,
    /// It ends in a full stop, and holds no credential.
    pub sentence: String,
}

impl Cause {
    pub fn because(self, sentence: impl AsRef<str>) -> Trouble {
        let sentence = sentence.as_ref().trim_end_matches('.');
        Trouble {
            cause: self,
            sentence: format!("{sentence}."),
        }
    }
}

impl From<GitError> for Trouble {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Missing => Cause::NoGit.because(error.to_string()),
            GitError::Failed { stderr, .. } => {
                Cause::Passing.because(format!("Git failed: {}", gist(&stderr)))
            }
            GitError::TimedOut | GitError::Io(_) => Cause::Passing.because(error.to_string()),
        }
    }
}

pub(super) fn not_a_repository() -> Trouble {
    Cause::Address.because("There is no Git repository at this address")
}

/// Reads what git said about a remote. The credential must have been masked in it.
pub(super) fn explain(stderr: &str, has_token: bool) -> Trouble {
    // A push goes ahead when the remote cannot say what it has, so the words about that are not the cause.
    let stderr = stderr
        .split_once("proceeding anyway with push\n")
        .map_or(stderr, |(_, rest)| rest);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
    if says(&["[remote rejected]"]) {
        return Cause::Rejected.because(format!("The remote refused the push: {}", gist(stderr)));
    }
    if says(&[
        "could not read Username",
        "Authentication failed",
        "error: 401",
        "error: 403",
    ]) {
        return Cause::Credential.because(if has_token {
            "The remote refused the credential. Check that the token is current, and may read and write this repository"
        } else {
            "The remote asks for a credential. Give the repository a token"
        });
    }
    if says(&["returned error: 30"]) {
        return Cause::Address.because(
            "The address redirects to another, which is not followed. Give the one that you clone from, which usually ends in .git",
        );
    }
    if says(&[
        "' not found",
        "not appear to be a git repository",
        "is this a git repository",
        "invalid server response",
    ]) {
        return not_a_repository();
    }
    if let Some((_, detail)) = stderr.split_once("unable to access '") {
        let detail = detail.split_once("': ").map_or(detail, |(_, why)| why);
        return Cause::Passing.because(format!("Cannot reach the remote: {}", gist(detail)));
    }
    Cause::Passing.because(format!("Git failed: {}", gist(stderr)))
}

/// The start of what git said, on one line and without its hints.
fn gist(stderr: &str) -> String {
    let mut words = Vec::new();
    for line in stderr.lines() {
        let is_noise = ["hint:", "To ", "error: failed to push"]
            .iter()
            .any(|start| line.starts_with(start));
        if let Some((_, reason)) = line.split_once("[remote rejected]") {
            words.extend(reason.find('(').map(|start| &reason[start..]));
        } else if !is_noise {
            let line = line
                .trim_start_matches("remote:")
                .trim_start_matches("fatal:");
            words.extend(line.split_whitespace());
        }
    }
    let line = words.join(" ").replace(char::is_control, "");
    first_chars(&line, MAX_QUOTED_CHARS).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_negotiation_is_not_given_as_the_cause() {
        let stderr = "fatal: expected 'acknowledgments', received 'packfile'\n\
            warning: push negotiation failed; proceeding anyway with push\n\
            remote: Sign your commits\n";
        assert_eq!(
            explain(stderr, true).sentence,
            "Git failed: Sign your commits."
        );
    }
}
