//! Suggests people and agents after `@`, and tasks after `#`.

use std::time::Duration;

use foldback_api::find_people;
use foldback_model::ApiResult;
use foldback_model::overview::{DirectoryEntry, FindPeople};
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::{Div, Span, Textarea, Ul};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::area::{self, Cursor};
use super::typed::{Sign, Typed};
use super::{TEXT_LAYOUT, snippets};
use crate::components::ItemLabel;
use crate::dom;
use crate::overlays::{Item, find_tasks, person_item};
use crate::store::{AppStore, use_store};

const MAX_SUGGESTIONS: usize = 8;
const TYPING_PAUSE: Duration = Duration::from_millis(120);
/// Only the editor that has the focus shows a list, so one id serves them all.
const LIST_ID: &str = "suggestions";

/// Its value is the Markdown that it writes.
type Suggestion = Item<String>;

#[derive(Clone, Copy)]
pub struct Completion {
    store: AppStore,
    area: NodeRef<Textarea>,
    text: RwSignal<String>,
    typed: RwSignal<Option<Typed>>,
    suggestions: RwSignal<Vec<Suggestion>>,
    selected: RwSignal<usize>,
}

impl Completion {
    pub fn new(area: NodeRef<Textarea>, text: RwSignal<String>) -> Self {
        Self {
            store: use_store(),
            area,
            text,
            typed: RwSignal::new(None),
            suggestions: RwSignal::new(Vec::new()),
            selected: RwSignal::new(0),
        }
    }

    fn is_open(self) -> bool {
        !self.suggestions.read().is_empty()
    }

    pub fn list_id(self) -> Option<&'static str> {
        self.is_open().then_some(LIST_ID)
    }

    pub fn selected_id(self) -> Option<String> {
        self.is_open().then(|| option_id(self.selected.get()))
    }

    /// A removed field loses the focus too, when its signals are gone already.
    pub fn close(self) {
        self.typed.try_set(None);
        self.suggestions.try_set(Vec::new());
    }

    /// Call it after each input.
    pub fn update(self) {
        let Some(typed) = self.typed_at_cursor() else {
            return self.close();
        };
        let earlier = self.typed.get_untracked();
        if typed.sign == Sign::Person {
            self.offer(people_at_hand(self.store, &typed.word));
        } else if earlier.is_none_or(|earlier| earlier.start != typed.start) {
            self.offer(Vec::new());
        }
        self.typed.set(Some(typed.clone()));
        spawn_local(self.search(typed));
    }

    fn typed_at_cursor(self) -> Option<Typed> {
        let area = self.area.get_untracked()?;
        let cursor = area::selection(&area).end;
        Typed::at_end_of(area.value().get(..cursor)?)
    }

    fn offer(self, mut suggestions: Vec<Suggestion>) {
        suggestions.truncate(MAX_SUGGESTIONS);
        if *self.suggestions.read_untracked() != suggestions {
            self.suggestions.set(suggestions);
            self.selected.set(0);
        }
    }

    async fn search(self, typed: Typed) {
        let is_current = || self.typed.try_get_untracked().flatten().as_ref() == Some(&typed);
        dom::sleep(TYPING_PAUSE).await;
        if typed.word.is_empty() || !is_current() {
            return;
        }
        let found = match typed.sign {
            Sign::Person => search_people(self.store, &typed.word).await,
            Sign::Task => search_tasks(self.store, &typed.word).await,
        };
        match found {
            Ok(found) if is_current() => self.offer(found),
            Ok(_) => {}
            // Typing goes on without suggestions, and sending will say what is wrong.
            Err(error) => self.store.notice(&error),
        }
    }

    pub fn steer(self, key: KeyboardEvent) {
        if key.is_composing() {
            return;
        }
        let count = self.suggestions.read_untracked().len();
        let selected = self.selected.get_untracked();
        let is_plain = !(key.ctrl_key() || key.meta_key() || key.shift_key() || key.alt_key());
        let is_steering = count > 0 && is_plain;
        match key.key().as_str() {
            "ArrowDown" if is_steering => self.selected.set((selected + 1) % count),
            "ArrowUp" if is_steering => self.selected.set((selected + count - 1) % count),
            "Enter" | "Tab" if is_steering => _ = self.accept(selected),
            "Escape" if is_steering => self.close(),
            "ArrowLeft" | "ArrowRight" | "ArrowDown" | "ArrowUp" | "Home" | "End" | "Enter"
            | "Escape" => {
                return self.close();
            }
            _ => return,
        }
        // The key was for the list, and not for the form or the dialog around it.
        key.prevent_default();
        key.stop_propagation();
    }

    fn accept(self, index: usize) -> Option<()> {
        let suggestion = self.suggestions.read_untracked().get(index)?.value.clone();
        self.close();
        // Read anew, because an upload that ended meanwhile may have moved the word.
        let typed = self.typed_at_cursor()?;
        let area = self.area.get_untracked()?;
        let word = typed.start..area::selection(&area).end;
        area::replace(&area, word, &format!("{suggestion} "), Cursor::After);
        self.text.set(area.value());
        Some(())
    }
}

fn option_id(index: usize) -> String {
    format!("{LIST_ID}-{index}")
}

fn mention(entry: DirectoryEntry) -> Suggestion {
    let markdown = snippets::mention(&entry.subject, &entry.name);
    person_item(entry).map(|_| markdown)
}

fn people_at_hand(store: AppStore, word: &str) -> Vec<Suggestion> {
    let word = dom::folded(word);
    let mut people = store.known_people();
    people.retain(|entry| dom::folded(&entry.name).contains(&word));
    people.sort_by_cached_key(|entry| !dom::folded(&entry.name).starts_with(&word));
    people.into_iter().map(mention).collect()
}

/// Those at hand keep their places, so that the list does not shift under a finger.
async fn search_people(store: AppStore, word: &str) -> ApiResult<Vec<Suggestion>> {
    let request = FindPeople {
        q: word.parse().ok(),
        ..FindPeople::of(store.company_id())
    };
    let found = find_people(request).await?;
    let mut suggestions = people_at_hand(store, word);
    store.learn_names(found.clone());
    for suggestion in found.into_iter().map(mention) {
        if !suggestions.contains(&suggestion) {
            suggestions.push(suggestion);
        }
    }
    Ok(suggestions)
}

async fn search_tasks(store: AppStore, word: &str) -> ApiResult<Vec<Suggestion>> {
    let tasks = find_tasks(store, word.to_owned()).await?;
    Ok(tasks
        .into_iter()
        .map(|item| item.map(|task| task.identifier))
        .collect())
}

#[component]
pub fn Suggestions(completion: Completion) -> impl IntoView {
    view! {
        <Show when=move || completion.is_open()>
            <SuggestionList completion />
        </Show>
    }
}

/// A text area cannot say where its cursor is on the screen. So an invisible copy of the text lies over it, with a
/// mark at the sign, and the list opens beside that mark.
#[component]
fn SuggestionList(completion: Completion) -> impl IntoView {
    let copy = NodeRef::<Div>::new();
    let mark = NodeRef::<Span>::new();
    let list = NodeRef::<Ul>::new();
    let text = completion.text.get_untracked();
    let start = completion
        .typed
        .get_untracked()
        .map_or(0, |typed| typed.start);
    let (before, after) = text.split_at_checked(start).unwrap_or((&text, ""));
    Effect::new(move |_| {
        let list = list.get()?;
        let mark = mark.get()?;
        copy.get()?
            .set_scroll_top(completion.area.get()?.scroll_top());
        list.show_popover().ok()?;
        dom::place(&list, Some(&mark))
    });
    let option = move |(index, suggestion): (usize, Suggestion)| {
        view! {
            <li
                role="option"
                id=option_id(index)
                class="option"
                aria-selected=move || (completion.selected.get() == index).to_string()
                on:pointermove=move |_| completion.selected.set(index)
                on:click=move |_| _ = completion.accept(index)
            >
                <ItemLabel item=suggestion.map(drop) />
            </li>
        }
    };
    view! {
        <div
            node_ref=copy
            aria-hidden="true"
            class=format!(
                "invisible absolute inset-0 overflow-hidden break-words whitespace-pre-wrap max-md:text-[1rem] {TEXT_LAYOUT}",
            )
        >
            {before.to_owned()}
            <span node_ref=mark>"\u{200b}"</span>
            {after.to_owned()}
        </div>
        <ul
            node_ref=list
            id=LIST_ID
            popover="manual"
            role="listbox"
            aria-label="Suggestions"
            class="floating w-96 max-w-[calc(100vw-1rem)] p-1"
            on:mousedown=|press: MouseEvent| press.prevent_default()
        >
            <For
                each=move || completion.suggestions.get().into_iter().enumerate()
                key=|(index, item)| format!("{index} {} {}", item.value, item.hint)
                children=option
            />
        </ul>
    }
}
