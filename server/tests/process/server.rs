//! The real binary, run on loopback with an empty environment.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use ureq::http::{Request, Response};

pub fn foldback(data_dir: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_foldback"));
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("FOLDBACK_DATA_DIR", data_dir);
    command.env("FOLDBACK_LISTEN", "127.0.0.1:0");
    command
}

/// A variable that the command has been given.
pub fn setting(command: &Command, name: &str) -> Option<String> {
    let (_, value) = command.get_envs().find(|(given, _)| *given == name)?;
    Some(value?.to_str()?.into())
}

pub fn add_user(data_dir: &Path, email: &str, role: &str, password: &str) -> Output {
    let mut command = foldback(data_dir);
    command.args([
        "user",
        "add",
        "--name",
        "Ada",
        "--company",
        " acme",
        "--password-stdin",
        "--json",
    ]);
    command
        .args(["--email", email, "--role", role])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(password.as_bytes())
        .unwrap();
    child.wait_with_output().unwrap()
}

/// Waits about a minute for a condition, and fails the test if it never holds.
pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    for _ in 0..1200 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("never {what}");
}

/// Returns `None` if the reply did not arrive in full.
pub fn request(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> Option<Response<Vec<u8>>> {
    let agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .new_agent();
    let mut request = Request::builder().method(method).uri(url);
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let (head, mut body) = agent.run(request.body(body).unwrap()).ok()?.into_parts();
    Some(Response::from_parts(head, body.read_to_vec().ok()?))
}

pub struct Server {
    process: Child,
    pub address: String,
    /// What it printed before it was ready.
    pub greeting: String,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let listen = setting(command, "FOLDBACK_LISTEN");
        let fixed_address = listen.filter(|address| !address.ends_with(":0"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = Self {
            process,
            address: String::new(),
            greeting: String::new(),
        };
        loop {
            let line = lines.next().expect("the server exited").unwrap();
            if let Some((_, address)) = line.split_once(" is ready at http://") {
                server.address = fixed_address.unwrap_or(address.into());
                return server;
            }
            server.greeting += &(line + "\n");
        }
    }

    pub fn call(&self, method: &str, path: &str, key: &str, body: &str) -> (u16, Value) {
        let bearer = format!("Bearer {key}");
        self.send(method, path, &[("authorization", &bearer)], body)
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> (u16, Value) {
        let url = format!("http://{}{path}", self.address);
        let reply = request(method, &url, headers, body).unwrap();
        let json = serde_json::from_slice(reply.body()).unwrap_or_default();
        (reply.status().as_u16(), json)
    }

    /// Attaches a file to `ACM-1`. `tasks` is the path of the company's tasks.
    pub fn upload(&self, tasks: &str, key: &str, content: &str) -> (u16, Value) {
        let body = format!(
            "--cut\r\n\
             Content-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\n\
             {content}\r\n\
             --cut--\r\n"
        );
        let headers = [
            ("authorization", &*format!("Bearer {key}")),
            ("content-type", "multipart/form-data; boundary=cut"),
        ];
        let path = format!("{tasks}/ACM-1/attachments");
        self.send("POST", &path, &headers, &body)
    }

    pub fn download(&self, file: &Value, key: &str) -> Vec<u8> {
        let path = file["contentPath"].as_str().unwrap();
        let url = format!("http://{}{path}", self.address);
        let bearer = format!("Bearer {key}");
        let reply = request("GET", &url, &[("authorization", &bearer)], "");
        reply.unwrap().into_body()
    }

    /// Hires and approves an agent, and returns its id.
    pub fn hire(&self, tasks: &str, key: &str, fields: &str) -> String {
        let (_, hire) = self.call("POST", &tasks.replace("issues", "agent-hires"), key, fields);
        let approval = format!(
            "/api/approvals/{}/approve",
            hire["approval"]["id"].as_str().unwrap()
        );
        assert_eq!(self.call("POST", &approval, key, "{}").0, 200);
        hire["agent"]["id"].as_str().unwrap().into()
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id().cast_signed()), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            self.signal(Signal::SIGTERM);
            self.wait();
        }
    }
}
