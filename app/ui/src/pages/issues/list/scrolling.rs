//! The list's later pages. Each is loaded as it comes near the window and emptied as it leaves, keeping its height, so the
//! document stays small however far the reader scrolls.

use std::time::Duration;

use foldback_api::list_outline;
use foldback_model::IssueId;
use foldback_model::issue_views::OutlineRow;
use foldback_model::issues::IssueQuery;
use leptos::ev;
use leptos::prelude::*;

use super::rows::{self, Marks};
use crate::screen::{Screen, screen};
use crate::{dom, live};

/// How far outside the window a page is held, in pixels.
const MARGIN: f64 = 1500.0;
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone)]
struct Page {
    /// Tells it from an earlier page at the same place.
    id: u32,
    cursor: String,
    rows: ArcRwSignal<Option<Vec<OutlineRow>>>,
    height: ArcRwSignal<f64>,
    /// How often the screen had been doubted or refreshed when the rows were read.
    read_at: Option<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub struct Scroller {
    screen: Screen,
    marks: Marks,
    query: StoredValue<Option<IssueQuery>>,
    pages: StoredValue<Vec<Page>>,
    /// Rises with each change to `pages`.
    changes: RwSignal<u32>,
    moved: Trigger,
}

impl Scroller {
    pub fn new(marks: Marks) -> Self {
        let screen = screen();
        let moved = Trigger::new();
        let scroller = Self {
            screen,
            marks,
            moved,
            query: StoredValue::new(None),
            pages: StoredValue::new(Vec::new()),
            changes: RwSignal::new(0),
        };
        Effect::new(move || {
            let listener = window_event_listener(ev::scroll, move |_| moved.notify());
            on_cleanup(move || {
                listener.remove();
                screen.also_watched.try_set(Vec::new());
            });
        });
        let source = move || {
            moved.track();
            screen.stale.track();
            screen.revision.track();
        };
        live::after_each_change(source, async move || _ = scroller.settle().await);
        scroller
    }

    /// `cursor` is where the first page, which the page's own loader reads, has ended.
    pub fn continue_from(self, query: Option<IssueQuery>, cursor: Option<String>) {
        Effect::new(move || {
            if std::mem::replace(&mut *self.query.write_value(), query.clone()) != query {
                self.link(0, None);
                self.marks.selected.set(Vec::new());
            }
            self.link(0, cursor.clone());
        });
    }

    /// Makes the page at `place` begin at `cursor`, or the list end there.
    fn link(self, place: usize, cursor: Option<String>) {
        let mut pages = self.pages.write_value();
        match (pages.get_mut(place), cursor) {
            (Some(page), Some(cursor)) if page.cursor == cursor => return,
            (Some(page), Some(cursor)) => (page.cursor, page.read_at) = (cursor, None),
            (None, Some(cursor)) => {
                let rows = ArcRwSignal::new(None);
                let height = ArcRwSignal::new(40.0);
                pages.push(Page {
                    id: self.changes.get_untracked(),
                    cursor,
                    rows,
                    height,
                    read_at: None,
                });
            }
            (None, None) => return,
            (Some(_), None) => pages.truncate(place),
        }
        self.changes.update(|changes| *changes += 1);
        self.moved.notify();
    }

    /// None once the page is gone.
    async fn settle(self) -> Option<()> {
        live::sleep(PAUSE).await;
        let screen = self.screen;
        let query = self.query.try_get_value()??;
        let now = Some((
            screen.stale.get_untracked(),
            screen.revision.get_untracked(),
        ));
        let bottom = window().inner_height().ok()?.as_f64()? + MARGIN;
        let rects = Vec::from_iter(
            dom::all("[data-page]")
                .iter()
                .map(|page| page.get_bounding_client_rect()),
        );
        for (place, rect) in rects.into_iter().enumerate() {
            let page = self
                .pages
                .try_with_value(|pages| pages.get(place).cloned())??;
            let held = page.rows.with_untracked(Option::is_some);
            if rect.bottom() < -MARGIN || rect.top() > bottom {
                if held {
                    page.height.set(rect.height());
                    page.rows.set(None);
                }
            } else if !held || page.read_at != now {
                let outline = list_outline(IssueQuery {
                    cursor: page.cursor.parse().ok(),
                    ..query.clone()
                })
                .await
                .ok()?;
                self.query
                    .try_get_value()?
                    .filter(|current| *current == query)?;
                self.pages
                    .write_value()
                    .get_mut(place)
                    .filter(|current| current.cursor == page.cursor)?
                    .read_at = now;
                if page
                    .rows
                    .with_untracked(|rows| rows.as_ref() != Some(&outline.rows))
                {
                    page.rows.set(Some(outline.rows));
                }
                self.link(place + 1, outline.next_cursor);
            }
        }
        let ids = |page: &Page| {
            Vec::from_iter(
                page.rows
                    .read_untracked()
                    .iter()
                    .flatten()
                    .map(|row| row.issue.id),
            )
        };
        screen.also_watched.set(
            self.pages
                .try_with_value(|pages| pages.iter().flat_map(ids).map(IssueId::uuid).collect())?,
        );
        Some(())
    }

    pub fn view(self) -> AnyView {
        let pages = move || {
            self.changes.track();
            self.pages.get_value()
        };
        let page = move |Page { rows, height, .. }| {
            let held = rows.clone();
            let content = move || match rows.get().zip(self.screen.workspace.get_value()) {
                Some((rows, workspace)) => untrack(|| rows::view(&workspace, rows, self.marks)),
                None => view! { <p class="hint p-3 text-center">"Loading…"</p> }.into_any(),
            };
            let height = move || {
                if held.read().is_some() {
                    "auto".into()
                } else {
                    format!("{}px", height.get())
                }
            };
            view! {
                <div data-page="" style:height=height>
                    {content}
                </div>
            }
        };
        view! { <For each=pages key=|page| page.id children=page /> }.into_any()
    }
}
