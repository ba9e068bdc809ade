//! A real Git remote: a bare repository in a folder, which is also served over smart HTTP on loopback.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use foldback_service::Settings;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub const USERNAME: &str = "ada";
pub const TOKEN: &str = "correct-horse-battery";
/// The two together, as Basic authentication sends them.
pub const ENCODED_LOGIN: &str = "YWRhOmNvcnJlY3QtaG9yc2UtYmF0dGVyeQ==";

/// Runs git in a folder, as a person would. Returns what it printed, trimmed.
#[track_caller]
pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let output = bare_command()
        .args(["-c", "user.name=Rita", "-c", "user.email=rita@example.com"])
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "git {arguments:?}: {complaint}");
    String::from_utf8_lossy(&output.stdout).trim().into()
}

fn bare_command() -> Command {
    let mut command = Command::new("git");
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

pub struct GitRemote {
    /// The bare repository, whose path is also its local address.
    pub path: PathBuf,
    /// Its HTTP address, which wants [`USERNAME`] and [`TOKEN`].
    pub url: String,
    pub origin: String,
    host: Arc<Host>,
    server: JoinHandle<()>,
    _folder: TempDir,
}

struct Host {
    root: PathBuf,
    /// If set, the status of every reply.
    forced_status: Mutex<Option<u16>>,
    /// Each request's `Authorization` header, which may be empty.
    authorizations: Mutex<Vec<String>>,
}

impl GitRemote {
    /// With `README.md` on `main`.
    pub async fn new() -> Self {
        let remote = Self::empty().await;
        remote.commit("main", "README.md", "# App\n");
        remote
    }

    pub async fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        git(
            &root,
            &["init", "--bare", "--initial-branch=main", "app.git"],
        );
        let path = root.join("app.git");
        let host = Arc::new(Host {
            root,
            forced_status: Mutex::default(),
            authorizations: Mutex::default(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new()
            .fallback(answer)
            .layer(DefaultBodyLimit::disable())
            .with_state(host.clone());
        let server = tokio::spawn(async move { axum::serve(listener, router).await.unwrap() });
        Self {
            path,
            url: format!("{origin}/app.git"),
            origin,
            host,
            server,
            _folder: folder,
        }
    }

    /// Lists its folder and its origin, as the operator would.
    pub fn allow(&self, settings: &mut Settings) {
        settings.git.folders.push(self.host.root.clone());
        settings.launch.origins.insert(self.origin.clone());
    }

    /// The body that saves it as a project's repository, by its path.
    pub fn by_path(&self) -> Value {
        json!({ "url": self.path })
    }

    /// The same, over HTTP and with the credential.
    pub fn by_http(&self) -> Value {
        json!({ "url": self.url, "username": USERNAME, "token": TOKEN })
    }

    /// Runs git in the bare repository.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        git(&self.path, arguments)
    }

    pub fn branches(&self) -> Vec<String> {
        let names = self.git(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
        names.lines().map(Into::into).collect()
    }

    pub fn head_of(&self, branch: &str) -> Option<String> {
        let name = format!("refs/heads/{branch}");
        let commit = self.git(&["for-each-ref", "--format=%(objectname)", &name]);
        (!commit.is_empty()).then_some(commit)
    }

    /// Someone else pushes a commit that writes one file. A new branch starts from `main`. Returns the commit.
    pub fn commit(&self, branch: &str, file: &str, content: &str) -> String {
        let folder = TempDir::new().unwrap();
        let clone = folder.path();
        git(clone, &["clone", self.path.to_str().unwrap(), "."]);
        if let Some(start) = self.head_of(branch).or_else(|| self.head_of("main")) {
            git(clone, &["checkout", "--detach", &start]);
        }
        fs::write(clone.join(file), content).unwrap();
        git(clone, &["add", "--all"]);
        git(clone, &["commit", "--message", &format!("Write {file}")]);
        git(
            clone,
            &["push", "origin", &format!("HEAD:refs/heads/{branch}")],
        );
        git(clone, &["rev-parse", "HEAD"])
    }

    /// Answers every HTTP request with this status, until it is given None.
    pub fn answer_with(&self, status: Option<u16>) {
        *self.host.forced_status.lock().unwrap() = status;
    }

    /// The `Authorization` header of each HTTP request so far, or an empty string.
    pub fn authorizations(&self) -> Vec<String> {
        self.host.authorizations.lock().unwrap().clone()
    }
}

impl Drop for GitRemote {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(
    State(host): State<Arc<Host>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let authorization = header(&headers, "authorization");
    host.authorizations
        .lock()
        .unwrap()
        .push(authorization.into());
    let forced_status = *host.forced_status.lock().unwrap();
    let is_known = authorization == format!("Basic {ENCODED_LOGIN}");
    if forced_status.is_some() || !is_known {
        // Some hosts repeat what they were sent.
        return Response::builder()
            .status(forced_status.unwrap_or(401))
            .header("www-authenticate", "Basic realm=\"git\"")
            .header(
                "location",
                "/elsewhere.git/info/refs?service=git-upload-pack",
            )
            .header("content-type", "text/plain")
            .body(Body::from(format!("You sent {authorization}\n")))
            .unwrap();
    }

    let mut backend = tokio::process::Command::from(bare_command())
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", &host.root)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("REMOTE_USER", USERNAME)
        .env("REQUEST_METHOD", method.as_str())
        .env("PATH_INFO", uri.path())
        .env("QUERY_STRING", uri.query().unwrap_or_default())
        .env("CONTENT_TYPE", header(&headers, "content-type"))
        .env(
            "HTTP_CONTENT_ENCODING",
            header(&headers, "content-encoding"),
        )
        .env("GIT_PROTOCOL", header(&headers, "git-protocol"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdin = backend.stdin.take().unwrap();
    tokio::spawn(async move { stdin.write_all(&body).await });
    from_cgi(&backend.wait_with_output().await.unwrap().stdout)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers
        .get(name)
        .map_or("", |value| value.to_str().unwrap())
}

fn from_cgi(output: &[u8]) -> Response {
    let end = output
        .windows(4)
        .position(|bytes| bytes == b"\r\n\r\n")
        .unwrap();
    let mut response = Response::builder();
    for line in str::from_utf8(&output[..end]).unwrap().lines() {
        response = match line.split_once(": ").unwrap() {
            ("Status", status) => response.status(&status[..3]),
            (name, value) => response.header(name, value),
        };
    }
    response
        .body(Body::from(output[end + 4..].to_vec()))
        .unwrap()
}
