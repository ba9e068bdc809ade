//! The dialog that shows the open picker.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::ApiResult;
use futures::future::LocalBoxFuture;
use icondata_lu::LuCheck;
use leptos::ev::KeyboardEvent;
use leptos::html::{Dialog, Input};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::HtmlElement;

use super::Overlays;
use super::picker::{AnyValue, Item, Search, narrowed};
use super::picker_prompt::Prompt;
use crate::components::{Icon, ItemLabel};
use crate::data::{Change, Records, on_change};
use crate::dom;
use crate::store::use_store;
use crate::wording::describe;

const TYPING_PAUSE: Duration = Duration::from_millis(120);

impl Overlays {
    /// Opens before it returns, for a prompt whose code may yet have to come. What is typed meanwhile counts.
    pub fn pick_when_ready(
        self,
        label: &str,
        anchor: Option<HtmlElement>,
        prompt: LocalBoxFuture<'static, ApiResult<Prompt>>,
    ) {
        let picker = self.picker;
        picker.open(Prompt::waiting(label), anchor);
        let waiting = picker.prompt.get_untracked();
        let label = label.to_owned();
        spawn_local(async move {
            let prompt = prompt.await;
            let prompt = prompt.unwrap_or_else(|error| Prompt::failed(&label, error));
            let shown = picker.prompt.get_untracked();
            if shown.zip(waiting).is_some_and(|(a, b)| Arc::ptr_eq(&a, &b)) {
                picker.take_over(prompt);
            }
        });
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpenPicker {
    prompt: RwSignal<Option<Arc<Prompt>>>,
    typed: RwSignal<String>,
    /// What the server found. None while it is being asked.
    found: RwSignal<Option<ApiResult<Vec<Item<AnyValue>>>>>,
    /// Rises with each search, so that a late reply is known as such.
    latest_search: StoredValue<u64>,
    /// Whether Enter was pressed before the server had answered.
    is_hurried: StoredValue<bool>,
    active: RwSignal<usize>,
    dialog: NodeRef<Dialog>,
    field: NodeRef<Input>,
}

impl OpenPicker {
    pub fn new() -> Self {
        Self {
            prompt: RwSignal::new(None),
            typed: RwSignal::new(String::new()),
            found: RwSignal::new(None),
            latest_search: StoredValue::new(0),
            is_hurried: StoredValue::new(false),
            active: RwSignal::new(0),
            dialog: NodeRef::new(),
            field: NodeRef::new(),
        }
    }

    /// The field has the focus when this returns, so that no key is lost.
    pub fn open(self, prompt: Prompt, anchor: Option<HtmlElement>) -> Option<()> {
        let start = prompt.start();
        self.prompt.set(Some(Arc::new(prompt)));
        self.field.get_untracked()?.set_value("");
        self.narrow(String::new());
        self.active.set(start);

        let dialog = self.dialog.get_untracked()?;
        dialog
            .toggle_attribute_with_force("data-anchored", anchor.is_some())
            .ok()?;
        dialog.show_modal().ok()?;
        dom::place(&dialog, anchor.as_ref())
    }

    /// Replaces the prompt that was waiting.
    fn take_over(self, prompt: Prompt) {
        let is_hurried = self.is_hurried.get_value();
        let typed = self.typed.get_untracked();
        let start = if typed.is_empty() { prompt.start() } else { 0 };
        self.prompt.set(Some(Arc::new(prompt)));
        self.narrow(typed);
        self.active.set(start);
        if is_hurried {
            self.choose(start);
        }
    }

    pub fn close(self) {
        self.latest_search.update_value(|number| *number += 1);
        self.prompt.set(None);
        self.found.set(None);
        // If nothing had the focus before, the field would keep it for a moment, and swallow the next shortcut.
        if let Some(field) = self.field.get_untracked() {
            let _ = field.blur();
        }
        if let Some(dialog) = self.dialog.get_untracked() {
            dialog.close();
        }
    }

    fn narrow(self, typed: String) {
        self.latest_search.update_value(|number| *number += 1);
        self.is_hurried.set_value(false);
        self.active.set(0);
        self.typed.set(typed.clone());
        match self
            .prompt
            .get_untracked()
            .and_then(|prompt| prompt.search.clone())
        {
            Some(search) => {
                self.found.set(None);
                spawn_local(self.ask_server(search, typed, self.latest_search.get_value()));
            }
            None => self.found.set(Some(Ok(Vec::new()))),
        }
    }

    async fn ask_server(self, search: Search<AnyValue>, typed: String, number: u64) {
        let is_latest = || self.latest_search.get_value() == number;
        if !typed.is_empty() {
            dom::sleep(TYPING_PAUSE).await;
        }
        if !is_latest() {
            return;
        }
        let found = search(typed).await;
        if is_latest() {
            self.found.set(Some(found));
            if self.is_hurried.get_value() {
                self.choose(0);
            }
        }
    }

    fn shown(self) -> Vec<Item<AnyValue>> {
        let Some(prompt) = self.prompt.get() else {
            return Vec::new();
        };
        let typed = self.typed.get();
        let mut items = narrowed(prompt.options.clone(), &typed);
        if let Some(offer) = &prompt.offer {
            items.extend(offer(&typed));
        }

        for item in self.found.get().into_iter().flatten().flatten() {
            if !items
                .iter()
                .any(|other| (prompt.is_same)(&other.value, &item.value))
            {
                items.push(item);
            }
        }
        items
    }

    fn choose(self, place: usize) {
        let item = untrack(|| self.shown()).into_iter().nth(place);
        let (Some(item), Some(prompt)) = (item, self.prompt.get_untracked()) else {
            return;
        };
        if !prompt.stays_open {
            self.close();
        } else if let Some(field) = self.field.get_untracked() {
            // The next word that is typed then replaces this one.
            field.select();
        }
        (prompt.choose)(&item.value);
    }

    fn press(self, key: &KeyboardEvent) {
        if key.is_composing() || key.ctrl_key() || key.meta_key() {
            return;
        }
        let count = untrack(|| self.shown()).len();
        let active = self.active.get_untracked();
        match key.key().as_str() {
            "Escape" => self.close(),
            "Enter" if count == 0 => self.is_hurried.set_value(true),
            "Enter" => self.choose(active),
            "ArrowDown" if count > 0 => self.active.set((active + 1) % count),
            "ArrowUp" if count > 0 => self.active.set((active + count - 1) % count),
            _ => return,
        }
        key.prevent_default();
        key.stop_propagation();
    }
}

/// Has the socket watch what the server found, and drops whatever it reports lost.
fn watch_found(picker: OpenPicker) {
    let hold = use_store().hold();
    Effect::new(move || {
        let found = picker.found.get().into_iter().flatten().flatten();
        hold.show(Records {
            watched: found.filter_map(|item| item.record).collect(),
            ..Records::default()
        });
    });
    on_change(move |change| {
        if let Change::Lost(ids) = change
            && let Some(Ok(found)) = &mut *picker.found.write()
        {
            found.retain(|item| item.record.is_none_or(|id| !ids.contains(&id)));
        }
    });
}

#[component]
pub(super) fn PickerDialog(picker: OpenPicker) -> impl IntoView {
    watch_found(picker);
    let label = move || picker.prompt.get().map(|prompt| prompt.label.clone());
    let active_id = move || format!("option-{}", picker.active.get());
    Effect::new(move || {
        picker.prompt.track();
        let id = active_id();
        request_animation_frame(move || {
            document().get_element_by_id(&id).inspect(dom::reveal);
        });
    });
    let remark = move || match picker.found.get() {
        Some(Err(error)) => Some(describe(&error)),
        _ if !picker.shown().is_empty() => None,
        Some(Ok(_)) => Some("Nothing matches.".into()),
        None => Some("Searching…".into()),
    };
    let options = move || {
        let items = picker.shown().into_iter().enumerate();
        items
            .map(|(place, item)| option(picker, place, item))
            .collect_view()
    };
    let footer = move || {
        let footer = picker.prompt.get()?.footer.clone()?;
        let content = untrack(|| footer.run());
        Some(view! { <div class="shrink-0 border-t px-3 py-2.5">{content}</div> })
    };
    let close_from_backdrop = move |click: leptos::ev::MouseEvent| {
        if click.target() == click.current_target() {
            picker.close();
        }
    };
    view! {
        <dialog
            node_ref=picker.dialog
            aria-label=move || label().map(|label| format!("Find: {label}"))
            class="picker"
            on:cancel=move |_: leptos::ev::Event| picker.close()
            on:click=close_from_backdrop
        >
            <input
                node_ref=picker.field
                role="combobox"
                aria-label="Type to narrow"
                aria-controls="options"
                aria-expanded="true"
                aria-activedescendant=move || (!picker.shown().is_empty()).then(active_id)
                autocomplete="off"
                placeholder=move || label().map(|label| format!("{label}…"))
                on:input:target=move |event| picker.narrow(event.target().value())
                on:keydown=move |key| picker.press(&key)
            />
            // The field keeps the focus through a click.
            <ul
                id="options"
                role="listbox"
                aria-label="Matches"
                tabindex="-1"
                on:mousedown=|event| event.prevent_default()
            >
                {options}
            </ul>
            {move || remark().map(|text| view! { <p class="px-3.5 py-3 text-soft">{text}</p> })}
            {footer}
        </dialog>
    }
}

fn option(picker: OpenPicker, place: usize, item: Item<AnyValue>) -> impl IntoView {
    let value = item.value.clone();
    let is_ticked = Signal::derive(move || {
        picker
            .prompt
            .get()
            .is_some_and(|prompt| (prompt.is_ticked)(&value))
    });
    view! {
        <li
            id=format!("option-{place}")
            role="option"
            aria-selected=move || (picker.active.get() == place).to_string()
            aria-checked=move || is_ticked.get().to_string()
            class="option"
            on:mousemove=move |_| picker.active.set(place)
            on:click=move |_| picker.choose(place)
        >
            <ItemLabel item=item.map(drop) />
            <Show when=move || is_ticked.get()>
                <Icon glyph=LuCheck class="ml-auto" />
            </Show>
        </li>
    }
}
