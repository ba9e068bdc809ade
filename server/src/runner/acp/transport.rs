//! Carries the protocol's lines to and from an engine.

use std::io;

use agent_client_protocol::Lines;
use foldback_model::runs::LogStream;
use futures::sink::{self, Sink};
use futures::stream::{self, BoxStream, StreamExt};
use tokio::process::ChildStdout;
use tokio::sync::mpsc::Sender;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::timeline::Updates;
use crate::runner::output;
use crate::supervisor::Order;

/// A message may hold a whole file or an image.
const MAX_LINE_BYTES: usize = 32 << 20;

type Outgoing = std::pin::Pin<Box<dyn Sink<String, Error = io::Error> + Send>>;
pub(super) type Transport = Lines<Outgoing, BoxStream<'static, io::Result<String>>>;

pub(super) fn lines(
    orders: Sender<Order>,
    stdout: ChildStdout,
    log: output::Sink,
    updates: Updates,
) -> Transport {
    let outgoing = sink::unfold(orders, |orders, line: String| async move {
        // An engine that has ended also closes its output, which says more.
        let _ = orders.send(Order::Input(line + "\n")).await;
        Ok(orders)
    });
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES);
    let reader = Reader {
        lines: FramedRead::new(stdout, codec),
        log,
        updates,
    };
    let incoming = stream::unfold(reader, |mut reader| async move {
        let message = reader.next_message().await?;
        Some((message, reader))
    });
    Lines::new(Box::pin(outgoing), incoming.boxed())
}

struct Reader {
    lines: FramedRead<ChildStdout, AnyDelimiterCodec>,
    log: output::Sink,
    updates: Updates,
}

impl Reader {
    /// Whatever else the engine prints goes to the log.
    async fn next_message(&mut self) -> Option<io::Result<String>> {
        // The connection queues all that it reads, so an engine that talks faster than we record must wait here.
        self.updates.have_room().await;
        loop {
            let Ok(line) = self.lines.next().await? else {
                let problem = format!(
                    "it sent a message of more than {} MiB",
                    MAX_LINE_BYTES >> 20
                );
                return Some(Err(io::Error::other(problem)));
            };
            if line.trim_ascii_start().starts_with(b"{") {
                return Some(Ok(String::from_utf8_lossy(&line).into()));
            }
            self.log
                .write(LogStream::Stdout, &[&line[..], b"\n"].concat())
                .await;
        }
    }
}
