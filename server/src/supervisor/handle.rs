//! The server's end of a supervisor.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::time::timeout;

use super::{ARGUMENT, Exit, Invocation};

/// A killed process can linger, on a stalled disk for instance.
const CLEAN_UP: Duration = Duration::from_secs(5);

/// Dropping it kills the agent and all that the agent started.
pub struct Supervisor {
    process: Child,
    socket: UnixStream,
    answer: Vec<u8>,
}

impl Supervisor {
    /// `command` runs this binary, in a sandbox or not.
    pub async fn start(mut command: Command, invocation: &Invocation) -> io::Result<Self> {
        let (ours, theirs) = net::UnixStream::pair()?;
        // In a group of its own, so that Ctrl-C reaches only the server.
        let process = command
            .arg(ARGUMENT)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // It holds the other end, which would keep the socket from ever closing.
        drop(command);

        ours.set_nonblocking(true)?;
        let mut socket = UnixStream::from_std(ours)?;
        let mut line = serde_json::to_vec(invocation)?;
        line.push(b'\n');
        // If the sandbox did not start, `exit` says so and the log has the cause.
        let _ = socket.write_all(&line).await;
        Ok(Self {
            process,
            socket,
            answer: Vec::new(),
        })
    }

    pub fn take_output(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.process.stdout.take(), self.process.stderr.take())
    }

    /// Waits for the agent's end. None if the supervisor ended without an answer. It is safe to cancel.
    pub async fn exit(&mut self) -> Option<Exit> {
        while let Ok(1..) = self.socket.read_buf(&mut self.answer).await {}
        serde_json::from_slice(&self.answer).ok()
    }

    /// Sends SIGTERM to the agent's process group.
    pub async fn terminate(&mut self) {
        let _ = self.socket.write_all(b"\n").await;
    }

    /// Kills whatever is left, and waits until it is gone.
    pub async fn close(mut self) {
        drop(self.socket);
        let _ = timeout(CLEAN_UP, self.process.wait()).await;
    }
}
