//! Makes spellings equal that people take to be the same. The search index depends on it; see `search/backlog.rs`.

#[cfg(feature = "server")]
use unicode_normalization::UnicodeNormalization;

/// A name without the differences that its readers cannot see, or that are of case alone. Accents stay.
#[cfg(feature = "server")]
pub fn caseless(name: &str) -> String {
    // The lower case of the Turkish İ comes with a second dot.
    name.to_lowercase().replace("i\u{307}", "i").nfc().collect()
}

/// The text without case, accents or width: `Łódź` becomes `lodz`.
#[cfg(feature = "server")]
pub fn folded(text: &str) -> String {
    fold_decomposed(text.nfkd()).nfc().collect()
}

/// Takes text in form NFKD. A browser decomposes it itself, which keeps the tables for that out of the WASM.
pub fn fold_decomposed(text: impl Iterator<Item = char>) -> String {
    let mut folded = String::new();
    for c in text.flat_map(char::to_lowercase) {
        match plain_spelling(c) {
            Some(plain) => folded.push_str(plain),
            None => folded.push(c),
        }
    }
    folded
}

/// What people type who do not have this character, or do not trouble with it. The marks of Indic and Southeast Asian
/// scripts are part of the spelling, and stay.
fn plain_spelling(c: char) -> Option<&'static str> {
    let plain = match c {
        // Accents
        '\u{300}'..='\u{36F}' | '\u{483}'..='\u{489}' | '\u{1AB0}'..='\u{1AFF}' => "",
        '\u{1DC0}'..='\u{1DFF}' | '\u{20D0}'..='\u{20FF}' | '\u{FE20}'..='\u{FE2F}' => "",
        // The vowel marks of Hebrew
        '\u{591}'..='\u{5BD}' | '\u{5BF}' | '\u{5C1}' | '\u{5C2}' => "",
        '\u{5C4}' | '\u{5C5}' | '\u{5C7}' => "",
        // Those of Arabic, and the stroke that stretches a word
        '\u{610}'..='\u{61A}' | '\u{64B}'..='\u{65F}' | '\u{670}' | '\u{6D6}'..='\u{6DC}' => "",
        '\u{6DF}'..='\u{6E4}' | '\u{6E7}' | '\u{6E8}' | '\u{6EA}'..='\u{6ED}' | '\u{640}' => "",
        // A soft hyphen, joiners, and selectors of a glyph
        '\u{AD}' | '\u{200D}' | '\u{2060}' => "",
        '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' => "",
        // Letters that look like an apostrophe, as in Hawaiʻi
        'ʻ' | 'ʼ' | 'ʾ' | 'ʿ' => "",
        // Latin letters that Unicode does not take apart
        'æ' => "ae",
        'ƀ' | 'ɓ' => "b",
        'ƈ' | 'ȼ' => "c",
        'đ' | 'ð' | 'ɖ' | 'ɗ' => "d",
        'ə' | 'ǝ' | 'ɛ' | 'ɇ' => "e",
        'ƒ' => "f",
        'ǥ' | 'ɠ' | 'ɣ' => "g",
        'ħ' | 'ɦ' => "h",
        'ı' | 'ɨ' | 'ɩ' => "i",
        'ȷ' | 'ɉ' => "j",
        'ƙ' => "k",
        'ł' | 'ƚ' | 'ɫ' => "l",
        'ŋ' | 'ɲ' => "n",
        'ø' | 'ɔ' | 'ɵ' => "o",
        'œ' => "oe",
        'ƥ' => "p",
        'ĸ' => "q",
        'ɍ' => "r",
        'ß' => "ss",
        'ŧ' | 'ƭ' | 'ʈ' => "t",
        'þ' => "th",
        'ʉ' | 'ʊ' => "u",
        'ʋ' => "v",
        'ƴ' | 'ɏ' => "y",
        'ƶ' | 'ȥ' | 'ʒ' => "z",
        // Forms of one letter, in Greek and Cyrillic and between Arabic and Persian keyboards
        'ς' => "σ",
        'ґ' => "г",
        '\u{671}' => "\u{627}",
        '\u{6A9}' => "\u{643}",
        '\u{649}' | '\u{6CC}' => "\u{64A}",
        _ => return None,
    };
    Some(plain)
}
