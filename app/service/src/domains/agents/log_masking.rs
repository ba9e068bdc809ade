//! Which values a run's output must not show. `env` and `headers` hold plain settings beside credentials, and masking
//! every `true` or `8000` would wreck the output. So a value is masked unless both it and its name look harmless.

use super::named_secrets::ends_like_a_credential;

/// These make a secret wherever they stand in a name, even run together with other words.
const SURE_PARTS: [&str; 5] = ["apikey", "pass", "pwd", "secret", "credential"];
/// These do so as words of their own.
const SURE_WORDS: [&str; 3] = ["otp", "pin", "pw"];
/// Like `token`, these also occur in the names of plain numbers, such as `KEY_SIZE`.
const LIKELY_WORDS: [&str; 4] = ["auth", "code", "key", "keys"];
const CONSTANTS: [&str; 4] = ["true", "false", "null", "none"];
/// Holds ten gigabytes in bytes, but no card number.
const LONGEST_PLAIN_NUMBER: usize = 11;
/// Few systems take a password of fewer than eight characters.
const LONGEST_PLAIN_WORD: usize = 7;
/// A generated key is at least this long.
const SHORTEST_TOKEN: usize = 16;

pub(crate) fn is_masked(name: &str, value: &str) -> bool {
    let is_constant = CONSTANTS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(value));
    if is_constant {
        return false;
    }
    let words = words_of(name);
    if surely_names_a_secret(&words) {
        return true;
    }
    if is_plain_number(value) {
        // The last word says what a number is: `ACCESS_CODE`, but `TOKEN_LIMIT`.
        return words.last().is_some_and(|word| hints_at_a_secret(word));
    }
    !is_plain_word(value) || words.iter().any(|word| hints_at_a_secret(word))
}

/// Masking spoils a file more than a log, so a short setting such as `NODE_ENV=production` is left in it.
pub(crate) fn is_masked_in_files(name: &str, value: &str) -> bool {
    let words = words_of(name);
    let is_named_like_a_secret =
        surely_names_a_secret(&words) || words.iter().any(|word| hints_at_a_secret(word));
    is_masked(name, value) && (is_named_like_a_secret || value.len() >= SHORTEST_TOKEN)
}

fn surely_names_a_secret(words: &[String]) -> bool {
    let joined = words.concat();
    ends_like_a_credential(&joined)
        || SURE_PARTS.iter().any(|part| joined.contains(part))
        || words.iter().any(|word| SURE_WORDS.contains(&word.as_str()))
}

fn hints_at_a_secret(word: &str) -> bool {
    LIKELY_WORDS.contains(&word) || ends_like_a_credential(word)
}

/// In lower case. `doorPin_2` has the words `door` and `pin`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a secret that stands between these characters is only there by chance, as `8000` is in `48000`.
pub fn is_inside_a_number(before: Option<char>, secret: &str, after: Option<char>) -> bool {
    let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    (is_digit(before) || is_digit(after)) && is_plain_number(secret)
}

fn is_plain_number(value: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || matches!(c, '.' | '-');
    value.len() <= LONGEST_PLAIN_NUMBER
        && value.chars().all(is_numeric)
        && value.parse::<f64>().is_ok()
}

fn is_plain_word(value: &str) -> bool {
    let is_lower = value.chars().all(|c| c.is_ascii_lowercase());
    let is_upper = value.chars().all(|c| c.is_ascii_uppercase());
    value.len() <= LONGEST_PLAIN_WORD && (is_lower || is_upper)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_keeps_short_values_unless_they_are_named_like_a_credential() {
        for (name, value, is_hidden) in [
            ("NODE_ENV", "production", false),
            ("AWS_REGION", "ap-southeast-1", false),
            ("TOKEN_LIMIT", "8000", false),
            ("DOOR_PIN", "8000", true),
            ("DEPLOY_KEY", "swordfish", true),
            ("ANYTHING", "4242424242424242", true),
        ] {
            assert_eq!(is_masked_in_files(name, value), is_hidden, "{name}");
        }
    }

    #[test]
    fn plain_settings_are_left_alone() {
        for (name, value) in [
            ("QUIET_MODE", "true"),
            ("REQUIRE_PASSWORD", "False"),
            ("MAX_TOKENS", "8000"),
            ("TOKEN_LIMIT", "8000"),
            ("TEMPERATURE", "0.25"),
            ("MAX_BYTES", "10737418240"),
            ("NODE_ENV", "test"),
            ("MAPPING", "AUTO"),
        ] {
            assert!(!is_masked(name, value), "{name}");
        }
    }

    #[test]
    fn a_credential_is_masked_by_its_name_or_by_its_looks() {
        for (name, value) in [
            ("DOOR_PIN", "8000"),
            ("DB_PASSWORD_2", "123456"),
            ("DB_PASSWORD_PROD", "48151623421"),
            ("DBPASS", "letmein"),
            ("doorPin", "7391"),
            ("ACCESS_CODE", "7391"),
            ("PGPASSWORD", "admin"),
            ("DB_PASS_PROD", "admin"),
            ("X-Api-Key", "test"),
            ("apiKey", "1234"),
            ("ANYTHING", "hunter2"),
            ("ANYTHING", "swordfish"),
            ("ANYTHING", "aBcDeF"),
            ("ANYTHING", "4242424242424242"),
        ] {
            assert!(is_masked(name, value), "{name}={value}");
        }
    }
}
