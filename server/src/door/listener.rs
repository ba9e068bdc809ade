//! The two kinds of socket that a door listens on.

use std::fs::{self, File};
use std::io;
use std::net::Ipv4Addr;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use axum::serve::Listener as Accept;
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};
use tokio_util::either::Either;

use crate::files::make_private_folder;

pub(super) enum Listener {
    Unix(UnixListener, PathBuf),
    Tcp(TcpListener),
}

impl Listener {
    pub fn in_folder(folder: &Path, name: &str) -> io::Result<Self> {
        make_private_folder(folder)?;
        // A socket's path may be only about 100 bytes long, so this goes through the open folder.
        let opened = File::open(folder)?;
        let short_path = format!("/proc/self/fd/{}/{name}", opened.as_raw_fd());
        Ok(Self::Unix(
            UnixListener::bind(short_path)?,
            folder.join(name),
        ))
    }

    /// Also returns its port.
    pub async fn on_loopback() -> io::Result<(Self, u16)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        Ok((Self::Tcp(listener), port))
    }

    /// axum's way of accepting waits and tries again after an error.
    pub async fn accept(&mut self) -> Either<UnixStream, TcpStream> {
        match self {
            Self::Unix(listener, _) => Either::Left(Accept::accept(listener).await.0),
            Self::Tcp(listener) => {
                let (stream, _) = Accept::accept(listener).await;
                let _ = stream.set_nodelay(true);
                Either::Right(stream)
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Self::Unix(_, path) = self {
            let _ = fs::remove_file(path);
        }
    }
}
