//! What the supervisor does: it starts the agent, and outlives all that the agent starts.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{WaitStatus, wait};
use nix::unistd::{Pid, close};

use super::{Exit, Invocation, Order, relay};

/// Without a sandbox, a process that has become another user cannot be killed.
const KILLING_TIME: Duration = Duration::from_secs(3);

enum Event {
    Terminate,
    SocketClosed,
    Ended(Exit),
}

pub fn supervise() -> io::Result<()> {
    close_inherited_files();
    #[cfg(target_os = "linux")]
    {
        // Orphans become our children, even those in a session of their own.
        nix::sys::prctl::set_child_subreaper(true)?;
        // The agent can then neither trace this process nor take its socket.
        nix::sys::prctl::set_dumpable(false)?;
    }
    let mut socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut orders = BufReader::new(socket.try_clone()?);
    let mut line = String::new();
    orders.read_line(&mut line)?;
    let invocation: Invocation = serde_json::from_str(&line)?;

    let exit = carry_out(&invocation, orders);
    if let Some(scratch) = &invocation.scratch {
        let _ = fs::remove_dir_all(scratch);
    }
    match exit {
        Some(exit) => socket.write_all(&serde_json::to_vec(&exit)?),
        None => Ok(()),
    }
}

/// An open folder leads out of a sandbox, and the server leaves one open to its children while it starts PostgreSQL.
fn close_inherited_files() {
    let entries = fs::read_dir("/proc/self/fd").into_iter().flatten();
    let open: Vec<RawFd> = entries
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open {
        if descriptor > 2 {
            let _ = close(descriptor);
        }
    }
}

/// None if the server no longer listens.
fn carry_out(invocation: &Invocation, orders: BufReader<File>) -> Option<Exit> {
    if !invocation.folder.is_dir() {
        return Some(Exit::NoFolder);
    }
    if let Err(error) = write_files(invocation) {
        return Some(Exit::BadHome(error.to_string()));
    }
    let (agent, stdin) = match start(invocation) {
        Ok(started) => started,
        Err(error) => return Some(Exit::NotStarted(error.to_string())),
    };
    let (sender, events) = mpsc::channel();
    let reaper = thread::spawn({
        let sender = sender.clone();
        move || reap(agent, &sender)
    });
    thread::spawn(move || obey(orders, stdin, &sender));

    let exit = loop {
        match events.recv() {
            Ok(Event::Terminate) => drop(killpg(agent, Signal::SIGTERM)),
            Ok(Event::Ended(exit)) => break Some(exit),
            Ok(Event::SocketClosed) | Err(_) => break None,
        }
    };
    // When process 1 exits, the kernel kills the rest of its sandbox.
    if std::process::id() != 1 {
        let _ = killpg(agent, Signal::SIGKILL);
        kill_descendants(&reaper);
    }
    exit
}

fn write_files(invocation: &Invocation) -> io::Result<()> {
    for (path, text) in &invocation.files {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        // An earlier run may have left a link or a pipe there.
        let _ = fs::remove_file(path);
        fs::write(path, text)?;
    }
    Ok(())
}

fn start(invocation: &Invocation) -> io::Result<(Pid, Option<ChildStdin>)> {
    if let Some(door) = &invocation.door {
        relay::start(door.clone())?;
    }
    let mut agent = Command::new(&invocation.program)
        .args(&invocation.arguments)
        .env_clear()
        .envs(&invocation.variables)
        .current_dir(&invocation.folder)
        .process_group(0)
        .stdin(Stdio::piped())
        .spawn()?;
    Ok((Pid::from_raw(agent.id().cast_signed()), agent.stdin.take()))
}

/// Another thread writes the input, so that an agent that does not read it can still be stopped.
fn obey(orders: BufReader<File>, stdin: Option<ChildStdin>, events: &Sender<Event>) {
    let mut input = stdin.map(|mut stdin| {
        let (input, texts) = mpsc::channel::<String>();
        thread::spawn(move || {
            texts
                .iter()
                .try_for_each(|text| stdin.write_all(text.as_bytes()))
        });
        input
    });
    for line in orders.lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Order::Input(text)) => drop(input.as_ref().map(|input| input.send(text))),
            Ok(Order::CloseInput) => input = None,
            Ok(Order::Terminate) => drop(events.send(Event::Terminate)),
            Err(_) => break,
        }
    }
    let _ = events.send(Event::SocketClosed);
}

/// Returns when no child is left.
fn reap(agent: Pid, events: &Sender<Event>) {
    loop {
        let exit = match wait() {
            Ok(WaitStatus::Exited(pid, code)) if pid == agent => Exit::Code(code),
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == agent => {
                Exit::Signal(signal.to_string())
            }
            // `wait` has no name for a real-time signal, and then does not say whom it killed.
            Err(Errno::EINVAL) if kill(agent, None).is_err() => Exit::Signal("SIGRT".into()),
            Err(Errno::ECHILD) => return,
            _ => continue,
        };
        let _ = events.send(Event::Ended(exit));
    }
}

/// Each round kills our children, whose own children are ours in the next.
fn kill_descendants(reaper: &JoinHandle<()>) {
    let deadline = Instant::now() + KILLING_TIME;
    while !reaper.is_finished() && Instant::now() < deadline {
        let processes = fs::read_dir("/proc").into_iter().flatten();
        let ids = processes.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        for id in ids {
            if parent_of(id) == Some(std::process::id()) {
                let _ = kill(Pid::from_raw(id), Signal::SIGKILL);
            }
        }
        thread::sleep(Duration::from_millis(2));
    }
}

fn parent_of(id: i32) -> Option<u32> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // It reads "id (name) state parent …", and the name can hold anything.
    let (_, after_name) = stat.rsplit_once(')')?;
    after_name.split_whitespace().nth(1)?.parse().ok()
}
