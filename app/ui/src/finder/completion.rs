//! Suggests people after `@` and tasks after `#` in a task's text, and tasks in a field that takes an identifier.

use foldback_model::overview::DirectoryEntry;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};

use super::{Item, Mark, Prompt, Remote};
use crate::dom;
use crate::screen::Screen;

pub(super) fn listen(screen: Screen) {
    let finder = screen.finder;
    let is_open = move || untrack(|| finder.is_inline()) == Some(true);
    dom::overhear("input", move |event| {
        let suggested = dom::target(&event)
            .filter(|_| event.is_trusted())
            .and_then(|field| match field.dyn_into() {
                Ok(area) => in_text(screen, area),
                Err(field) => in_field(screen, field.dyn_into().ok()?),
            });
        if suggested.is_none() && is_open() {
            finder.close(None);
        }
    });
    dom::overhear("keydown", move |event| {
        event
            .dyn_ref()
            .filter(|_| is_open())
            .into_iter()
            .for_each(|press| finder.steer(press))
    });
    for name in ["focusout", "submit", "pointerup"] {
        dom::overhear(name, move |event| {
            if is_open()
                && dom::target(&event)
                    .is_some_and(|target| target.matches("textarea, input, form") == Ok(true))
            {
                finder.close(None)
            }
        });
    }
}

fn tasks() -> Prompt {
    Prompt {
        remote: Some(Remote::Tasks),
        inline: true,
        ..Prompt::among("Task", Vec::new())
    }
}

fn in_field(screen: Screen, field: HtmlInputElement) -> Option<()> {
    let typed = Some(field.value())
        .filter(|typed| field.has_attribute("data-task") && !typed.trim().is_empty())?;
    let choice = screen
        .finder
        .ask(tasks(), &typed, Some(field.clone().into()));
    spawn_local(async move {
        if let Some(task) = choice.await {
            field.set_value(&task.value);
            dom::announce(&field, &["input", "change"]);
        }
    });
    Some(())
}

fn in_text(screen: Screen, area: HtmlTextAreaElement) -> Option<()> {
    let end = area
        .selection_end()
        .ok()?
        .filter(|_| area.has_attribute("data-mentions"))?;
    let before = String::from_utf16_lossy(&Vec::from_iter(
        area.value().encode_utf16().take(end as usize),
    ));
    let (sign, word) = sign_and_word(&before)?;
    let people = || {
        screen
            .directory()
            .into_iter()
            .filter(|entry| entry.active)
            .map(mention)
            .collect()
    };
    let prompt = if sign == '#' {
        tasks()
    } else {
        Prompt {
            inline: true,
            ..Prompt::among("Mention", people())
        }
    };
    let start = end - 1 - word.encode_utf16().count() as u32;
    let choice = screen.finder.ask(prompt, word, Some(area.clone().into()));
    spawn_local(async move {
        if let Some(item) = choice.await {
            let _ = area.set_range_text_with_start_and_end_and_mode(
                &format!("{} ", item.value),
                start,
                end,
                "end",
            );
            dom::announce(&area, &["input"]);
        }
    });
    Some(())
}

/// What is being completed at the end of `text`. A bare `#` starts a heading, and `#12` is as often a pull request.
fn sign_and_word(text: &str) -> Option<(char, &str)> {
    // A keyboard that is set to Chinese or Japanese types the wide signs.
    let (before, rest) = text.split_at(text.rfind(['@', '#', '＠', '＃'])?);
    let (sign, word) = match rest.strip_prefix(['@', '＠']) {
        Some(word) => ('@', word),
        None => ('#', rest.strip_prefix(['#', '＃'])?),
    };
    let fits = if sign == '@' {
        word.trim() == word && word.matches(' ').count() < 2 && !word.contains('\n')
    } else {
        word.starts_with(char::is_alphanumeric)
            && !word.contains(char::is_whitespace)
            && word.parse::<u64>().is_err()
    };
    (fits && !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/[&#".contains(c)))
        .then_some((sign, word))
}

/// The link is what wakes an agent.
fn mention(DirectoryEntry { subject, name, .. }: DirectoryEntry) -> Item {
    let plain = String::from_iter(name.chars().flat_map(|c| {
        "\\[]<>*_`"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    }));
    match subject.agent_id() {
        Some(id) => Item::new(format!("[@{plain}](agent://{id})"), name, Mark::Agent),
        None => Item::new(format!("@{plain}"), name, Mark::Person),
    }
}

#[cfg(test)]
mod tests {
    use super::sign_and_word;

    #[test]
    fn a_wide_sign_is_completed_too() {
        assert_eq!(sign_and_word("確認＠山田"), Some(('@', "山田")));
        assert_eq!(sign_and_word("＃買収"), Some(('#', "買収")));
    }

    #[test]
    fn only_a_word_that_starts_with_a_sign_is_completed() {
        assert_eq!(
            [
                "ask @",
                "see (#買収",
                "a\n@Ma",
                "見て#買収",
                "確認、@Maya M"
            ]
            .map(sign_and_word),
            [
                ('@', ""),
                ('#', "買収"),
                ('@', "Ma"),
                ('#', "買収"),
                ('@', "Maya M")
            ]
            .map(Some)
        );
        assert_eq!(
            [
                "ada@example",
                "#",
                "##",
                "@Maya ",
                "PR #1",
                "a.org/#top",
                ""
            ]
            .map(sign_and_word),
            [None; 7]
        );
    }
}
