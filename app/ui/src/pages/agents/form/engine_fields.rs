//! The fields of an agent that is run by an engine, and how to install one that the server lacks.

use foldback_model::Choice;
use foldback_model::agents::{AgentOptions, Engine, PermissionMode};
use icondata_lu::{LuCopy, LuLoaderCircle};
use leptos::ev::MouseEvent;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_use_interval_fn::use_interval_fn;

use super::engine::{EngineForm, Program};
use super::model_fields::ModelFields;
use super::{AgentForm, Choices};
use crate::components::{Button, Icon, ItemLabel, PickerButton, Select, TextInput};
use crate::data::part;
use crate::dom;
use crate::overlays::{Item, Picker, use_overlays};

/// An installation happens outside the server, so nothing announces it.
const INSTALL_CHECK_MILLISECONDS: u64 = 3000;

/// `reload` asks for `choices` again.
#[component]
pub(super) fn EngineFields(
    form: AgentForm,
    choices: Signal<Choices>,
    reload: Callback<()>,
) -> impl IntoView {
    let engine = form.engine;
    let missing = part(choices, move |choices| {
        let chosen = engine.program.read().engine();
        chosen.filter(|chosen| !choices.options.engines.contains(chosen))
    });
    view! {
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <ProgramPicker engine choices />
        </div>
        {move || missing.get().map(|engine| view! { <InstallNote engine reload /> })}
        <ModelFields engine choices />
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <Select
                label="Permission requests"
                value=engine.permission_mode
                options={Item::<PermissionMode>::all()}
            />
            <TextInput
                field=form.time_limit
                optional=true
                placeholder="3600"
                hint="In seconds, for each run."
            />
        </div>
    }
}

#[component]
fn ProgramPicker(engine: EngineForm, choices: Signal<Choices>) -> impl IntoView {
    let overlays = use_overlays();
    let open = move |click: MouseEvent| {
        let Choices {
            options,
            mut connections,
        } = choices.get_untracked();
        connections.extend(engine.added_connection.get_untracked());
        let engines = Engine::ALL.iter().copied().map(Program::Engine);
        let commands = options.commands.iter().cloned().map(Program::Command);
        let items = engines.chain(commands).map(|one| item(one, &options));
        let picker = Picker::new("Engine", items.collect()).current(engine.program.get_untracked());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(program) = choice.await
                && !engine.program.is_disposed()
            {
                engine.choose(program, &connections);
            }
        });
    };
    let chosen = move || {
        let item = item(engine.program.get(), &choices.read().options).map(drop);
        view! { <ItemLabel item /> }
    };
    view! {
        <div class="field">
            "Engine" <PickerButton label="Engine" on:click=open>
                {chosen}
            </PickerButton>
        </div>
    }
}

fn item(program: Program, options: &AgentOptions) -> Item<Program> {
    let (label, hint) = match &program {
        Program::Engine(engine) if options.engines.contains(engine) => {
            (engine.label().to_owned(), "Installed")
        }
        Program::Engine(engine) => (engine.label().to_owned(), "Not installed"),
        Program::Command(name) => (name.clone(), "A command, which must speak ACP"),
    };
    Item::new(program, label).hint(hint)
}

#[component]
fn InstallNote(engine: Engine, reload: Callback<()>) -> impl IntoView {
    let overlays = use_overlays();
    use_interval_fn(move || reload.run(()), INSTALL_CHECK_MILLISECONDS);
    let command = move || format!("foldback engine install {engine}");
    let input = NodeRef::<Input>::new();
    let copy = move |_| {
        let select = || input.get_untracked().map(|input| input.select());
        overlays.copy(&command(), select);
    };
    let text = format!(
        "{} is not installed. Whoever runs this server installs it with one command:",
        engine.label()
    );
    view! {
        <div role="note" class="notice plain grid grid-cols-1 gap-2 py-3">
            <p>{text}</p>
            <div class="flex items-center gap-2">
                <input
                    node_ref=input
                    class="control font-mono text-xs text-ink"
                    readonly
                    aria-label="Install command"
                    value=command()
                />
                <Button on:click=copy>
                    <Icon glyph=LuCopy class="size-3.5" />
                    "Copy"
                </Button>
            </div>
            <p class="hint flex items-center gap-1.5">
                <Icon glyph=LuLoaderCircle class="size-3 motion-safe:animate-spin" />
                "It must use the server's data folder. This page notices when it is done."
            </p>
        </div>
    }
}
