//! What is said to an engine: a greeting, a new or resumed session, and one prompt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ContentBlock, EnvVariable, HttpHeader, InitializeRequest,
    LoadSessionRequest, McpServer, McpServerHttp, McpServerStdio, NewSessionRequest, PromptRequest,
    RequestPermissionRequest, ResumeSessionRequest, SessionNotification, SetSessionModeRequest,
    StopReason, TextContent,
};
use agent_client_protocol::{
    Agent, Client, Error, is_incoming_transport_closed, on_receive_notification, on_receive_request,
};
use foldback_model::ApiError;
use foldback_model::runs::RunEventKind;
use foldback_service::engine_prompt::engine_prompt;
use foldback_service::runs::Session;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::Engine;
use super::outcome::complaint;
use super::permission::Permissions;
use super::steps::CommandOutputs;
use super::timeline::Updates;
use super::transport::Transport;
use crate::supervisor::{MCP_ARGUMENT, MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE};

const MCP_NAME: &str = "foldback";
/// A program that does not speak the protocol would otherwise take the run's whole time.
const GREETING_TIME: Duration = Duration::from_secs(120);
/// How often an engine that gave up after a refusal is told to go on.
const MAX_NUDGES: usize = 20;
const NUDGE: &str = "That request was declined. Go on without it, or say what you need.";

pub(super) struct Turn {
    pub stop_reason: StopReason,
    pub is_resumed: bool,
}

pub(super) enum Failure {
    HungUp,
    Said(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if is_incoming_transport_closed(&error) {
            return Self::HungUp;
        }
        let why = match error.data {
            None => error.message,
            Some(Value::String(details)) => format!("{}: {details}", error.message),
            Some(details) => format!("{}: {details}", error.message),
        };
        Self::Said(why)
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self::Said(error.to_string())
    }
}

pub(super) struct Conversation<'a> {
    engine: &'a Engine<'a>,
    updates: Updates,
    permissions: Permissions,
    /// What an engine says before that is a replay of earlier runs, and is not recorded.
    is_prompted: Arc<AtomicBool>,
}

impl<'a> Conversation<'a> {
    pub fn new(engine: &'a Engine<'a>, updates: Updates, permissions: Permissions) -> Self {
        Self {
            engine,
            updates,
            permissions,
            is_prompted: Arc::default(),
        }
    }

    pub async fn hold(self, transport: Transport) -> Result<Turn, Failure> {
        let updates = self.updates.clone();
        let is_prompted = self.is_prompted.clone();
        let mut outputs = CommandOutputs::default();
        let announcements = self.permissions.clone();
        let permissions = self.permissions.clone();
        Client
            .v1()
            .on_receive_notification(
                async move |mut notification: SessionNotification, _| {
                    if is_prompted.load(Ordering::Acquire) {
                        outputs.complete(&mut notification.update);
                        announcements.remember(&notification.update).await;
                        updates.send(notification.update).await;
                    }
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, connection| {
                    // A person may take long, and other messages must go on meanwhile.
                    let permissions = permissions.clone();
                    connection
                        .spawn(async move { responder.respond(permissions.answer(request).await) })
                },
                on_receive_request!(),
            )
            .connect_with(transport, |peer: ConnectionTo<Agent>| async move {
                Ok(self.take_turn(&peer).await)
            })
            .await?
    }

    async fn take_turn(&self, peer: &ConnectionTo<Agent>) -> Result<Turn, Failure> {
        let run = self.engine.run;
        let capabilities = greet(peer).await?;
        let resumed = self.resume(peer, &capabilities).await?;
        let is_resumed = resumed.is_some();
        let mut session = match resumed {
            Some(session) => session,
            None => self.begin(peer, &capabilities).await?,
        };
        if let Some(mode) = self.engine.setup.mode {
            let request = SetSessionModeRequest::new(session.id.clone(), mode);
            peer.send_request(request).block_task().await?;
        }

        let prompt = engine_prompt(run, session.told_until).await?;
        self.is_prompted.store(true, Ordering::Release);
        let stop_reason = self.prompt(peer, &session, prompt.text).await?;
        // Only now is it sure that the engine has taken the news in.
        session.told_until = Some(prompt.told_until);
        run.keep_session(&session).await?;
        Ok(Turn {
            stop_reason,
            is_resumed,
        })
    }

    /// Some engines end their turn when a tool is refused, where the person only meant that tool.
    async fn prompt(
        &self,
        peer: &ConnectionTo<Agent>,
        session: &Session,
        mut text: String,
    ) -> Result<StopReason, Failure> {
        for _ in 0..=MAX_NUDGES {
            let content = ContentBlock::Text(TextContent::new(text));
            let request = PromptRequest::new(session.id.clone(), vec![content]);
            let response = peer.send_request(request).block_task().await?;
            let was_refused = self.permissions.take_refusal();
            if !(was_refused && response.stop_reason == StopReason::Cancelled) {
                return Ok(response.stop_reason);
            }
            text = NUDGE.into();
        }
        Ok(StopReason::Cancelled)
    }

    async fn begin(
        &self,
        peer: &ConnectionTo<Agent>,
        capabilities: &AgentCapabilities,
    ) -> Result<Session, Failure> {
        let request = NewSessionRequest::new(self.engine.surroundings.folder())
            .mcp_servers(vec![self.mcp_server(capabilities)])
            .meta(self.engine.setup.session_meta.clone());
        let response = peer.send_request(request).block_task().await?;
        let session = Session {
            id: response.session_id.to_string(),
            told_until: None,
        };
        self.engine.run.keep_session(&session).await?;
        Ok(session)
    }

    /// None if there is no session, or the engine cannot take it up.
    async fn resume(
        &self,
        peer: &ConnectionTo<Agent>,
        capabilities: &AgentCapabilities,
    ) -> Result<Option<Session>, Failure> {
        let run = self.engine.run;
        let Some(session) = run.home.as_ref().and_then(|home| home.session.clone()) else {
            return Ok(None);
        };
        let id = session.id.clone();
        let folder = self.engine.surroundings.folder();
        let servers = vec![self.mcp_server(capabilities)];
        let meta = self.engine.setup.session_meta.clone();
        let resumed = if capabilities.session_capabilities.resume.is_some() {
            let request = ResumeSessionRequest::new(id, folder)
                .mcp_servers(servers)
                .meta(meta);
            peer.send_request(request).block_task().await.map(drop)
        } else if capabilities.load_session {
            let request = LoadSessionRequest::new(id, folder)
                .mcp_servers(servers)
                .meta(meta);
            peer.send_request(request).block_task().await.map(drop)
        } else {
            return Ok(None);
        };
        match resumed.map_err(Failure::from) {
            Ok(()) => Ok(Some(session)),
            Err(Failure::Said(why)) => {
                let why = complaint(run, &why);
                let warning = format!(
                    "The earlier session could not be resumed, so this is a new one: {why}"
                );
                let _ = run.note(RunEventKind::Warning, &warning, json!({})).await;
                Ok(None)
            }
            Err(Failure::HungUp) => {
                // Or a broken session would end every later run too.
                run.drop_home().await?;
                Err(Failure::HungUp)
            }
        }
    }

    fn mcp_server(&self, capabilities: &AgentCapabilities) -> McpServer {
        let surroundings = self.engine.surroundings;
        let token = &self.engine.run.token;
        let url = surroundings.mcp_url();
        if capabilities.mcp_capabilities.http {
            let authorization = HttpHeader::new("Authorization", format!("Bearer {token}"));
            return McpServer::Http(McpServerHttp::new(MCP_NAME, url).headers(vec![authorization]));
        }
        let variables = vec![
            EnvVariable::new(MCP_URL_VARIABLE, url),
            EnvVariable::new(MCP_TOKEN_VARIABLE, token),
        ];
        let relay = McpServerStdio::new(MCP_NAME, &surroundings.place.supervisor);
        McpServer::Stdio(relay.args(vec![MCP_ARGUMENT.into()]).env(variables))
    }
}

/// It offers no file system and no terminal, so the engine uses its own, inside the sandbox.
async fn greet(peer: &ConnectionTo<Agent>) -> Result<AgentCapabilities, Failure> {
    let request = peer.send_request(InitializeRequest::new(ProtocolVersion::V1));
    let Ok(response) = timeout(GREETING_TIME, request.block_task()).await else {
        let why = "it does not answer in the Agent Client Protocol";
        return Err(Failure::Said(why.into()));
    };
    Ok(response?.agent_capabilities)
}
