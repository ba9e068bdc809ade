//! What the form holds about an engine and its model.

use foldback_model::agents::{Engine, PermissionMode};
use foldback_model::connections::{ModelConnection, Provider};
use foldback_model::{ApiError, ApiResult, Choice, ConnectionId, Name};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::Choices;
use super::patch::{ARGUMENTS, COMMAND, Patch, text_at};
use crate::components::Field;

const ENGINE: &str = "adapterConfig.engine";
const CONNECTION: &str = "adapterConfig.connectionId";
const MODEL: &str = "adapterConfig.model";
const PERMISSION_MODE: &str = "adapterConfig.permissionMode";

/// What the `acp` adapter starts.
#[derive(Clone, PartialEq)]
pub enum Program {
    Engine(Engine),
    /// One of the operator's commands.
    Command(String),
}

impl Program {
    /// None unless the agent is run by the `acp` adapter.
    fn stored_in(config: &Value) -> Option<Self> {
        if config["adapterType"] != "acp" {
            return None;
        }
        if let Ok(engine) = text_at(config, ENGINE).parse() {
            return Some(Self::Engine(engine));
        }
        let command = text_at(config, COMMAND);
        (!command.is_empty()).then_some(Self::Command(command))
    }

    pub fn engine(&self) -> Option<Engine> {
        match self {
            Self::Engine(engine) => Some(*engine),
            Self::Command(_) => None,
        }
    }

    pub fn providers(&self) -> &'static [Provider] {
        self.engine().map_or(Provider::ALL, Engine::providers)
    }

    fn can_use(&self, connection: &ModelConnection) -> bool {
        let fits = |engine: Engine| engine.can_use(connection.provider, connection.subscription);
        self.engine().is_none_or(fits)
    }

    /// A connection that has been replaced is kept only for rollbacks.
    pub fn is_offered(&self, connection: &ModelConnection) -> bool {
        self.can_use(connection) && connection.replaced_by_id.is_none()
    }
}

#[derive(Clone, Copy)]
pub struct EngineForm {
    pub program: RwSignal<Program>,
    pub connection_id: RwSignal<Option<ConnectionId>>,
    pub model: Field,
    pub permission_mode: RwSignal<PermissionMode>,
    pub is_adding_connection: RwSignal<bool>,
    /// Shown before the page has loaded it again.
    pub added_connection: RwSignal<Option<ModelConnection>>,
}

impl EngineForm {
    pub fn new() -> Self {
        Self {
            program: RwSignal::new(Program::Engine(Engine::Claude)),
            connection_id: RwSignal::new(None),
            model: Field::new("Model"),
            permission_mode: RwSignal::new(PermissionMode::Allow),
            is_adding_connection: RwSignal::new(false),
            added_connection: RwSignal::new(None),
        }
    }

    pub fn fill(self, config: &Value) {
        let program = Program::stored_in(config).unwrap_or(Program::Engine(Engine::Claude));
        self.program.set(program);
        self.connection_id.set(stored_connection(config));
        self.model.text.set(text_at(config, MODEL));
        self.permission_mode.set(stored_permission_mode(config));
    }

    /// Starts on the engine that is nearest to working: best of all, one that is installed and has a connection.
    pub fn suggest(self, choices: &Choices) {
        let lacks = |engine: &Engine| {
            let program = Program::Engine(*engine);
            let mut connections = choices.connections.iter();
            let has_connection = connections.any(|connection| program.is_offered(connection));
            (!choices.options.engines.contains(engine), !has_connection)
        };
        let engine = Engine::ALL.iter().copied().min_by_key(lacks);
        let program = Program::Engine(engine.unwrap_or(Engine::Claude));
        self.choose(program, &choices.connections);
    }

    /// Keeps the connection and the model if the program can use them, and else takes the first connection that fits.
    pub fn choose(self, program: Program, connections: &[ModelConnection]) {
        let chosen_id = self.connection_id.get_untracked();
        let still_fits = connections
            .iter()
            .any(|connection| Some(connection.id) == chosen_id && program.can_use(connection));
        if !still_fits {
            let first = connections.iter().find(|other| program.is_offered(other));
            self.connection_id.set(first.map(|first| first.id));
            if self.program.get_untracked() != program {
                self.model.clear();
            }
        }
        self.program.set(program);
    }

    /// With variables, an engine may be given a key of its own in place of a connection.
    pub fn add_changes(self, patch: &mut Patch, has_variables: bool) -> ApiResult<()> {
        let program = self.program.get();
        let connection_id = self.connection_id.get();
        let is_new_program = Program::stored_in(patch.stored).as_ref() != Some(&program);
        let is_new_connection = connection_id != stored_connection(patch.stored);
        let is_new_model = patch.differs(MODEL, self.model);
        let model = self.model.optional::<Name>()?;

        let lacks_connection = program.engine().is_some() && connection_id.is_none();
        if (is_new_program || is_new_connection) && lacks_connection && !has_variables {
            let problem = "is needed for the engine to reach a model";
            return Err(ApiError::invalid("Model connection", problem));
        }
        let lacks_model = program.engine() == Some(Engine::Opencode) && model.is_none();
        if (is_new_program || is_new_model) && lacks_model {
            let problem = "is needed, because OpenCode has no default";
            return Err(ApiError::invalid(self.model.label, problem));
        }

        if is_new_program {
            set_program(patch, program);
        }
        if is_new_connection {
            patch.set(CONNECTION, json!(connection_id));
        }
        if is_new_model {
            patch.set(MODEL, json!(model));
        }
        let permission_mode = self.permission_mode.get();
        if permission_mode != stored_permission_mode(patch.stored) {
            patch.set(PERMISSION_MODE, json!(permission_mode));
        }
        Ok(())
    }
}

fn set_program(patch: &mut Patch, program: Program) {
    let (engine, command) = match program {
        Program::Engine(engine) => (json!(engine), Value::Null),
        Program::Command(command) => (Value::Null, json!(command)),
    };
    patch.set(ENGINE, engine);
    patch.set(COMMAND, command);
    // They were written for the program before.
    patch.set(ARGUMENTS, Value::Null);
}

fn stored_connection(config: &Value) -> Option<ConnectionId> {
    text_at(config, CONNECTION).trim().parse().ok()
}

fn stored_permission_mode(config: &Value) -> PermissionMode {
    let stored = text_at(config, PERMISSION_MODE).parse();
    stored.unwrap_or(PermissionMode::Allow)
}
