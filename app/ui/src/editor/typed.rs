//! What is being completed at the cursor.

use super::code::ends_in_code;

/// Longer than this, it is a sentence and not the start of a name.
const MAX_WORD_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// `@`
    Person,
    /// `#`
    Task,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    pub sign: Sign,
    /// What follows the sign.
    pub word: String,
    /// Where the sign is, in bytes.
    pub start: usize,
}

impl Typed {
    pub fn at_end_of(text: &str) -> Option<Self> {
        // A keyboard that is set to Chinese or Japanese types the wide signs.
        let start = text.rfind(['@', '＠', '#', '＃'])?;
        let (before, rest) = text.split_at(start);
        let (sign, word) = match rest.strip_prefix(['@', '＠']) {
            Some(word) => (Sign::Person, word),
            None => (Sign::Task, rest.strip_prefix(['#', '＃'])?),
        };
        let is_wanted = match sign {
            Sign::Person => could_start_a_name(word),
            Sign::Task => could_name_a_task(word),
        };
        // As in an address, a link or an HTML entity.
        let is_inside_a_word =
            before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/[&#".contains(c));
        let is_too_long = word.chars().nth(MAX_WORD_CHARS).is_some();
        if !is_wanted || is_inside_a_word || is_too_long || ends_in_code(text) {
            return None;
        }
        Some(Self {
            sign,
            word: word.to_owned(),
            start,
        })
    }
}

/// At most a first name and the start of a second.
fn could_start_a_name(word: &str) -> bool {
    word.trim() == word && word.matches(' ').count() < 2 && !word.contains('\n')
}

/// A bare `#` starts a heading, and `#12` is as often a pull request.
fn could_name_a_task(word: &str) -> bool {
    let is_number = word.chars().all(|c| c.is_ascii_digit());
    word.starts_with(char::is_alphanumeric) && !word.contains(char::is_whitespace) && !is_number
}

#[cfg(test)]
mod tests {
    use super::{Sign, Typed};

    #[test]
    fn a_word_that_starts_with_a_sign_is_completed() {
        for (text, sign, word, start) in [
            ("ask @", Sign::Person, "", 4),
            ("a\n@Ma", Sign::Person, "Ma", 2),
            ("確認、@Maya M", Sign::Person, "Maya M", 9),
            ("確認＠山田", Sign::Person, "山田", 6),
            ("see (#買収", Sign::Task, "買収", 5),
            ("＃買収", Sign::Task, "買収", 0),
            ("`x` #acm-4", Sign::Task, "acm-4", 4),
        ] {
            let word = word.to_owned();
            assert_eq!(Typed::at_end_of(text), Some(Typed { sign, word, start }));
        }
    }

    #[test]
    fn other_signs_are_left_alone() {
        for text in [
            "",
            "ada@example",
            "#",
            "##",
            "@Maya ",
            "PR #1",
            "a.org/#top",
            "```\n#a",
            "```\n@media",
            "the colour `#a",
        ] {
            assert_eq!(Typed::at_end_of(text), None, "{text:?}");
        }
    }
}
