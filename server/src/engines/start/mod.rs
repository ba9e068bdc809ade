//! How to start each engine so that it calls only the chosen model, through the gateway, and nothing else by itself.

mod claude;
mod codex;
mod gemini;
mod opencode;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldback_model::agents::{Engine, PermissionMode};
use foldback_model::connections::Provider;
use foldback_model::{Choice, JsonObject};

use super::layout;

/// What one run gives its engine. Each path is as the agent sees it.
pub struct Setup<'a> {
    pub engines: &'a Path,
    pub home: &'a Path,
    /// The working folder.
    pub folder: &'a Path,
    /// Without one, the engine signs in with whatever its variables hold.
    pub gateway: Option<Gateway<'a>>,
    pub model: Option<&'a str>,
    pub permission_mode: PermissionMode,
}

pub struct Gateway<'a> {
    /// Without an API version, as in `http://127.0.0.1:4000/gateway`.
    pub url: &'a str,
    pub key: &'a str,
    pub provider: Provider,
    pub subscription: bool,
}

#[derive(Default)]
pub struct Start {
    pub program: String,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// Folders to put before `PATH`.
    pub path: Vec<PathBuf>,
    /// Relative to the home. They are written before each start, over whatever the agent made of them.
    pub files: BTreeMap<PathBuf, String>,
    /// Relative to the home.
    pub skills_folder: PathBuf,
    /// For `session/set_mode`.
    pub mode: Option<&'static str>,
    /// The `_meta` of a request that opens or resumes a session.
    pub session_meta: Option<JsonObject>,
}

/// Its arguments are a message, a path that must not exist, and the command to run.
const UNLESS_PRESENT: &str =
    r#"if [ -e "$2" ]; then echo "$1" >&2; exit 1; fi; shift 2; exec "$@""#;

pub fn start(engine: Engine, setup: &Setup) -> Start {
    let mut start = match engine {
        Engine::Claude => claude::start(setup),
        Engine::Codex => codex::start(setup),
        Engine::Gemini => gemini::start(setup),
        Engine::Opencode => opencode::start(setup),
    };
    start
        .path
        .push(layout::node_folder(setup.engines).join("bin"));
    if setup.asks() {
        for name in settings_in_workspace(engine) {
            start.refuse_with(engine, &setup.folder.join(name));
        }
    }
    start
}

/// What an engine obeys in its working folder, whatever it is told. Each can run commands that nobody was asked about.
fn settings_in_workspace(engine: Engine) -> &'static [&'static str] {
    match engine {
        Engine::Claude => &[],
        Engine::Codex => &[".codex"],
        Engine::Gemini => &[".gemini"],
        Engine::Opencode => &[".opencode", "opencode.json", "opencode.jsonc"],
    }
}

/// The variables from which the provider's own libraries take their address and key.
pub fn provider_variables(gateway: &Gateway) -> BTreeMap<String, String> {
    let url = gateway.url;
    let (url_name, url, key_name) = match gateway.provider {
        Provider::Anthropic => ("ANTHROPIC_BASE_URL", url.to_owned(), "ANTHROPIC_API_KEY"),
        Provider::Openai => ("OPENAI_BASE_URL", format!("{url}/v1"), "OPENAI_API_KEY"),
        Provider::Gemini => ("GOOGLE_GEMINI_BASE_URL", url.to_owned(), "GEMINI_API_KEY"),
    };
    BTreeMap::from([
        (url_name.into(), url),
        (key_name.into(), gateway.key.into()),
    ])
}

impl Setup<'_> {
    fn asks(&self) -> bool {
        self.permission_mode == PermissionMode::Ask
    }

    fn program(&self, engine: Engine) -> String {
        text(&layout::engine_folder(self.engines, engine).join(layout::program(engine)))
    }
}

impl Start {
    /// For an engine that is written in JavaScript.
    fn on_node(engine: Engine, setup: &Setup) -> Self {
        Self {
            program: text(&layout::node_folder(setup.engines).join("bin/node")),
            arguments: vec![setup.program(engine)],
            ..Self::default()
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    fn write(&mut self, path: &str, content: String) {
        self.files.insert(path.into(), content);
    }

    /// Makes the start fail if `settings` exists. A shell looks, because only the agent's side has that path.
    fn refuse_with(&mut self, engine: Engine, settings: &Path) {
        let settings = text(settings);
        let message = format!(
            "This agent must ask before it acts, but {} would obey {settings}, which can switch that off. \
             Remove it, or let the agent act without asking.",
            engine.label()
        );
        let program = std::mem::replace(&mut self.program, "/bin/sh".into());
        let mut arguments = vec![
            "-c".into(),
            UNLESS_PRESENT.into(),
            "sh".into(),
            message,
            settings,
            program,
        ];
        arguments.append(&mut self.arguments);
        self.arguments = arguments;
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
