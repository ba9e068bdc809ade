//! Listing, fetching and pushing, at an address that has been checked.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::fs::canonicalize;
use tokio::net::lookup_host;
use tokio::time::timeout;
use url::Url;

use super::trouble::{explain, not_a_repository};
use super::{Address, BRANCH_PREFIX, Cause, Git, GitError, Trouble};
use crate::kernel::{Settings, outbound};

const LOOKUP_LIMIT: Duration = Duration::from_secs(5);
const LIST_LIMIT: Duration = Duration::from_secs(20);
const TRANSFER_LIMIT: Duration = Duration::from_secs(600);
/// Enough for some 200,000 branches.
const MAX_LIST_BYTES: usize = 16 << 20;
const SHA1_DIGITS: usize = 40;
/// Hosts that ignore the name still want one.
const ANY_USERNAME: &str = "x-access-token";

pub(crate) struct Login {
    pub username: Option<String>,
    pub token: String,
}

/// A remote's branches.
#[derive(Default)]
pub(crate) struct Heads {
    /// Each one's commit, by its name.
    pub commits: BTreeMap<String, String>,
    pub default_branch: Option<String>,
}

impl Heads {
    /// The branches that Foldback did not push.
    pub fn bases(&self) -> impl Iterator<Item = &str> {
        let names = self.commits.keys().map(String::as_str);
        names.filter(|name| !name.starts_with(BRANCH_PREFIX))
    }
}

pub(crate) struct Remote {
    location: OsString,
    protocol: String,
    settings: Vec<(&'static str, String)>,
    /// The forms of the token, which a remote might repeat.
    secrets: Vec<String>,
}

impl Remote {
    /// Checks the address against the operator's present limits. Make one for each use.
    pub async fn new(
        address: &Address,
        login: Option<Login>,
        settings: &Settings,
    ) -> Result<Self, Trouble> {
        super::version().await?;
        match address {
            Address::Http(url) => Self::over_http(url, login, settings).await,
            Address::Folder(path) => Ok(Self {
                location: allowed_folder(path, settings).await?.into(),
                protocol: "file".into(),
                settings: Vec::new(),
                secrets: Vec::new(),
            }),
        }
    }

    async fn over_http(
        url: &Url,
        login: Option<Login>,
        settings: &Settings,
    ) -> Result<Self, Trouble> {
        let is_listed = outbound::may_be_private(url, settings)
            .map_err(|problem| Cause::Address.because(problem))?;
        let proxy = (settings.git.proxy_for)(url);
        // A proxy looks the name up again, and only a certificate shows that it found the same server.
        let needs_tls = login.is_some() || proxy.is_some();
        if needs_tls && !is_listed && url.scheme() != "https" {
            return Err(Cause::Address
                .because("Use https, or have the operator list this origin with --allow-origin"));
        }
        let mut remote = Self {
            location: url.as_str().into(),
            protocol: url.scheme().into(),
            settings: vec![
                // A redirect would lead past the check of the address.
                ("http.followRedirects", "false".into()),
                ("http.lowSpeedLimit", "1".into()),
                ("http.lowSpeedTime", "60".into()),
            ],
            secrets: Vec::new(),
        };
        let is_left_to_proxy = is_listed && proxy.is_some();
        if !is_left_to_proxy && let Some(name) = url.domain() {
            let pin = pinned_addresses(url, name, is_listed).await?;
            remote.settings.push(("http.curloptResolve", pin));
        }
        if let Some(proxy) = proxy {
            remote.settings.push(("http.proxy", proxy));
        }
        if let Some(login) = login {
            let username = login.username.as_deref().unwrap_or(ANY_USERNAME);
            let encoded = BASE64_STANDARD.encode(format!("{username}:{}", login.token));
            let header = format!("Authorization: Basic {encoded}");
            remote.settings.push(("http.extraHeader", header));
            remote.secrets = vec![encoded, login.token];
        }
        Ok(remote)
    }

    pub async fn heads(&self) -> Result<Heads, Trouble> {
        self.list("--heads", &[]).await
    }

    /// Slower than [`Self::heads`], because the remote then sends all of its refs.
    pub async fn heads_and_default(&self) -> Result<Heads, Trouble> {
        self.list("--symref", &["HEAD", "refs/heads/*"]).await
    }

    async fn list(&self, option: &str, patterns: &[&str]) -> Result<Heads, Trouble> {
        let git = Git::anywhere()
            .args(["ls-remote", option])
            .time_limit(LIST_LIMIT)
            .max_output(MAX_LIST_BYTES);
        let listing = self.run(git, patterns).await?;
        let mut heads = Heads::default();
        for (value, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            if let Some(target) = value.strip_prefix("ref: ") {
                if name == "HEAD" {
                    heads.default_branch = target.strip_prefix("refs/heads/").map(Into::into);
                }
            } else if value.len() != SHA1_DIGITS {
                return Err(
                    Cause::Address.because("Repositories that use SHA-256 are not supported")
                );
            } else if let Some(branch) = name.strip_prefix("refs/heads/") {
                heads.commits.insert(branch.into(), value.into());
            }
        }
        Ok(heads)
    }

    /// Makes `target`, a ref of the bare repository, equal to one branch. It brings no tag.
    pub async fn fetch(&self, git_dir: &Path, branch: &str, target: &str) -> Result<(), Trouble> {
        let git = Git::at(git_dir)
            .args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"])
            // Many long-lived repositories have old commits that fail the check.
            .config("fetch.fsckObjects", "false")
            .time_limit(TRANSFER_LIMIT);
        let refspec = format!("+refs/heads/{branch}:{target}");
        self.run(git, &[refspec.as_str()]).await?;
        Ok(())
    }

    /// Sets one of Foldback's branches to `commit`, provided that it is still at `expected`, or still missing.
    pub async fn push(
        &self,
        git_dir: &Path,
        branch: &str,
        commit: &str,
        expected: Option<&str>,
    ) -> Result<(), Trouble> {
        if !branch.starts_with(BRANCH_PREFIX) || commit.len() != SHA1_DIGITS {
            return Err(Cause::Rejected.because("Foldback pushes only to branches of its own"));
        }
        let expected = expected.unwrap_or_default();
        let git = Git::at(git_dir)
            .args(["push", "--quiet", "--no-verify"])
            // Otherwise git sends the whole history, once the remote's base branch has moved past the store's.
            .config("push.negotiate", "true")
            .arg(format!("--force-with-lease=refs/heads/{branch}:{expected}"))
            .time_limit(TRANSFER_LIMIT);
        let refspec = format!("{commit}:refs/heads/{branch}");
        self.run(git, &[refspec.as_str()]).await?;
        Ok(())
    }

    async fn run(&self, mut git: Git, operands: &[&str]) -> Result<String, Trouble> {
        git = git.env("GIT_ALLOW_PROTOCOL", &self.protocol);
        for (key, value) in &self.settings {
            git = git.config(key, value);
        }
        for (variable, key) in [
            ("SSL_CERT_FILE", "http.sslCAInfo"),
            ("SSL_CERT_DIR", "http.sslCAPath"),
        ] {
            if let Some(path) = env::var_os(variable) {
                git = git.config(key, path);
            }
        }
        git = git
            .arg("--end-of-options")
            .arg(&self.location)
            .args(operands);
        git.text().await.map_err(|error| self.trouble(error))
    }

    fn trouble(&self, error: GitError) -> Trouble {
        match error {
            GitError::Failed { mut stderr, .. } => {
                for secret in &self.secrets {
                    stderr = mask(&stderr, secret);
                }
                explain(&stderr, !self.secrets.is_empty())
            }
            GitError::TimedOut => {
                Cause::Passing.because("Cannot reach the remote: it took too long to answer")
            }
            GitError::Missing | GitError::Io(_) => error.into(),
        }
    }
}

/// Only in the remote's own lines, so that a very short password cannot garble those of git.
fn mask(stderr: &str, secret: &str) -> String {
    const SHORTEST_UNMISTAKABLE: usize = 8;
    let lines = stderr.lines().map(|line| {
        if secret.len() >= SHORTEST_UNMISTAKABLE || line.starts_with("remote:") {
            line.replace(secret, "***")
        } else {
            line.into()
        }
    });
    Vec::from_iter(lines).join("\n")
}

/// The value for `http.curloptResolve`, which sends git to the addresses that were checked.
async fn pinned_addresses(url: &Url, name: &str, is_listed: bool) -> Result<String, Trouble> {
    let port = url.port_or_known_default().unwrap_or_default();
    let Ok(Ok(found)) = timeout(LOOKUP_LIMIT, lookup_host((name, port))).await else {
        return Err(
            Cause::Passing.because(format!("Cannot reach the remote: {name} was not found"))
        );
    };
    let mut addresses = Vec::new();
    for address in found {
        if !is_listed && outbound::is_private(address.ip()) {
            return Err(Cause::Address.because(outbound::refusal(url)));
        }
        addresses.push(match address.ip() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("[{address}]"),
        });
    }
    Ok(format!("{name}:{port}:{}", addresses.join(",")))
}

/// The real path of a local repository. The error does not show whether a path outside the listed folders exists.
async fn allowed_folder(path: &Path, settings: &Settings) -> Result<PathBuf, Trouble> {
    let is_listed = |path: &Path| {
        settings
            .git
            .folders
            .iter()
            .any(|folder| path.starts_with(folder))
    };
    let not_listed = || {
        Cause::Address.because("A local repository must be under a folder that the operator has listed with --allow-repository")
    };
    if path.iter().any(|part| part == "..") {
        return Err(not_listed());
    }
    let real = match canonicalize(path).await {
        Ok(real) if is_listed(&real) => real,
        Err(_) if is_listed(path) => return Err(not_a_repository()),
        _ => return Err(not_listed()),
    };
    if is_ours(&real, settings).await {
        return Err(Cause::Address.because("A repository cannot be in Foldback's data folder"));
    }
    if !real.is_dir() {
        return Err(not_a_repository());
    }
    Ok(real)
}

/// The operator may keep a part of the data folder on another disk.
async fn is_ours(real: &Path, settings: &Settings) -> bool {
    let mut folders = vec![
        &settings.workspaces,
        &settings.homes,
        &settings.mirrors,
        &settings.stores,
    ];
    folders.extend(&settings.git.data_dir);
    for folder in folders {
        if let Ok(folder) = canonicalize(folder).await
            && real.starts_with(folder)
        {
            return true;
        }
    }
    false
}
