//! Gives a sandbox without a network a loopback port that leads to its run's door.

use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread;

/// The sandbox has its own loopback, so every run can use the same port. It is one that agents' own servers rarely take.
pub const RELAY_PORT: u16 = 31_999;

pub(super) fn start(door: PathBuf) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, RELAY_PORT))?;
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let door = door.clone();
            let _ = thread::Builder::new().spawn(move || relay(client, &door));
        }
    });
    Ok(())
}

fn relay(client: TcpStream, door: &Path) -> io::Result<()> {
    client.set_nodelay(true)?;
    let door = UnixStream::connect(door)?;
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || {
            let _ = copy(&client, &door);
            door.shutdown(Shutdown::Write)
        })?;
        let _ = copy(&door, &client);
        client.shutdown(Shutdown::Both)
    })
}

/// Behind these trait objects, `io::copy` cannot use `splice`, which may hold a short write back.
fn copy(mut from: impl io::Read, mut to: impl io::Write) -> io::Result<u64> {
    let from: &mut dyn io::Read = &mut from;
    let to: &mut dyn io::Write = &mut to;
    io::copy(from, to)
}
