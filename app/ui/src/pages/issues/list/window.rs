//! Draws only the lines that are near the screen, and leaves room for the rest, so that the document stays small.

use std::collections::HashMap;
use std::ops::Range;

use foldback_model::IssueId;
use foldback_model::task_list::GroupKey;
use leptos::html::Ul;
use leptos::prelude::*;
use web_sys::HtmlElement;

use super::arranging::Line;
use super::place::on_scroll;
use super::state::TaskList;
use crate::components::Button;
use crate::dom;

/// What is drawn before the screen has been measured.
const FIRST_LINES: usize = 40;
/// How far beyond the screen lines are drawn, in pixels.
const DRAWN_MARGIN: f64 = 1200.0;
/// How near the screen the end of a group comes before its next page is loaded.
const LOADING_MARGIN: f64 = 200.0;

/// What a row or a card is like.
#[derive(Clone, Copy)]
pub struct Shape {
    pub draw: fn(TaskList, IssueId) -> Option<AnyView>,
    /// Of one that has not been drawn yet, in pixels.
    pub usual_height: f64,
    /// The margin under each.
    pub gap: f64,
}

#[component]
pub fn Lines(list: TaskList, group: GroupKey, shape: Shape) -> impl IntoView {
    let lines = Memo::new(move |_| list.arranged.read().lines(group));
    let range = RwSignal::new(0..FIRST_LINES);
    let frame = Frame {
        list,
        shape,
        lines,
        range,
        element: NodeRef::new(),
    };
    on_scroll(move |_| _ = frame.fit());
    Effect::new(move || {
        range.track();
        // Besides its own lines, another group's growth or folding moves this one.
        list.arranged.track();
        list.folded.track();
        request_animation_frame(move || _ = frame.fit());
    });
    Effect::new(move || {
        let listener = window_event_listener(leptos::ev::resize, move |_| _ = frame.fit());
        on_cleanup(move || listener.remove());
    });
    let draw = move |line| match line {
        Line::Task(id) => (shape.draw)(list, id),
        Line::More(key) => Some(view! { <MoreLine list key /> }.into_any()),
    };
    view! {
        <ul node_ref=frame.element>
            <For each=move || frame.drawn() key=|line| *line children=draw />
        </ul>
    }
}

#[component]
fn MoreLine(list: TaskList, key: GroupKey) -> impl IntoView {
    let has_failed = move || list.stalled.read().contains(&key);
    view! {
        <li class="flex h-11 items-center justify-center">
            <Button class="quiet small" on:click=move |_| list.load_more(key)>
                {move || if has_failed() { "Could not load more. Try again" } else { "Show more" }}
            </Button>
        </li>
    }
}

#[derive(Clone, Copy)]
struct Frame {
    list: TaskList,
    shape: Shape,
    lines: Memo<Vec<Line>>,
    range: RwSignal<Range<usize>>,
    element: NodeRef<Ul>,
}

/// Which lines to draw, and the room that those before and after them take.
#[derive(Default)]
struct Fit {
    range: Range<usize>,
    before: f64,
    after: f64,
    /// The groups whose end is in sight.
    ending: Vec<GroupKey>,
}

impl Frame {
    fn drawn(self) -> Vec<Line> {
        let range = self.range.get();
        let lines = self.lines.read();
        lines
            .iter()
            .skip(range.start)
            .take(range.len())
            .copied()
            .collect()
    }

    /// None if the lines have left the page.
    fn fit(self) -> Option<()> {
        let element: HtmlElement = self.element.try_get_untracked()??.into();
        let screen_height = window().inner_height().ok()?.as_f64()?;
        let top = element.get_bounding_client_rect().top();
        let drawn = untrack(|| self.drawn());
        let lines = self.lines.get_untracked();
        let fit = self.list.at_place(|place| {
            self.measure(&element, &drawn, &mut place.heights);
            self.choose(&lines, &place.heights, top, screen_height)
        });

        let padding = format!("padding-block: {}px {}px", fit.before, fit.after);
        HtmlElement::style(&element).set_css_text(&padding);
        if self.range.get_untracked() != fit.range {
            self.range.set(fit.range);
            let drawn = untrack(|| self.drawn());
            self.list
                .check_if_unwatched(drawn.iter().filter_map(task_of).collect());
        }
        for key in fit.ending {
            if !self.list.stalled.read_untracked().contains(&key) {
                self.list.load_more(key);
            }
        }
        Some(())
    }

    fn measure(self, element: &HtmlElement, drawn: &[Line], heights: &mut HashMap<IssueId, f64>) {
        let ids = drawn.iter().filter_map(task_of);
        for (id, row) in ids.zip(dom::find_all(element, ":scope > .task")) {
            heights.insert(id, row.get_bounding_client_rect().height() + self.shape.gap);
        }
    }

    /// `top` is where the first line is on the screen.
    fn choose(
        self,
        lines: &[Line],
        heights: &HashMap<IssueId, f64>,
        mut top: f64,
        screen_height: f64,
    ) -> Fit {
        let mut fit = Fit::default();
        for (index, line) in lines.iter().enumerate() {
            let measured = task_of(line).and_then(|id| heights.get(&id));
            let height = measured.copied().unwrap_or(self.shape.usual_height);
            if top + height < -DRAWN_MARGIN {
                fit.before += height;
                fit.range = index + 1..index + 1;
            } else if top > screen_height + DRAWN_MARGIN {
                fit.after += height;
            } else {
                fit.range.end = index + 1;
            }
            if let Line::More(key) = line
                && (-LOADING_MARGIN..screen_height + LOADING_MARGIN).contains(&top)
            {
                fit.ending.push(*key);
            }
            top += height;
        }
        // A row that is added at the end then shows in the same frame.
        if fit.range.end == lines.len() {
            fit.range.end += FIRST_LINES;
        }
        fit
    }
}

fn task_of(line: &Line) -> Option<IssueId> {
    match line {
        Line::Task(id) => Some(*id),
        Line::More(_) => None,
    }
}
