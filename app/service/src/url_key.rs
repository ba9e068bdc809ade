//! The readable form of a name in a URL.

use uuid::Uuid;

pub fn url_key(name: &str, fallback: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let key = words.join("-");
    // `me` is a route, and a key shaped like a UUID would be looked up as one.
    match key.as_str() {
        "" => fallback.into(),
        _ if key == "me" || key.parse::<Uuid>().is_ok() => format!("{fallback}-{key}"),
        _ => key,
    }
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
}
