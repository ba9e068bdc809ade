//! Characters that cannot be seen, or that reorder the text around them. They could make code read otherwise than it
//! runs, so each is replaced with its name.

use leptos::prelude::*;

pub(super) fn is_unseen(letter: char) -> bool {
    let is_format = matches!(
        letter,
        '\u{AD}'
            | '\u{34F}'
            | '\u{61C}'
            | '\u{115F}'..='\u{1160}'
            | '\u{17B4}'..='\u{17B5}'
            | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}'
            | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}'
            | '\u{3164}'
            // Not U+FE0F, which many emoji end with.
            | '\u{FE00}'..='\u{FE0E}'
            | '\u{FEFF}'
            | '\u{FFA0}'
            | '\u{FFF0}'..='\u{FFFB}'
            | '\u{1BCA0}'..='\u{1BCA3}'
            | '\u{1D173}'..='\u{1D17A}'
            | '\u{E0000}'..='\u{E0FFF}'
    );
    is_format || (letter.is_control() && letter != '\t')
}

fn name(letter: char) -> String {
    match letter {
        '\r' => "CR".into(),
        _ => format!("U+{:04X}", u32::from(letter)),
    }
}

/// As plain text, for a name or a quotation.
pub(super) fn spelled_out(text: &str) -> String {
    let mut spelled = String::new();
    for letter in text.chars() {
        if is_unseen(letter) {
            spelled += &format!("<{}>", name(letter));
        } else {
            spelled.push(letter);
        }
    }
    spelled
}

/// With a sign for each, which no text can imitate.
pub(super) fn with_signs(text: &str) -> Vec<AnyView> {
    let mut views = Vec::new();
    for piece in text.split_inclusive(is_unseen) {
        let plain = piece.strip_suffix(is_unseen).unwrap_or(piece);
        views.push(plain.to_owned().into_any());
        if let Some(letter) = piece[plain.len()..].chars().next() {
            views.push(view! { <span class="unseen">{name(letter)}</span> }.into_any());
        }
    }
    views
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_be_seen_is_spelled_out() {
        assert_eq!(
            spelled_out("a\u{202E}b\u{200B}\u{1B}\n\r"),
            "a<U+202E>b<U+200B><U+001B><U+000A><CR>"
        );
        assert_eq!(spelled_out("\tשלום é 日本"), "\tשלום é 日本");
    }
}
