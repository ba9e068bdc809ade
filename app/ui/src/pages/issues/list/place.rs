//! Where the reader was in each of their last few lists, so that coming back finds the same rows on the screen.
//!
//! It holds ids and numbers. The tasks are loaded anew, so nothing that was lost meanwhile shows.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldback_model::IssueId;
use foldback_model::task_list::GroupKey;
use leptos::ev;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use leptos_use_event_listener::{UseEventListenerOptions, use_event_listener_with_options};
use web_sys::{Element, Event};

use super::address::Request;
use super::state::TaskList;

const MAX_PLACES: usize = 8;
/// Names an element that scrolls by itself, such as a column of the board.
const SCROLLER: &str = "data-scroller";

#[derive(Clone, Default)]
pub struct Place {
    /// How many rows were loaded after the first page of each group.
    further_rows: Vec<(GroupKey, i32)>,
    pub folded: HashSet<GroupKey>,
    /// Of the rows that have been drawn, in pixels.
    pub heights: HashMap<IssueId, f64>,
    page_scroll: f64,
    /// Left and top.
    scrolls: HashMap<String, (i32, i32)>,
}

impl Place {
    pub fn add_rows(&mut self, key: GroupKey, count: i32) {
        let mut groups = self.further_rows.iter_mut();
        match groups.find(|(other, _)| *other == key) {
            Some((_, total)) => *total += count,
            None => self.further_rows.push((key, count)),
        }
    }
}

#[derive(Default)]
struct Remembered {
    /// The latest comes last.
    places: Vec<(Request, Place)>,
    ticks: u64,
}

/// A query's loader may read no signals, so this is shared by other means.
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Remembered>>);

impl Memory {
    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A number that rises with each call. It tells whether a load began before or after a change.
    pub fn tick(&self) -> u64 {
        let mut remembered = self.lock();
        remembered.ticks += 1;
        remembered.ticks
    }

    pub fn further_rows(&self, request: &Request) -> Vec<(GroupKey, i32)> {
        self.at(request, |place| place.further_rows.clone())
    }

    pub fn at<T>(&self, request: &Request, visit: impl FnOnce(&mut Place) -> T) -> T {
        let places = &mut self.lock().places;
        let known = places.iter().position(|(other, _)| other == request);
        let mut entry = match known {
            Some(index) => places.remove(index),
            None => (request.clone(), Place::default()),
        };
        let outcome = visit(&mut entry.1);
        if places.len() == MAX_PLACES {
            places.remove(0);
        }
        places.push(entry);
        outcome
    }
}

/// Calls `listener` when the page, or anything on it, scrolls.
pub fn on_scroll(listener: impl Fn(Event) + Copy + 'static) {
    // An effect, because the server has no window.
    Effect::new(move || {
        let options = UseEventListenerOptions::default().capture(true);
        let _ = use_event_listener_with_options(window(), ev::scroll, listener, options);
    });
}

pub fn keep_scroll(list: TaskList) {
    let left = list.at_place(|place| place.clone());
    // The first frame gives the rows that are not drawn their room.
    Effect::new(move || {
        let left = left.clone();
        request_animation_frame(move || request_animation_frame(move || restore(list, &left)));
    });
    on_scroll(move |event| {
        // Going to another page scrolls to its top.
        if !list.address.is_current() {
            return;
        }
        let element = event
            .target()
            .and_then(|target| target.dyn_into::<Element>().ok());
        list.at_place(|place| match element {
            None => place.page_scroll = window().scroll_y().unwrap_or_default(),
            Some(element) => {
                if let Some(name) = element.get_attribute(SCROLLER) {
                    let position = (element.scroll_left(), element.scroll_top());
                    place.scrolls.insert(name, position);
                }
            }
        });
    });
}

fn restore(list: TaskList, place: &Place) {
    if !list.address.is_current() {
        return;
    }
    if place.page_scroll > 0.0 {
        window().scroll_to_with_x_and_y(0.0, place.page_scroll);
    }
    for (name, (left, top)) in &place.scrolls {
        if let Ok(Some(element)) = document().query_selector(&format!("[{SCROLLER}={name}]")) {
            element.scroll_to_with_x_and_y(f64::from(*left), f64::from(*top));
        }
    }
}
