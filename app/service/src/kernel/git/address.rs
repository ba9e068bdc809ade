//! A repository's address, as people paste it.
//!
//! No message here repeats what was typed, because that may hold a token.

use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

const EXPECTED: &str = "Give an address such as https://example.com/team/app.git";

/// Two spellings of one address are equal, and print alike.
#[derive(Debug, PartialEq)]
pub(crate) enum Address {
    Http(Url),
    Folder(PathBuf),
}

impl Address {
    /// The error is a sentence.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.starts_with('/') {
            return Ok(Self::folder(Path::new(text)));
        }
        let Some((scheme, rest)) = text.split_once("://") else {
            return Self::without_scheme(text);
        };
        match scheme.to_ascii_lowercase().as_str() {
            "http" | "https" => Self::http(text),
            "file" => Self::file(text),
            "ssh" | "git+ssh" | "ssh+git" => Err(no_ssh(rest.split_once('/'))),
            _ => Err(EXPECTED.into()),
        }
    }

    fn without_scheme(text: &str) -> Result<Self, String> {
        let start = text.split('/').next().unwrap_or_default();
        let host = start.rsplit('@').next().unwrap_or_default();
        let (name, after_colon) = host.split_once(':').unwrap_or((host, "443"));
        if !name.contains('.') || name.starts_with('.') {
            return Err(EXPECTED.into());
        }
        let has_port = after_colon.parse::<u16>().is_ok();
        if has_port {
            Self::http(&format!("https://{text}"))
        } else {
            let host_and_path = &text[start.len() - host.len()..];
            Err(no_ssh(host_and_path.split_once(':')))
        }
    }

    fn http(text: &str) -> Result<Self, String> {
        let mut url = Url::parse(text).map_err(|_| EXPECTED)?;
        if url.password().is_some() {
            return Err("Take the password out of the address, and give it as the token".into());
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err("Give the address without the part from ? or # on".into());
        }
        // Git is told which IP addresses a name has, and curl would read such a name there as another.
        if url
            .domain()
            .is_some_and(|name| name.starts_with(['-', '+']) || name.ends_with('.'))
        {
            return Err(EXPECTED.into());
        }
        // Some hosts put your name in the address that they offer, and some people a token.
        url.set_username("").map_err(|()| EXPECTED)?;
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        Ok(Self::Http(url))
    }

    fn file(text: &str) -> Result<Self, String> {
        let url = Url::parse(text).map_err(|_| EXPECTED)?;
        let path = url.to_file_path().map_err(|()| EXPECTED)?;
        match path.to_str() {
            Some(text) if !text.contains(char::is_control) => Ok(Self::folder(&path)),
            _ => Err(EXPECTED.into()),
        }
    }

    fn folder(path: &Path) -> Self {
        Self::Folder(path.components().collect())
    }
}

fn no_ssh(authority_and_path: Option<(&str, &str)>) -> String {
    let Some((authority, path)) = authority_and_path else {
        return format!("SSH is not supported. {EXPECTED}");
    };
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let host = host_and_port.split(':').next().unwrap_or_default();
    let path = path.trim_start_matches('/');
    format!("SSH is not supported. Use https://{host}/{path} with a token")
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(url) => formatter.write_str(url.as_str()),
            Self::Folder(path) => write!(formatter, "{}", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_as_people_paste_it() {
        let web = "https://example.com/Team/app.git";
        for (typed, expected) in [
            (" HTTPS://Example.COM:443/Team/app.git/ ", web),
            ("example.com/Team/app.git", web),
            ("https://ada@example.com/Team/app.git", web),
            ("example.com:8443/app", "https://example.com:8443/app"),
            ("/srv//git/./app.git/", "/srv/git/app.git"),
            ("FILE:///srv/my%20app.git", "/srv/my app.git"),
        ] {
            let address = Address::parse(typed).unwrap();
            assert_eq!(address.to_string(), expected);
            assert_eq!(Address::parse(expected), Ok(address));
        }
    }

    #[test]
    fn a_wrong_address_is_explained_and_its_secret_is_not_repeated() {
        let https = "Use https://example.com/team/app.git with";
        for (typed, expected) in [
            ("git@example.com:team/app.git", https),
            ("ssh://git:hunter2@example.com:2222/team/app.git", https),
            ("https://ada:hunter2@example.com/app", "as the token"),
            ("ada:hunter2@example.com/app", "as the token"),
            ("https://example.com/app?token=hunter2", "without the part"),
            ("git://example.com/app", EXPECTED),
            ("ext::hunter2", EXPECTED),
            ("--upload-pack=hunter2", EXPECTED),
            ("../app.git", EXPECTED),
            ("file:///srv/a%00b", EXPECTED),
            ("https://", EXPECTED),
            ("https://-a.example.com/app", EXPECTED),
            ("https://example.com./app", EXPECTED),
        ] {
            let problem = Address::parse(typed).unwrap_err();
            assert!(problem.contains(expected), "{typed}: {problem}");
            assert!(!problem.contains("hunter2"), "{typed}: {problem}");
        }
    }
}
