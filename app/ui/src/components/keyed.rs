//! Lists whose rows are known by a key, not by their place.
//!
//! A page is drawn again after each change. A `Vec` of views matches old and new rows by position, so an open form
//! would pass to whichever record took its row's place. `<For>` matches by key, but never updates a row that it has
//! drawn. These rows keep their DOM wherever they move, and are also brought up to date.

use std::collections::{HashSet, VecDeque};

use leptos::attr::Attribute;
use leptos::attr::any_attribute::AnyAttribute;
use leptos::prelude::*;
use leptos::tachys::hydration::Cursor;
use leptos::tachys::renderer::types::{Element, Node, Placeholder};
use leptos::tachys::view::any_view::AnyViewState;
use leptos::tachys::view::{Position, PositionState};

pub fn keyed_rows<T, K: ToString, V: IntoView>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
    mut row: impl FnMut(T) -> V,
) -> AnyView {
    let mut rows = Rows::default();
    for item in items {
        rows.keys.push(key(&item).to_string());
        rows.views.push(row(item).into_any());
    }
    rows.into_any()
}

#[derive(Default)]
struct Rows {
    keys: Vec<String>,
    views: Vec<AnyView>,
}

struct DrawnRow {
    key: String,
    state: AnyViewState,
}

struct DrawnRows {
    rows: Vec<DrawnRow>,
    /// Follows the last row.
    end: Placeholder,
}

impl Rows {
    fn draw(self, mut draw: impl FnMut(AnyView) -> AnyViewState) -> Vec<DrawnRow> {
        let row = |(key, view)| DrawnRow {
            key,
            state: draw(view),
        };
        self.keys.into_iter().zip(self.views).map(row).collect()
    }
}

impl Render for Rows {
    type State = DrawnRows;

    fn build(self) -> DrawnRows {
        DrawnRows {
            rows: self.draw(AnyView::build),
            end: Dom::create_placeholder(),
        }
    }

    fn rebuild(self, drawn: &mut DrawnRows) {
        // Rows that have gone leave first, so that the others need not move, which would take their focus away.
        let wanted = HashSet::<&String>::from_iter(&self.keys);
        let mut waiting = VecDeque::new();
        for mut row in drawn.rows.drain(..) {
            if wanted.contains(&row.key) {
                waiting.push_back(row);
            } else {
                row.state.unmount();
            }
        }

        for (key, view) in self.keys.into_iter().zip(self.views) {
            let place = waiting.iter().position(|row| row.key == key);
            let mut state = match place.and_then(|place| waiting.remove(place)) {
                Some(mut row) => {
                    view.rebuild(&mut row.state);
                    row.state
                }
                None => view.build(),
            };
            let is_in_place = place == Some(0);
            if !is_in_place {
                match waiting.front() {
                    Some(next) => next.state.insert_before_this(&mut state),
                    None => drawn.end.insert_before_this(&mut state),
                };
            }
            drawn.rows.push(DrawnRow { key, state });
        }

        // These shared a key with another row.
        for mut row in waiting {
            row.state.unmount();
        }
    }
}

impl Mountable for DrawnRows {
    fn unmount(&mut self) {
        for row in &mut self.rows {
            row.state.unmount();
        }
        self.end.unmount();
    }

    fn mount(&mut self, parent: &Element, marker: Option<&Node>) {
        for row in &mut self.rows {
            row.state.mount(parent, marker);
        }
        self.end.mount(parent, marker);
    }

    fn insert_before_this(&self, child: &mut dyn Mountable) -> bool {
        self.rows
            .iter()
            .any(|row| row.state.insert_before_this(child))
            || self.end.insert_before_this(child)
    }

    fn elements(&self) -> Vec<Element> {
        self.rows
            .iter()
            .flat_map(|row| row.state.elements())
            .collect()
    }
}

impl AddAnyAttr for Rows {
    type Output<A: Attribute> = <Vec<AnyView> as AddAnyAttr>::Output<A>;

    fn add_any_attr<A: Attribute>(self, attribute: A) -> Self::Output<A> {
        self.views.add_any_attr(attribute)
    }
}

/// The server writes the rows as it would write a `Vec`.
impl RenderHtml for Rows {
    type AsyncOutput = Self;
    type Owned = Self;

    const MIN_LENGTH: usize = 0;

    fn dry_resolve(&mut self) {
        self.views.dry_resolve();
    }

    async fn resolve(self) -> Self {
        Self {
            keys: self.keys,
            views: self.views.resolve().await,
        }
    }

    fn html_len(&self) -> usize {
        self.views.html_len()
    }

    fn to_html_with_buf(
        self,
        html: &mut String,
        position: &mut Position,
        escape: bool,
        mark_branches: bool,
        attributes: Vec<AnyAttribute>,
    ) {
        self.views
            .to_html_with_buf(html, position, escape, mark_branches, attributes);
    }

    fn hydrate<const FROM_SERVER: bool>(
        self,
        cursor: &Cursor,
        position: &PositionState,
    ) -> DrawnRows {
        let rows = self.draw(|view| view.hydrate::<FROM_SERVER>(cursor, position));
        let end = cursor.next_placeholder(position);
        position.set(Position::NextChild);
        DrawnRows { rows, end }
    }

    fn into_owned(self) -> Self {
        self
    }
}
