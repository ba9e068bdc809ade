//! The readable form of a name in a URL.

use foldback_model::caseless;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;
use uuid::Uuid;

pub fn url_key(name: &str, fallback: &str) -> String {
    // By whole letters, because a vowel or tone mark is part of its word.
    let mut spaced = String::new();
    for letter in caseless(name).graphemes(true) {
        if letter.starts_with(char::is_alphanumeric) {
            let is_spelling = |c: &char| c.is_alphanumeric() || is_combining_mark(*c);
            spaced.extend(
                letter
                    .chars()
                    .filter(is_spelling)
                    .filter(|c| !selects_a_glyph(*c)),
            );
        } else {
            spaced.push(' ');
        }
    }
    let words: Vec<_> = spaced.split_whitespace().collect();
    let key = words.join("-");
    // `me` is a route, and a key shaped like a UUID would be looked up as one.
    match key.as_str() {
        "" => fallback.into(),
        _ if key == "me" || key.parse::<Uuid>().is_ok() => format!("{fallback}-{key}"),
        _ => key,
    }
}

fn selects_a_glyph(c: char) -> bool {
    matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

#[cfg(test)]
mod tests {
    use super::url_key;

    #[test]
    fn keys_keep_any_script_and_avoid_reserved_forms() {
        assert_eq!(url_key(" QA / Лид 2 ", "agent"), "qa-лид-2");
        assert_eq!(url_key("🤖", "agent"), "agent");
        assert_eq!(url_key("Me", "agent"), "agent-me");
    }

    #[test]
    fn marks_stay_in_their_words_however_they_were_typed() {
        let names = ["हिन्दी टीम", "ข้าว", "Jose\u{301}", "İzmir", "Ops ❤\u{FE0F}"];
        assert_eq!(
            names.map(|name| url_key(name, "agent")),
            ["हिन्दी-टीम", "ข้าว", "jos\u{E9}", "izmir", "ops"]
        );
    }
}
