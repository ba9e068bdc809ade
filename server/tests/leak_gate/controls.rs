//! Shows that each probe reaches what it is meant to, by sending it as someone who is let in.

use foldback_testkit::*;

use crate::gate::Gate;
use crate::observation::Observation;
use crate::probes::Control;
use crate::report::Report;
use crate::requests::Request;
use crate::world::{Cast, Target, World};

pub async fn check(gate: &Gate, requests: &[Request]) -> Report {
    let mut report = Report::default();
    for request in requests.iter().filter(|request| !request.in_small_pages) {
        if let Err(problem) = check_request(gate, request).await {
            report.add(request, request.surface, problem);
        }
    }
    report
}

async fn check_request(gate: &Gate, request: &Request) -> Result<(), String> {
    let world = &gate.full;
    let insider = |cast: &Cast| {
        if request.is_for_plugins() {
            cast.plugin.clone()
        } else if request.probe.is_for_agents {
            cast.scout.clone()
        } else if request.probe.needs_cookie {
            cast.reader_by_cookie.clone()
        } else {
            cast.reader.clone()
        }
    };
    let target = if request.is_for_plugins() {
        Target::Open
    } else {
        Target::Real
    };
    let seen = send_and_undo(world, request, &insider(&world.cast), target).await;
    let reply = format!("{} {:.200}", seen.status, seen.body);
    if seen.status >= 500 {
        return Err(format!("it fails: {reply}"));
    }

    match request.probe.control {
        Control::Shows(markers) => {
            let mut lacking = markers.to_vec();
            lacking.retain(|marker| !seen.body.contains(marker));
            if !lacking.is_empty() {
                return Err(format!("the reader does not get {lacking:?}: {reply}"));
            }
        }
        Control::Differs => {
            let twin = &gate.twin;
            let in_twin = send_and_undo(twin, request, &insider(&twin.cast), target).await;
            if seen.difference(&in_twin).is_none() {
                return Err(format!("the reader gets the same in both worlds: {reply}"));
            }
        }
        Control::Succeeds if seen.status >= 400 => return Err(format!("it is refused: {reply}")),
        Control::Succeeds => {}
        Control::IsRefused(status) if seen.status != status && !request.is_tool_call() => {
            return Err(format!("it is not refused with {status}: {reply}"));
        }
        Control::IsRefused(_) => {}
    }
    Ok(())
}

/// An insider's write succeeds, and the next probe must find the world as it was.
async fn send_and_undo(
    world: &World,
    request: &Request,
    client: &Client,
    target: Target,
) -> Observation {
    let seen = request.send(world, client, target).await;
    if request.has_unsafe_method() && seen.status < 400 {
        world.restore().await;
    }
    seen
}
