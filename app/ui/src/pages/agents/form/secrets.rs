//! An agent's variables and headers. Their values are secret, so a stored one can be replaced but not read.

use std::collections::HashSet;

use foldback_model::{ApiError, ApiResult, JsonObject};
use icondata_lu::{LuKeyRound, LuPlus, LuX};
use leptos::prelude::*;
use serde_json::Value;

use crate::components::fields::SECRET_DOTS;
use crate::components::{Button, Icon, Rows};
use crate::store::use_store;

#[derive(Clone, Copy)]
pub enum SecretKind {
    Variable,
    Header,
}

impl SecretKind {
    /// Its name in `adapterConfig`.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Variable => "env",
            Self::Header => "headers",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Variable => "Variable",
            Self::Header => "Header",
        }
    }

    fn stored_names(self, settings: &Value) -> impl Iterator<Item = &String> {
        let stored = settings[self.setting()].as_object().into_iter();
        let mut names = Vec::from_iter(stored.flat_map(JsonObject::keys));
        names.sort();
        names.into_iter()
    }
}

#[derive(Clone, PartialEq)]
struct Row {
    key: String,
    name: String,
    /// Empty to keep a stored value.
    value: String,
    is_stored: bool,
}

#[derive(Clone, Copy)]
pub struct Secrets {
    pub kind: SecretKind,
    rows: RwSignal<Vec<Row>>,
    added: StoredValue<u32>,
}

impl Secrets {
    pub fn new(kind: SecretKind) -> Self {
        Self {
            kind,
            rows: RwSignal::new(Vec::new()),
            added: StoredValue::new(0),
        }
    }

    pub fn fill(self, settings: &Value) {
        let rows = self.kind.stored_names(settings).map(|name| Row {
            key: format!("stored {name}"),
            name: name.clone(),
            value: String::new(),
            is_stored: true,
        });
        self.rows.set(rows.collect());
    }

    pub fn is_empty(self) -> bool {
        self.rows.read().is_empty()
    }

    pub fn has(self, name: &str) -> bool {
        self.rows.read().iter().any(|row| row.name == name)
    }

    pub fn add(self, name: String) {
        self.added.update_value(|count| *count += 1);
        self.rows.write().push(Row {
            key: format!("new {}", self.added.get_value()),
            name,
            value: String::new(),
            is_stored: false,
        });
    }

    /// Null for each stored secret that was removed, and the text of each that was typed.
    pub fn changes(self, settings: &Value) -> ApiResult<JsonObject> {
        let removed = self
            .kind
            .stored_names(settings)
            .map(|name| (name.clone(), Value::Null));
        let mut changes = JsonObject::from_iter(removed);
        let mut seen = HashSet::new();
        for row in self.rows.get() {
            let name = row.name.trim().to_owned();
            let value = row.value.trim();
            let refusal = |problem: &str| Err(ApiError::invalid(self.kind.noun(), problem));
            match (name.is_empty(), value.is_empty()) {
                (true, true) => {}
                (true, false) => return refusal("needs a name"),
                _ if !seen.insert(name.clone()) => {
                    return refusal(&format!("{name} is listed twice"));
                }
                (false, true) if row.is_stored => _ = changes.remove(&name),
                (false, true) => return refusal(&format!("{name} needs a value")),
                (false, false) => _ = changes.insert(name, value.into()),
            }
        }
        Ok(changes)
    }

    fn edit(self, key: &str, change: impl FnOnce(&mut Row)) {
        if let Some(row) = self.rows.write().iter_mut().find(|row| row.key == key) {
            change(row);
        }
    }
}

/// Its children stand beside the button that adds a row.
#[component]
pub fn SecretList(secrets: Secrets, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    let noun = secrets.kind.noun();
    let title = format!("{noun}s");
    view! {
        <div role="group" aria-label=title.clone() class="field">
            {title.clone()}
            <Rows
                each=secrets.rows
                key=|row| row.key.clone()
                children={move |row| view! { <SecretRow secrets row /> }}
            />
            <div class="flex flex-wrap items-center gap-1.5">
                <Button class="small" on:click=move |_| secrets.add(String::new())>
                    <Icon glyph=LuPlus class="size-3.5" />
                    {format!("Add {}", noun.to_lowercase())}
                </Button>
                {children.map(|children| children())}
            </div>
            <span class="hint">"Values are encrypted, and never shown again."</span>
        </div>
    }
}

#[component]
fn SecretRow(secrets: Secrets, row: Signal<Row>) -> impl IntoView {
    let store = use_store();
    let noun = secrets.kind.noun();
    let first = row.get_untracked();
    let key = StoredValue::new(first.key);
    let value_label = move || match row.get().name.trim() {
        "" => format!("{noun} value"),
        name => format!("Value of {name}"),
    };
    let name = if first.is_stored {
        view! {
            <span class="flex min-w-0 items-center gap-2 font-mono text-xs font-normal wrap-anywhere">
                <Icon glyph=LuKeyRound class="size-3.5 text-soft" />
                {first.name}
            </span>
        }
        .into_any()
    } else {
        view! {
            <input
                class="control font-mono text-xs"
                aria-label=format!("{noun} name")
                placeholder="Name"
                autocomplete="off"
                spellcheck="false"
                prop:value=move || row.get().name
                on:input:target=move |event| {
                    secrets.edit(&key.get_value(), |row| row.name = event.target().value())
                }
            />
        }
        .into_any()
    };
    view! {
        <div class="grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)_auto] items-center gap-2">
            {name}
            <input
                class="control font-mono text-xs"
                aria-label=value_label
                placeholder=if first.is_stored {
                    format!("{SECRET_DOTS} Type to replace")
                } else {
                    "Value".into()
                }
                autocomplete="off"
                spellcheck="false"
                disabled=move || !store.hydrated()
                prop:value=move || row.get().value
                on:input:target=move |event| {
                    secrets.edit(&key.get_value(), |row| row.value = event.target().value())
                }
            />
            <button
                type="button"
                class="icon-button"
                aria-label=move || format!("Remove {}", row.get().name).trim().to_owned()
                disabled=move || !store.hydrated()
                on:click=move |_| secrets.rows.write().retain(|row| row.key != key.get_value())
            >
                <Icon glyph=LuX />
            </button>
        </div>
    }
}
