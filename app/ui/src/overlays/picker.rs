//! A list that narrows as you type. It is the command palette, and the popover behind every property and dropdown.

use std::any::Any;
use std::sync::{Arc, Mutex};

use foldback_model::issues::{IssueStatus, Priority};
use foldback_model::{ApiResult, Subject};
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use futures::{FutureExt, TryFutureExt};
use uuid::Uuid;
use web_sys::HtmlElement;

use super::Overlays;
use super::picker_prompt::Prompt;
use crate::dom;

#[derive(Clone, PartialEq)]
pub struct Item<T> {
    pub value: T,
    pub label: String,
    /// Said after the label, more quietly. Typing matches it too.
    pub hint: String,
    pub mark: Mark,
    pub private: bool,
    /// The record that a search found. It leaves the list if access to it is lost.
    pub record: Option<Uuid>,
}

/// The sign before a label.
#[derive(Clone, PartialEq)]
pub enum Mark {
    None,
    Icon(icondata_core::Icon),
    Status(IssueStatus),
    Priority(Priority),
    Avatar(Subject),
    /// A label's, as `#rrggbb`.
    Color(String),
}

impl<T> Item<T> {
    pub fn new(value: T, label: impl Into<String>) -> Self {
        Self {
            value,
            label: label.into(),
            hint: String::new(),
            mark: Mark::None,
            private: false,
            record: None,
        }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = hint.into();
        self
    }

    pub fn mark(mut self, mark: Mark) -> Self {
        self.mark = mark;
        self
    }

    pub fn private(mut self, private: bool) -> Self {
        self.private = private;
        self
    }

    pub fn record(mut self, id: impl Into<Uuid>) -> Self {
        self.record = Some(id.into());
        self
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Item<U> {
        Item {
            value: convert(self.value),
            label: self.label,
            hint: self.hint,
            mark: self.mark,
            private: self.private,
            record: self.record,
        }
    }
}

/// How many of its own options a picker shows at once.
pub(super) const MAX_SHOWN: usize = 100;

/// The items that have every typed word, the closest first.
pub fn narrowed<T>(mut items: Vec<Item<T>>, typed: &str) -> Vec<Item<T>> {
    let typed = dom::folded(typed);
    let typed = typed.trim();
    items.retain(|item| {
        let text = dom::folded(&format!("{} {}", item.label, item.hint));
        typed.split_whitespace().all(|word| text.contains(word))
    });
    items.sort_by_cached_key(|item| {
        let label = dom::folded(&item.label);
        (
            label != typed,
            !label.starts_with(typed),
            !label.contains(typed),
        )
    });
    items.truncate(MAX_SHOWN);
    items
}

pub(super) type Offer<T> = Arc<dyn Fn(&str) -> Vec<Item<T>> + Send + Sync>;
pub(super) type Search<T> =
    Arc<dyn Fn(String) -> LocalBoxFuture<'static, ApiResult<Vec<Item<T>>>> + Send + Sync>;
type Test<T> = Arc<dyn Fn(&T) -> bool + Send + Sync>;
/// The one dialog shows values of any type.
pub(super) type AnyValue = Arc<dyn Any + Send + Sync>;

pub struct Picker<T> {
    label: String,
    options: Vec<Item<T>>,
    search: Option<Search<T>>,
    offer: Option<Offer<AnyValue>>,
    is_ticked: Test<T>,
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Picker<T> {
    pub fn new(label: impl Into<String>, options: Vec<Item<T>>) -> Self {
        Self {
            label: label.into(),
            options,
            search: None,
            offer: None,
            is_ticked: Arc::new(|_| false),
        }
    }

    /// Asks the server for more as the person types, and with empty text when the picker opens.
    pub fn search<F>(mut self, search: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ApiResult<Vec<Item<T>>>> + 'static,
    {
        self.search = Some(Arc::new(move |typed| search(typed).boxed_local()));
        self
    }

    /// Adds options that are made from what is typed, and shown as they are. `offer` may read signals. Set it after
    /// [`Self::filter_map`].
    pub fn offering(
        mut self,
        offer: impl Fn(&str) -> Vec<Item<T>> + Send + Sync + 'static,
    ) -> Self {
        let erased = |item: Item<T>| item.map(|value| Arc::new(value) as AnyValue);
        self.offer = Some(Arc::new(move |typed| {
            offer(typed).into_iter().map(erased).collect()
        }));
        self
    }

    /// Puts an option, such as "Nobody", at the top.
    pub fn first(mut self, item: Item<T>) -> Self {
        self.options.insert(0, item);
        self
    }

    /// Ticks this value, and starts on it.
    pub fn current(self, current: T) -> Self {
        self.ticked(move |value| *value == current)
    }

    /// The test may read signals, and the ticks then follow them.
    pub fn ticked(mut self, is_ticked: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        self.is_ticked = Arc::new(is_ticked);
        self
    }

    /// Converts the values, and leaves out those that become None. Set the ticks afterwards.
    pub fn filter_map<U>(
        self,
        convert: impl Fn(T) -> Option<U> + Send + Sync + 'static,
    ) -> Picker<U>
    where
        U: Send + Sync + 'static,
    {
        let convert_all = Arc::new(move |items: Vec<Item<T>>| {
            let converted = items.into_iter().filter_map(|item| {
                let value = convert(item.value.clone())?;
                Some(item.map(|_| value))
            });
            Vec::from_iter(converted)
        });
        let options = convert_all(self.options);
        let search = self.search.map(|search| -> Search<U> {
            Arc::new(move |typed| {
                let convert_all = convert_all.clone();
                search(typed)
                    .map_ok(move |items| convert_all(items))
                    .boxed_local()
            })
        });
        Picker {
            label: self.label,
            options,
            search,
            offer: None,
            is_ticked: Arc::new(|_| false),
        }
    }

    /// Opens before it returns, beside `anchor` or else in the middle. Gives None if it is closed without a choice.
    pub fn pick(
        self,
        overlays: Overlays,
        anchor: Option<HtmlElement>,
    ) -> impl Future<Output = Option<T>> + use<T> {
        let (sender, receiver) = oneshot::channel();
        let sender = Mutex::new(Some(sender));
        let send = move |value| {
            if let Some(sender) = sender.lock().ok().and_then(|mut sender| sender.take()) {
                let _ = sender.send(value);
            }
        };
        overlays.picker.open(self.for_one(send), anchor);
        receiver.map(Result::ok)
    }

    /// Stays open, and calls `toggle` for each value that is pressed.
    pub fn pick_several(
        self,
        overlays: Overlays,
        anchor: Option<HtmlElement>,
        toggle: impl Fn(T) + Send + Sync + 'static,
    ) {
        overlays.picker.open(self.for_several(toggle), anchor);
    }

    /// Closes, and calls `choose` with the value that was pressed.
    pub fn for_one(self, choose: impl Fn(T) + Send + Sync + 'static) -> Prompt {
        self.into_prompt(choose, false)
    }

    /// Stays open, and calls `toggle` for each value that is pressed.
    pub fn for_several(self, toggle: impl Fn(T) + Send + Sync + 'static) -> Prompt {
        self.into_prompt(toggle, true)
    }

    fn into_prompt(self, choose: impl Fn(T) + Send + Sync + 'static, stays_open: bool) -> Prompt {
        let is_ticked = self.is_ticked.clone();
        let offer = self.offer.clone();
        let erased = self.filter_map(|value| Some(Arc::new(value) as AnyValue));
        Prompt {
            label: erased.label,
            options: erased.options,
            search: erased.search,
            offer,
            footer: None,
            is_same: |a, b| a.downcast_ref::<T>() == b.downcast_ref::<T>(),
            is_ticked: Box::new(move |value| value.downcast_ref().is_some_and(&*is_ticked)),
            choose: Box::new(move |value| {
                if let Some(value) = value.downcast_ref::<T>() {
                    choose(value.clone());
                }
            }),
            stays_open,
        }
    }
}
