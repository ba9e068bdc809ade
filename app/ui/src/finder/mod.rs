//! One list that narrows as the user types. It is the command palette, every picker, and the suggestions in a text field.

mod completion;
mod items;
mod selects;

use std::cell::RefCell;
use std::time::Duration;

use foldback_model::{ApiResult, fold_decomposed};
use futures::channel::oneshot;
pub use items::{Item, Mark, Remote};
use leptos::ev::KeyboardEvent;
use leptos::html::{Dialog, Div};
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::js_sys::JsString;
use web_sys::{HtmlDialogElement, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::components::private_badge;
use crate::screen::{Screen, screen};
use crate::{dom, live};

const TYPING_PAUSE: Duration = Duration::from_millis(120);
const MAX_SHOWN: usize = 100;

thread_local! {
    /// What the list opens beside. Not in the `Finder`, which the server also makes, and moves between threads.
    static ANCHOR: RefCell<Option<HtmlElement>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub struct Prompt {
    pub label: String,
    pub items: Vec<Item>,
    /// The value to start on.
    pub current: String,
    pub remote: Option<Remote>,
    /// Whether the user types in a field of the page, which keeps the focus.
    pub inline: bool,
}

impl Prompt {
    pub fn among(label: impl Into<String>, items: Vec<Item>) -> Self {
        Self {
            label: label.into(),
            items,
            current: String::new(),
            remote: None,
            inline: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Finder {
    prompt: RwSignal<Option<Prompt>>,
    query: RwSignal<String>,
    /// What the server found; None while it is being asked.
    found: RwSignal<Option<ApiResult<Vec<Item>>>>,
    /// Whether Enter was pressed before the server had answered.
    hurried: StoredValue<bool>,
    active: RwSignal<usize>,
    answer: StoredValue<Option<oneshot::Sender<Item>>>,
}

impl Finder {
    pub fn new() -> Self {
        Self {
            prompt: RwSignal::new(None),
            query: RwSignal::new(String::new()),
            found: RwSignal::new(None),
            hurried: StoredValue::new(false),
            active: RwSignal::new(0),
            answer: StoredValue::new(None),
        }
    }

    /// Opens at once. The future gives None if it is closed without a choice, or another prompt takes its place.
    pub fn ask(
        self,
        prompt: Prompt,
        query: &str,
        anchor: Option<HtmlElement>,
    ) -> impl Future<Output = Option<Item>> + use<> {
        let (sender, receiver) = oneshot::channel();
        let start = prompt
            .items
            .iter()
            .position(|item| item.value == prompt.current)
            .filter(|_| query.is_empty());
        self.answer.set_value(Some(sender));
        ANCHOR.set(anchor);
        self.prompt.set(Some(prompt));
        self.narrow(query.into());
        self.active
            .set(start.filter(|place| *place < MAX_SHOWN).unwrap_or_default());
        async { receiver.await.ok() }
    }

    pub fn close(self, choice: Option<Item>) {
        if self.prompt.with_untracked(Option::is_some) {
            self.prompt.set(None);
            // At once, so that the focus is back on the page for whatever follows the choice.
            dom::all("dialog.finder")
                .into_iter()
                .for_each(|dialog| dialog.unchecked_into::<HtmlDialogElement>().close());
        }
        if let Some((sender, choice)) = self.answer.write_value().take().zip(choice) {
            let _ = sender.send(choice);
        }
    }

    fn is_inline(self) -> Option<bool> {
        self.prompt
            .with(|prompt| prompt.as_ref().map(|prompt| prompt.inline))
    }

    fn narrow(self, query: String) {
        self.query.set(query);
        self.found.set(None);
        self.hurried.set_value(false);
        self.active.set(0);
    }

    fn shown(self) -> Vec<Item> {
        let query = folded(&self.query.get());
        let mut items = self
            .prompt
            .get()
            .map(|prompt| prompt.items)
            .unwrap_or_default();
        items.retain(|item| {
            let label = folded(&item.label);
            query.split_whitespace().all(|word| label.contains(word))
        });
        items.sort_by_cached_key(|item| !folded(&item.label).starts_with(query.trim()));
        items
            .into_iter()
            .chain(self.found.get().into_iter().flatten().flatten())
            .take(MAX_SHOWN)
            .collect()
    }

    /// Acts on the keys that work the list, and keeps those from the page.
    fn steer(self, event: &KeyboardEvent) {
        let shown = untrack(|| self.shown());
        let active = self.active.get_untracked();
        let inline = untrack(|| self.is_inline()) == Some(true);
        match event.key().as_str() {
            "Home" | "End" | "ArrowLeft" | "ArrowRight" if inline && !event.is_composing() => {
                return self.close(None);
            }
            _ if event.is_composing() || event.ctrl_key() || event.meta_key() => return,
            "Escape" => self.close(None),
            "Enter" if !inline && shown.is_empty() => self.hurried.set_value(true),
            _ if shown.is_empty() => return,
            "ArrowDown" => self.active.set((active + 1) % shown.len()),
            "ArrowUp" => self.active.set((active + shown.len() - 1) % shown.len()),
            "Enter" | "Tab" if !event.shift_key() && (event.key() == "Enter" || inline) => {
                self.close(shown.into_iter().nth(active));
            }
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }
}

#[component]
pub fn FinderOverlay() -> impl IntoView {
    let screen = screen();
    let dialog = NodeRef::<Dialog>::new();
    let panel = NodeRef::<Div>::new();
    let finder = screen.finder;
    let inline = Memo::new(move |_| finder.is_inline());
    Effect::new(move || {
        completion::listen(screen);
        selects::listen(screen);
    });
    live::after_each_change(
        move || finder.query.track(),
        async move || look_up(screen).await,
    );
    let show = move || {
        finder.prompt.track();
        let dialog = dialog.get()?;
        let panel = panel.get()?;
        let anchor = ANCHOR.with_borrow(Clone::clone);
        if inline.get()? {
            return dom::place(&panel, anchor.as_ref());
        }
        dom::place(&dialog, anchor.as_ref());
        dialog.show_modal().ok()
    };
    Effect::new(move || _ = show());
    Effect::new(move || {
        let options = ScrollIntoViewOptions::new();
        let id = format!("found-{}", finder.active.get());
        options.set_block(ScrollLogicalPosition::Nearest);
        request_animation_frame(move || {
            document()
                .get_element_by_id(&id)
                .inspect(|option| option.scroll_into_view_with_scroll_into_view_options(&options));
        });
    });
    let label = move || {
        finder
            .prompt
            .get()
            .filter(|prompt| !prompt.inline)
            .map(|prompt| format!("Find: {}", prompt.label))
    };
    let active =
        move || (!finder.shown().is_empty()).then(|| format!("found-{}", finder.active.get()));
    view! {
        <dialog
            node_ref=dialog
            aria-label=label
            class="finder mx-auto mt-[12vh] w-150 backdrop:bg-black/15"
            on:cancel=move |_: leptos::ev::Event| finder.close(None)
            on:click=move |event| {
                if event.target() == event.current_target() {
                    finder.close(None)
                }
            }
        >
            // Always there, so that no key is lost between opening and drawing.
            <input
                role="combobox"
                aria-label="Type to narrow"
                aria-controls="found"
                aria-expanded="true"
                aria-activedescendant=active
                autocomplete="off"
                placeholder=move || finder.prompt.get().map(|prompt| format!("{}…", prompt.label))
                class="h-11 w-full border-b px-3.5 outline-none placeholder:text-soft"
                prop:value=move || finder.query.get()
                on:input:target=move |event| finder.narrow(event.target().value())
                on:keydown=move |event| finder.steer(&event)
            />
            {move || (inline.get() == Some(false)).then(|| list(finder))}
        </dialog>
        <div
            node_ref=panel
            class="finder fixed z-10"
            hidden=move || inline.get() != Some(true) || finder.shown().is_empty()
        >
            {move || (inline.get() == Some(true)).then(|| list(finder))}
        </div>
    }
}

async fn look_up(screen: Screen) {
    let finder = screen.finder;
    let Some(remote) = finder
        .prompt
        .get_untracked()
        .and_then(|prompt| prompt.remote)
    else {
        return finder.found.set(Some(Ok(Vec::new())));
    };
    live::sleep(TYPING_PAUSE).await;
    let (query, Some(workspace)) = (finder.query.get_untracked(), screen.workspace.get_value())
    else {
        return;
    };
    let found = remote.find(&workspace, &query).await;
    if finder.query.get_untracked() == query
        && finder
            .prompt
            .get_untracked()
            .is_some_and(|prompt| prompt.remote == Some(remote))
    {
        finder.found.set(Some(found));
        if let Some(first) = untrack(|| finder.shown())
            .into_iter()
            .next()
            .filter(|_| finder.hurried.get_value())
        {
            finder.close(Some(first));
        }
    }
}

/// As search folds it. Only a browser ever has labels or a query, so the server does not reach the JavaScript.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let decomposed = String::from(JsString::from(text).normalize("NFKD"));
    fold_decomposed(decomposed.chars())
}

fn list(finder: Finder) -> AnyView {
    let option = move |(place, item): (usize, Item)| {
        let choice = item.clone();
        view! {
            <li
                id=format!("found-{place}")
                role="option"
                aria-selected=move || (finder.active.get() == place).to_string()
                class="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-hover"
                on:mousemove=move |_| finder.active.set(place)
                on:click=move |_| finder.close(Some(choice.clone()))
            >
                {item.mark.view(&item.label)}
                <span class="truncate">{item.label}</span>
                {item.visibility.and_then(private_badge)}
                <span class="hint ml-auto shrink-0">{item.hint}</span>
            </li>
        }
    };
    let nothing = move || match finder.found.get() {
        Some(Err(error)) => Some(error.error),
        _ if !finder.shown().is_empty() => None,
        Some(Ok(_)) => Some("Nothing matches.".into()),
        None => Some("Searching…".into()),
    };
    view! {
        // The field keeps the focus through a click.
        <ul
            id="found"
            role="listbox"
            aria-label="Matches"
            tabindex="-1"
            class="max-h-66 overflow-y-auto p-1.5 empty:hidden"
            on:mousedown=|event| event.prevent_default()
        >
            {move || finder.shown().into_iter().enumerate().map(option).collect_view()}
        </ul>
        {move || nothing().map(|text| view! { <p class="px-3.5 py-3 text-soft">{text}</p> })}
    }
    .into_any()
}
