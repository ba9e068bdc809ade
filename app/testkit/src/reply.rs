use axum::http::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    /// The body, which must have come with this status.
    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// Must be this error, with `cause` in its code or its message.
    #[track_caller]
    pub fn fails(&self, status: u16, cause: &str) {
        let error = self.is(status);
        assert!(
            error["code"] == cause || error["error"].text().contains(cause),
            "expected {cause} in {error}"
        );
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The path in `Link: rel="next"`.
    pub fn next(&self) -> Option<String> {
        let link = self.header("link")?;
        let path = link.strip_prefix('<')?.strip_suffix(">; rel=\"next\"")?;
        Some(path.into())
    }
}

pub trait Json {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];

    /// One string field of each item.
    fn each(&self, field: &str) -> Vec<&str> {
        self.items().iter().map(|item| item[field].text()).collect()
    }
}

impl Json for Value {
    #[track_caller]
    fn text(&self) -> &str {
        self.as_str()
            .unwrap_or_else(|| panic!("not a string: {self}"))
    }

    #[track_caller]
    fn items(&self) -> &[Value] {
        self.as_array()
            .unwrap_or_else(|| panic!("not an array: {self}"))
    }
}
