//! A label's colour.

use std::fmt::{self, Display};
use std::str::FromStr;

/// `#rrggbb` in lower case. It is read in any case, with three digits or six, and with or without the `#`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Color(String);

impl Color {
    /// The colours that are offered, with their names. Each shows on a light page and on a dark one.
    pub const PALETTE: [(&'static str, &'static str); 10] = [
        ("#5e6ad2", "Indigo"),
        ("#e5484d", "Red"),
        ("#30a46c", "Green"),
        ("#f5a524", "Amber"),
        ("#3e9bf5", "Blue"),
        ("#d6409f", "Pink"),
        ("#12a594", "Teal"),
        ("#f76b15", "Orange"),
        ("#8e4ec6", "Purple"),
        ("#8b8d98", "Grey"),
    ];

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let digits = text.strip_prefix('#').unwrap_or(text);
        let is_hex = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        if !is_hex || !matches!(digits.len(), 3 | 6) {
            return Err("must be three or six hex digits, such as #e5484d".into());
        }
        let mut color = String::from("#");
        for digit in digits.to_ascii_lowercase().chars() {
            color.push(digit);
            if digits.len() == 3 {
                color.push(digit);
            }
        }
        Ok(Self(color))
    }
}

impl Display for Color {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

travels_as_string!([] Color, { "type": "string", "pattern": "^#?([0-9a-fA-F]{3}){1,2}$" });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_is_read_as_people_type_it() {
        for typed in ["#aabbcc", "#AABBCC", "aabbcc", "#ABC", " abc\n"] {
            assert_eq!(typed.parse::<Color>().unwrap().as_str(), "#aabbcc");
        }
        for wrong in ["", "#", "red", "#abcd", "##abc", "#aabbccdd", "#ééé"] {
            assert!(wrong.parse::<Color>().is_err(), "{wrong}");
        }
    }
}
