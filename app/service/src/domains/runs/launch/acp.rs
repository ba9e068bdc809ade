//! The engine that an agent may start, and the model that it gets.

use std::path::PathBuf;
use std::time::Duration;

use foldback_model::agents::{Engine, PermissionMode};
use foldback_model::{ApiResult, Choice, CompanyId, ConnectionId};
use sqlx::PgConnection;

use super::process::{CommandLine, Conditions};
use super::settings::AcpSettings;
use crate::domains::connections::{self, Connection};
use crate::kernel::{LaunchPolicy, Settings};

/// Some engines retry an unreachable model without end.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3600);

pub enum AcpProgram {
    Engine(Engine),
    /// One that the operator named.
    Command(CommandLine),
}

#[non_exhaustive]
pub struct AcpLaunch {
    /// Of the engine, or of the operator's command.
    pub name: String,
    pub program: AcpProgram,
    /// The folder in which engines are installed.
    pub engines: PathBuf,
    pub conditions: Conditions,
    /// None for a program that reaches its model by itself.
    pub connection: Option<Connection>,
    pub model: Option<String>,
    pub permission_mode: PermissionMode,
}

impl AcpLaunch {
    /// The inner error says why nothing can start.
    pub(super) async fn new(
        db: &mut PgConnection,
        company_id: CompanyId,
        settings: AcpSettings,
        server: &Settings,
        warnings: &mut Vec<String>,
    ) -> ApiResult<Result<Self, String>> {
        let connection =
            match open_connection(db, server, company_id, settings.connection_id).await? {
                Ok(connection) => connection,
                Err(why) => return Ok(Err(why)),
            };
        Ok(Self::with(connection, settings, &server.launch, warnings))
    }

    fn with(
        connection: Option<Connection>,
        settings: AcpSettings,
        policy: &LaunchPolicy,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let process = &settings.process;
        let (name, program) = match settings.engine {
            Some(engine) => {
                check_engine(engine, connection.as_ref(), &settings, policy)?;
                (engine.to_string(), AcpProgram::Engine(engine))
            }
            None if process.command.trim().is_empty() => {
                return Err("This agent has no engine".into());
            }
            None => {
                let command = CommandLine::new(process, policy, warnings)?;
                (process.command.trim().into(), AcpProgram::Command(command))
            }
        };
        let mut conditions = Conditions::new(process, policy, warnings)?;
        conditions.timeout.get_or_insert(DEFAULT_TIMEOUT);
        let model = settings.model.trim();
        Ok(Self {
            name,
            program,
            engines: policy.engines.clone(),
            conditions,
            connection,
            model: (!model.is_empty()).then(|| model.into()),
            permission_mode: settings.permission_mode.unwrap_or(PermissionMode::Allow),
        })
    }
}

async fn open_connection(
    db: &mut PgConnection,
    server: &Settings,
    company_id: CompanyId,
    id: Option<ConnectionId>,
) -> ApiResult<Result<Option<Connection>, String>> {
    let Some(id) = id else {
        return Ok(Ok(None));
    };
    let opened = connections::open(db, server, company_id, id).await?;
    Ok(opened.map(Some))
}

fn check_engine(
    engine: Engine,
    connection: Option<&Connection>,
    settings: &AcpSettings,
    policy: &LaunchPolicy,
) -> Result<(), String> {
    let label = engine.label();
    if !policy.has_engine(engine) {
        return Err(format!(
            "{label} is not installed. The operator installs it with: foldback engine install {engine}"
        ));
    }
    // A variable may hold a sign-in of the engine's own.
    let has_variables = !settings.process.env.is_empty();
    match connection {
        None if has_variables => Ok(()),
        None => Err("This agent has no model connection".into()),
        Some(connection) if engine.can_use(connection.provider, connection.subscription) => Ok(()),
        Some(connection) => {
            let kind = if connection.subscription {
                "a subscription"
            } else {
                "the protocol"
            };
            let provider = connection.provider.label();
            let name = &connection.name;
            Err(format!(
                "{label} cannot use the connection {name}, which has {kind} of {provider}"
            ))
        }
    }
}
