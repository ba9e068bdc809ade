//! What an engine is started with: its command, its variables, its settings and the skills.

use std::env;
use std::path::{Path, PathBuf};

use foldback_model::JsonObject;
use foldback_service::runs::{AcpLaunch, AcpProgram, Claimed};

use crate::door::GATEWAY_PATH;
use crate::engines::{self, Gateway, Start};
use crate::runner::local::Surroundings;
use crate::supervisor::Invocation;

const SKILLS_PATH: &str = "/api/skills/";
/// Where programs that follow the Agent Skills convention look.
const USUAL_SKILLS_FOLDER: &str = ".agents/skills";

pub(super) struct Setup {
    pub invocation: Invocation,
    /// The session's mode, which decides when the engine asks for permission.
    pub mode: Option<&'static str>,
    pub session_meta: Option<JsonObject>,
}

impl Setup {
    pub fn new(run: &Claimed, launch: &AcpLaunch, surroundings: &Surroundings) -> Self {
        let start = start(run, launch, surroundings);
        let mut invocation =
            surroundings.invocation(run, &launch.conditions, &start.program, &start.arguments);
        let variables = &mut invocation.variables;
        let usual_path = variables.remove("PATH").unwrap_or_default();
        let path = start.path.into_iter().chain(env::split_paths(&usual_path));
        let path = env::join_paths(path).unwrap_or_default();
        variables.insert("PATH".into(), path.to_string_lossy().into());
        variables.extend(start.variables);

        let home = &surroundings.place.home;
        for (path, text) in start.files.into_iter().chain(skills(&start.skills_folder)) {
            invocation.files.insert(home.join(path), text);
        }
        Self {
            invocation,
            mode: start.mode,
            session_meta: start.session_meta,
        }
    }
}

fn start(run: &Claimed, launch: &AcpLaunch, surroundings: &Surroundings) -> Start {
    let gateway_url = format!("{}{GATEWAY_PATH}", surroundings.api_url);
    let gateway = launch.connection.as_ref().map(|connection| Gateway {
        url: &gateway_url,
        key: &run.token,
        provider: connection.provider,
        subscription: connection.subscription,
    });
    let place = &surroundings.place;
    match &launch.program {
        AcpProgram::Engine(engine) => {
            let setup = engines::Setup {
                engines: place.engines.as_ref().unwrap_or(&launch.engines),
                home: &place.home,
                folder: surroundings.folder(),
                gateway,
                model: launch.model.as_deref(),
                permission_mode: launch.permission_mode,
            };
            engines::start(*engine, &setup)
        }
        AcpProgram::Command(line) => {
            let variables = gateway.as_ref().map(engines::provider_variables);
            let mut variables = variables.unwrap_or_default();
            if let Some(model) = &launch.model {
                variables.insert("FOLDBACK_MODEL".into(), model.clone());
            }
            Start {
                program: line.program.clone(),
                arguments: line.arguments.clone(),
                variables,
                path: Vec::new(),
                files: Default::default(),
                skills_folder: USUAL_SKILLS_FOLDER.into(),
                mode: None,
                session_meta: None,
            }
        }
    }
}

/// The files of the skills that the API serves, as they lie in a folder of skills.
fn skills(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for document in foldback_http::documents() {
        let Some(name) = document.path.strip_prefix(SKILLS_PATH) else {
            continue;
        };
        let path = match name {
            "index" => continue,
            _ if name.contains('/') => folder.join(name),
            _ => folder.join(name).join("SKILL.md"),
        };
        files.push((path, document.body.clone()));
    }
    files
}
