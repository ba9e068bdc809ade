//! Settings that are secret by their name, such as `apiKey`, or because they are a URL with a password in it.

use serde_json::Value;
use url::Url;

/// Tells ciphertext from a setting that is no secret. A caller cannot forge it: whatever they send with this prefix is
/// sealed again.
pub(super) const SEALED_PREFIX: &str = "sealed:";

const CREDENTIAL_ENDINGS: [&str; 15] = [
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "credentials",
    "authorization",
    "bearer",
    "jwt",
    "cookie",
    "connectionstring",
];

pub(crate) fn is_secret(name: &str, value: &Value) -> bool {
    let Some(text) = value.as_str().filter(|text| !text.is_empty()) else {
        return false;
    };
    ends_like_a_credential(name)
        || text.starts_with(SEALED_PREFIX)
        || Url::parse(text).is_ok_and(|url| url.password().is_some())
}

pub(super) fn ends_like_a_credential(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-', ' '], "");
    CREDENTIAL_ENDINGS
        .iter()
        .any(|ending| name.ends_with(ending))
}

pub(super) fn ciphertext(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(SEALED_PREFIX)
}
