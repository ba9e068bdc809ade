//! Editing a text area in place. Browsers count in UTF-16 units, and these functions in bytes.

use std::ops::Range;

use web_sys::HtmlTextAreaElement;

/// Where the cursor goes when a part of the text is replaced.
#[derive(Clone, Copy)]
pub enum Cursor {
    After,
    Stays,
}

pub fn selection(area: &HtmlTextAreaElement) -> Range<usize> {
    let text = area.value();
    let start = area.selection_start().ok().flatten().unwrap_or_default();
    let end = area.selection_end().ok().flatten().unwrap_or_default();
    bytes_in(&text, start)..bytes_in(&text, end)
}

pub fn replace(area: &HtmlTextAreaElement, range: Range<usize>, replacement: &str, cursor: Cursor) {
    let text = area.value();
    let start = units_in(&text, range.start);
    let end = units_in(&text, range.end);
    let mode = match cursor {
        Cursor::After => "end",
        Cursor::Stays => "preserve",
    };
    let _ = area.set_range_text_with_start_and_end_and_mode(replacement, start, end, mode);
}

pub fn put_cursor(area: &HtmlTextAreaElement, place: usize) {
    let place = units_in(&area.value(), place);
    let _ = area.focus();
    let _ = area.set_selection_range(place, place);
}

fn units_in(text: &str, bytes: usize) -> u32 {
    let before = text.get(..bytes).unwrap_or(text);
    before.encode_utf16().count() as u32
}

fn bytes_in(text: &str, units: u32) -> usize {
    let mut counted = 0;
    for (place, c) in text.char_indices() {
        if counted >= units as usize {
            return place;
        }
        counted += c.len_utf16();
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::{bytes_in, units_in};

    #[test]
    fn places_are_converted_both_ways() {
        let text = "a🎁買b";
        for (bytes, units) in [(0, 0), (1, 1), (5, 3), (8, 4), (9, 5)] {
            assert_eq!(units_in(text, bytes), units);
            assert_eq!(bytes_in(text, units), bytes);
        }
    }
}
