//! Text that has been cleaned and measured.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::str::FromStr;

use unicode_segmentation::UnicodeSegmentation;

pub type Name = Line<200>;
pub type Title = Line<500>;
pub type UserId = Line<200>;
pub type Token = Line<200>;
pub type IdempotencyKey = Line<255>;
pub type Markdown = Prose<200_000>;
pub type Note = Prose<20_000>;

/// The start of the text, up to this many characters. It does not part a letter from its marks, or cut into an emoji.
pub fn first_chars(text: &str, count: usize) -> &str {
    // `chars` skips ahead in blocks, which `char_indices` does not.
    let mut rest = text.chars();
    let Some(next) = rest.nth(count) else {
        return text;
    };
    let with_next = &text[..text.len() - rest.as_str().len()];
    match with_next.grapheme_indices(true).next_back() {
        Some((end, _)) if end > 0 => &text[..end],
        _ => &with_next[..with_next.len() - next.len_utf8()],
    }
}

/// The end of the text, cut as [`first_chars`] cuts the start.
pub fn last_chars(text: &str, count: usize) -> &str {
    let mut start = text.len();
    let mut taken = 0;
    for (offset, letter) in text.grapheme_indices(true).rev() {
        taken += letter.chars().count();
        if taken > count {
            break;
        }
        start = offset;
    }
    &text[start..]
}

/// The first letters of a name's first two words, with their marks.
pub fn initials(name: &str) -> String {
    let first_letters = name.split_whitespace().filter_map(|word| {
        let mut letters = word.graphemes(true);
        letters.find(|letter| letter.starts_with(char::is_alphanumeric))
    });
    let initials: String = first_letters.take(2).collect();
    if initials.is_empty() {
        return name.graphemes(true).take(1).collect();
    }
    initials.to_uppercase()
}

fn check(text: &str, max: usize) -> Result<(), String> {
    if text.chars().nth(max).is_some() {
        Err(format!("must be at most {max} characters"))
    } else if text.contains('\0') {
        Err("must not contain NUL (U+0000)".into())
    } else {
        Ok(())
    }
}

macro_rules! wraps_string {
    ([$($generics:tt)*] $name:ty, $schema:tt) => {
        impl<$($generics)*> Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl<$($generics)*> Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }

        travels_as_string!([$($generics)*] $name, $schema);
    };
}

/// One trimmed line that is not blank. Pasted line ends and tabs become spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line<const MAX: usize>(String);

wraps_string!([const MAX: usize] Line<MAX>, { "type": "string", "minLength": 1, "maxLength": MAX });

impl<const MAX: usize> FromStr for Line<MAX> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        check(text.trim(), MAX)?;
        let parts: Vec<_> = text
            .split(char::is_control)
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .collect();
        let is_invisible = |c| matches!(c, ' ' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
        if parts.iter().all(|part| part.chars().all(is_invisible)) {
            Err("must not be blank".into())
        } else {
            Ok(Self(parts.join(" ")))
        }
    }
}

/// Any number of lines, each ending in LF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prose<const MAX: usize>(String);

wraps_string!([const MAX: usize] Prose<MAX>, { "type": "string", "maxLength": MAX });

impl<const MAX: usize> Prose<MAX> {
    /// The text, unless it is blank.
    pub fn content(&self) -> Option<&str> {
        let is_blank = self.0.trim().is_empty();
        if is_blank { None } else { Some(&self.0) }
    }
}

impl<const MAX: usize> FromStr for Prose<MAX> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        check(&text, MAX)?;
        Ok(Self(text))
    }
}

/// An address in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Email(String);

wraps_string!([] Email, { "type": "string", "format": "email", "maxLength": 254 });

impl FromStr for Email {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = text.parse::<Line<254>>()?.to_lowercase();
        let is_stray = |c: char| c.is_whitespace() || "@<>,;".contains(c);
        let is_valid = |part: &str| !part.is_empty() && !part.contains(is_stray);
        match address.split_once('@') {
            Some((local, domain)) if is_valid(local) && is_valid(domain) => Ok(Self(address)),
            _ => Err("must be an address such as ada@example.com".into()),
        }
    }
}

/// Exactly what was typed. `MIN` is 0 where an existing password is being checked.
#[derive(Clone, PartialEq, Eq)]
pub struct Password<const MIN: usize = 0>(String);

pub type NewPassword = Password<8>;

wraps_string!([const MIN: usize] Password<MIN>, { "type": "string", "minLength": MIN, "maxLength": 1024 });

impl<const MIN: usize> FromStr for Password<MIN> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        check(text, 1024)?;
        if text.chars().count() < MIN {
            return Err(format!("must be at least {MIN} characters"));
        }
        Ok(Self(text.into()))
    }
}

impl<const MIN: usize> fmt::Debug for Password<MIN> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Password(…)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters() {
        let starts = [0, 1, 2, 3, 4].map(|count| first_chars("aé買", count));
        assert_eq!(starts, ["", "a", "aé", "aé買", "aé買"]);
    }

    #[test]
    fn a_cut_keeps_marks_and_emoji_whole() {
        for unit in [
            "e\u{301}",
            "ข้",
            "कि",
            "🇯🇵",
            "👩‍💻",
            "\u{1112}\u{1161}\u{11AB}",
        ] {
            let text = unit.repeat(3);
            let almost_two = unit.chars().count() * 2 - 1;
            assert_eq!(first_chars(&text, almost_two), unit);
            assert_eq!(last_chars(&text, almost_two), unit);
        }
        assert_eq!(first_chars("e\u{301}\u{302}\u{303}", 2), "e\u{301}");
    }

    #[test]
    fn initials_are_whole_letters() {
        let names = [
            "ada b. c",
            "e\u{301}mile (Zola)",
            "प्रिया सिंह",
            "山田太郎",
            "👩‍💻",
        ];
        assert_eq!(
            names.map(initials),
            ["AB", "E\u{301}Z", "प्रिसिं", "山", "👩‍💻"]
        );
    }

    #[test]
    fn a_line_is_trimmed_and_joined() {
        assert_eq!(
            &*" Ship\r\n\tit  now ".parse::<Title>().unwrap(),
            "Ship it  now"
        );
        assert_eq!(
            " \u{200B}\n".parse::<Title>(),
            Err("must not be blank".into())
        );
    }

    #[test]
    fn limits_count_characters_not_bytes() {
        assert!("한".repeat(500).parse::<Title>().is_ok());
        assert_eq!(
            "a".repeat(501).parse::<Title>(),
            Err("must be at most 500 characters".into())
        );
    }

    #[test]
    fn prose_keeps_indentation_and_unifies_line_ends() {
        assert_eq!(
            &*"    code\r\nnext\rlast".parse::<Markdown>().unwrap(),
            "    code\nnext\nlast"
        );
    }

    #[test]
    fn an_email_ignores_case_and_stray_spaces() {
        assert_eq!(
            &*" Ada@Example.COM\n".parse::<Email>().unwrap(),
            "ada@example.com"
        );
        for wrong in ["ada", "@example.com", "a@b@c", "Ada <ada@example.com>"] {
            assert!(wrong.parse::<Email>().is_err(), "{wrong}");
        }
    }
}
