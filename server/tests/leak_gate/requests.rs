//! Pairs every route of the server with its probes, and sends them. A route without a probe fails here.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use foldback_http::{Gate, Operation, Transport, operations, streams, tools};
use foldback_testkit::*;
use leptos_axum::AxumRouteListing;

use crate::observation::Observation;
use crate::probes::{self, Probe};
use crate::world::{self, Calls, Target, World};

/// Open and private work alternate, so the first few small pages of a list already step over hidden rows.
const SMALL_PAGE: usize = 2;
const PAGES_FOLLOWED: usize = 3;

/// Listed once, before any test can ask for a page. While Leptos lists routes, it stops every resource in the process
/// from loading, and a page that another test was rendering would never end.
static PAGES: LazyLock<Vec<AxumRouteListing>> =
    LazyLock::new(|| leptos_axum::generate_route_list(foldback_ui::App));

#[derive(Clone, Copy)]
pub enum Surface {
    /// Also the uploads and downloads.
    Rest(&'static Operation),
    Rpc(&'static Operation),
    Mcp(&'static Operation),
    Page,
}

#[derive(Clone)]
pub struct Request {
    /// An operation's name, or a page's path.
    pub route: String,
    pub surface: Surface,
    pub probe: Probe,
    /// Whether to ask for a few rows at a time, and follow the cursors.
    pub in_small_pages: bool,
}

pub fn all() -> Vec<Request> {
    let mut requests = Vec::new();
    for operation in operations().iter().chain(streams()) {
        requests.extend(of_operation(operation));
    }
    assert!(PAGES.iter().any(|page| page.path() == "/issues/{id}"));
    for page in PAGES.iter() {
        for probe in require_probes(page.path(), probes::of_page(page.path())) {
            requests.push(Request {
                route: page.path().into(),
                surface: Surface::Page,
                probe,
                in_small_pages: false,
            });
        }
    }
    requests
}

fn require_probes(route: &str, probes: Vec<Probe>) -> Vec<Probe> {
    assert!(
        !probes.is_empty(),
        "{route} has no probe. Add one in server/tests/leak_gate/probes."
    );
    probes
}

fn of_operation(operation: &'static Operation) -> Vec<Request> {
    let name = operation.route.name;
    let mut surfaces = match name {
        // `socket.rs` checks the one, and each tool of the other gets the probes of its operation.
        "open_socket" | "call_mcp" => return Vec::new(),
        _ => vec![Surface::Rest(operation)],
    };
    if operation.transport == Transport::Json {
        surfaces.push(Surface::Rpc(operation));
    }
    if tools().any(|tool| tool.route.name == name) {
        surfaces.push(Surface::Mcp(operation));
    }

    let mut requests = Vec::new();
    for mut probe in require_probes(name, probes::of_operation(name)) {
        if operation.route.path.contains("{companyId}") {
            probe.input["companyId"] = "$company".into();
        }
        for &surface in &surfaces {
            requests.push(Request {
                route: name.into(),
                surface,
                probe: probe.clone(),
                in_small_pages: false,
            });
        }
        // Disclosed rows take up places, so the pages of such a list cannot be equal.
        let is_paged = operation.field("limit").is_some() && probe.disclosures.is_empty();
        if is_paged && !world::names_hidden_work(&probe.input.to_string()) {
            probe.input["limit"] = SMALL_PAGE.into();
            requests.push(Request {
                route: name.into(),
                surface: Surface::Rest(operation),
                probe,
                in_small_pages: true,
            });
        }
    }
    requests
}

impl Request {
    fn operation(&self) -> Option<&'static Operation> {
        match self.surface {
            Surface::Rest(operation) | Surface::Rpc(operation) | Surface::Mcp(operation) => {
                Some(operation)
            }
            Surface::Page => None,
        }
    }

    pub fn names_hidden_work(&self) -> bool {
        world::names_hidden_work(&self.probe.input.to_string())
    }

    pub fn is_for_plugins(&self) -> bool {
        self.operation()
            .is_some_and(|operation| operation.route.gate == Gate::Plugin)
    }

    pub fn has_unsafe_method(&self) -> bool {
        self.operation()
            .is_some_and(|operation| !operation.route.method.is_safe())
    }

    /// A tool's error comes with status 200.
    pub fn is_tool_call(&self) -> bool {
        matches!(self.surface, Surface::Mcp(_))
    }

    pub fn input(&self, world: &World, target: Target) -> Value {
        let filled = world.names.fill(&self.probe.input.to_string(), target);
        serde_json::from_str(&filled).unwrap()
    }

    pub async fn send(&self, world: &World, client: &Client, target: Target) -> Observation {
        let mut input = self.input(world, target);
        let mut reply = self.surface.send(client, input.clone()).await;
        let mut seen = Observation::of(&reply, &world.labels);
        if !self.in_small_pages {
            return seen;
        }
        for _ in 1..PAGES_FOLLOWED {
            let Some(cursor) = next_cursor(&reply) else {
                break;
            };
            input["cursor"] = cursor.into();
            reply = self.surface.send(client, input.clone()).await;
            seen.append(Observation::of(&reply, &world.labels));
        }
        seen
    }
}

fn next_cursor(reply: &Reply) -> Option<String> {
    if let Some(link) = reply.next() {
        return Some(link.rsplit_once("cursor=")?.1.into());
    }
    let body: Value = serde_json::from_str(&reply.text).ok()?;
    Some(body["nextCursor"].as_str()?.into())
}

impl Surface {
    pub fn is_among(self, calls: Calls) -> bool {
        match self {
            _ if calls == Calls::Everything => true,
            Self::Rest(operation) if operation.transport != Transport::Json => true,
            Self::Rest(_) | Self::Mcp(_) => calls == Calls::AsProgram,
            Self::Rpc(_) | Self::Page => calls == Calls::AsBrowser,
        }
    }

    async fn send(self, client: &Client, input: Value) -> Reply {
        match self {
            Self::Rest(operation) => send_by_rest(client, operation, input).await,
            Self::Rpc(operation) => client.post(&operation.rpc_path(), input).await,
            Self::Mcp(operation) => call_tool(client, operation, input).await,
            Self::Page => client.get(input.text()).await,
        }
    }
}

async fn send_by_rest(client: &Client, operation: &Operation, mut input: Value) -> Reply {
    let fields = input.as_object_mut().unwrap();
    let mut path = operation.route.path.to_owned();
    for name in operation.path_parameters() {
        let value = fields.remove(name).unwrap();
        path = path.replace(&format!("{{{name}}}"), value.text());
    }
    if operation.transport == Transport::Upload {
        return client.upload(&path, ("x.png", "image/png"), "x").await;
    }
    let method = operation.route.method.as_str();
    if !["GET", "DELETE"].contains(&method) {
        return client.send(method, &path, input.to_string()).await;
    }
    let mut query = Vec::new();
    for (name, value) in fields {
        query.push(format!("{name}={value}").replace(['"', '[', ']'], ""));
    }
    let url = format!("{path}?{}", query.join("&"));
    client.send(method, &url, ()).await
}

async fn call_tool(client: &Client, operation: &Operation, input: Value) -> Reply {
    let params = json!({ "name": operation.route.name, "arguments": input });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let client = client
        .with("content-type", "application/json")
        .with("accept", "application/json, text/event-stream");
    let mut reply = client.post("mcp", call).await;
    // A tool gives its JSON as a string, in which a disclosure could not be told from the rest.
    let mut body: Value = serde_json::from_str(&reply.text).unwrap();
    if let Some(text) = body.pointer_mut("/result/content/0/text")
        && let Ok(json) = serde_json::from_str(text.text())
    {
        *text = json;
        reply.text = body.to_string();
    }
    reply
}

impl Display for Surface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rest(_) => "REST",
            Self::Rpc(_) => "/rpc",
            Self::Mcp(_) => "MCP",
            Self::Page => "the page",
        })
    }
}

impl Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.route, self.probe.input)
    }
}
