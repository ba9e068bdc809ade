//! A keyed `<For>` whose rows also follow changes to their item.

use std::collections::HashMap;
use std::sync::Arc;

use leptos::prelude::*;

/// A row is made once for each key. It keeps its DOM, focus and form state wherever it moves.
#[component]
pub fn Rows<T, K, F, V>(
    #[prop(into)] each: Signal<Vec<T>>,
    key: fn(&T) -> K,
    children: F,
) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    K: ToString + 'static,
    F: Fn(Signal<T>) -> V + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let items = Memo::new(move |_| each.get());
    let keys = Keys::of(Box::new(move || {
        items
            .read()
            .iter()
            .map(|item| key(item).to_string())
            .collect()
    }));
    let item_with = move |key: &str| {
        let place = keys.place_of(key)?;
        items.read().get(place).cloned()
    };
    let row = move |key: String| {
        let Some(first) = untrack(|| item_with(&key)) else {
            return ().into_any();
        };
        // A row that is about to be removed keeps its last item.
        let item = Memo::new(move |last: Option<&T>| {
            item_with(&key).unwrap_or_else(|| last.unwrap_or(&first).clone())
        });
        untrack(|| children(item.into())).into_any()
    };
    keys.rows(Arc::new(row))
}

/// The part that is the same for every type of item, so that the WASM holds it once.
#[derive(Clone, Copy)]
struct Keys {
    /// Of two items with one key, only the first counts.
    places: Memo<HashMap<String, usize>>,
}

impl Keys {
    fn of(keys: Box<dyn Fn() -> Vec<String> + Send + Sync>) -> Self {
        let places = Memo::new(move |_| {
            keys()
                .into_iter()
                .enumerate()
                .rev()
                .map(|(place, key)| (key, place))
                .collect()
        });
        Self { places }
    }

    fn place_of(self, key: &str) -> Option<usize> {
        self.places.read().get(key).copied()
    }

    fn rows(self, row: Arc<dyn Fn(String) -> AnyView + Send + Sync>) -> AnyView {
        let in_order = move || {
            let mut keys = Vec::from_iter(self.places.get());
            keys.sort_unstable_by_key(|(_, place)| *place);
            Vec::from_iter(keys.into_iter().map(|(key, _)| key))
        };
        view! { <For each=in_order key=String::clone children=move |key| row(key) /> }.into_any()
    }
}
