//! The server's end of a supervisor.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::{ARGUMENT, Exit, Invocation, Order};

/// A killed process can linger, on a stalled disk for instance.
const CLEAN_UP: Duration = Duration::from_secs(5);
const MAX_WAITING_ORDERS: usize = 16;

/// Dropping it kills the agent and all that the agent started.
pub struct Supervisor {
    process: Child,
    orders: Sender<Order>,
    /// It holds the socket's other half, and closes that when it is dropped.
    writer: AbortOnDropHandle<io::Result<()>>,
    answers: OwnedReadHalf,
    answer: Vec<u8>,
}

impl Supervisor {
    /// `command` runs this binary, in a sandbox or not.
    pub fn start(mut command: Command, invocation: &Invocation) -> io::Result<Self> {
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
        let (answers, socket) = UnixStream::from_std(ours)?.into_split();
        let (orders, waiting) = mpsc::channel(MAX_WAITING_ORDERS);
        // If the sandbox did not start, this fails, `exit` says so, and the log has the cause.
        let writing = write(socket, serde_json::to_string(invocation)?, waiting);
        Ok(Self {
            process,
            orders,
            writer: AbortOnDropHandle::new(tokio::spawn(writing)),
            answers,
            answer: Vec::new(),
        })
    }

    pub fn take_output(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.process.stdout.take(), self.process.stderr.take())
    }

    pub fn orders(&self) -> Sender<Order> {
        self.orders.clone()
    }

    /// An order for a supervisor that has ended is dropped.
    pub async fn order(&self, order: Order) {
        let _ = timeout(CLEAN_UP, self.orders.send(order)).await;
    }

    /// Waits for the agent's end. None if the supervisor ended without an answer. It is safe to cancel.
    pub async fn exit(&mut self) -> Option<Exit> {
        while let Ok(1..) = self.answers.read_buf(&mut self.answer).await {}
        serde_json::from_slice(&self.answer).ok()
    }

    /// Kills whatever is left, and waits until it is gone.
    pub async fn close(mut self) {
        drop(self.writer);
        let _ = timeout(CLEAN_UP, self.process.wait()).await;
    }
}

async fn write(
    mut socket: OwnedWriteHalf,
    invocation: String,
    mut orders: Receiver<Order>,
) -> io::Result<()> {
    socket.write_all((invocation + "\n").as_bytes()).await?;
    while let Some(order) = orders.recv().await {
        let line = serde_json::to_string(&order)? + "\n";
        socket.write_all(line.as_bytes()).await?;
    }
    Ok(())
}
