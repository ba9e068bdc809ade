//! Keeps the keyboard's place when the row that has the focus moves or leaves.

use foldback_model::IssueId;
use leptos::prelude::*;
use web_sys::{FocusOptions, HtmlElement};

use super::state::TaskList;
use crate::dom;

#[derive(Clone, Copy)]
pub struct Focus {
    id: IssueId,
    /// Among the rows that are drawn.
    index: usize,
}

/// The rows or cards that are drawn, from the first to the last.
pub fn drawn_rows() -> Vec<HtmlElement> {
    let main = document().get_element_by_id("content");
    main.map(|main| dom::find_all(&main, ".task[data-row]"))
        .unwrap_or_default()
}

pub fn id_of(row: &HtmlElement) -> Option<IssueId> {
    row.get_attribute("data-row")?.parse().ok()
}

/// The row that a key is meant for: the one with the focus, or else the one under the pointer.
pub fn current_row() -> Option<HtmlElement> {
    let rows = drawn_rows();
    let find = |state| rows.iter().find(|row| row.matches(state) == Ok(true));
    find(":focus-within").or_else(|| find(":hover")).cloned()
}

impl TaskList {
    pub fn note_focus(self) {
        let rows = drawn_rows();
        let index = rows
            .iter()
            .position(|row| row.matches(":focus-within") == Ok(true));
        let focus = index.and_then(|index| {
            Some(Focus {
                id: id_of(&rows[index])?,
                index,
            })
        });
        self.focus.try_set_value(focus);
    }

    /// An element that is moved or removed hands the focus to the body.
    fn mend_focus(self) -> Option<()> {
        let focus = self.focus.try_get_value()??;
        if document().active_element() != document().body().map(Into::into) {
            return None;
        }
        let rows = drawn_rows();
        let lines = self.arranged.read_untracked().lines_around(focus.id);
        let is_still_listed = lines.is_some();
        let row = if is_still_listed {
            rows.iter().find(|row| id_of(row) == Some(focus.id))?
        } else {
            rows.get(focus.index).or(rows.last())?
        };
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        let title = dom::find_all(row, ".title").pop()?;
        title.focus_with_options(&options).ok()
    }
}

pub fn keep_focus(list: TaskList) {
    Effect::new(move || {
        list.arranged.track();
        request_animation_frame(move || _ = list.mend_focus());
    });
}
