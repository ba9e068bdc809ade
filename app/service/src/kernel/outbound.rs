//! Which addresses Foldback calls only where the operator has listed them.

use std::net::IpAddr;

use url::{Host, Url};

use crate::kernel::Settings;

/// Loopback, link-local, private, shared and otherwise not routed on the internet.
pub fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let reserved = matches!(
                address.octets(),
                [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            reserved || address.is_loopback() || address.is_private() || address.is_link_local()
        }
        // Only 2000::/3 is global, and 6to4 and Teredo within it wrap IPv4 addresses.
        IpAddr::V6(address) => {
            !matches!(address.segments(), [0x2000..0x4000, ..])
                || matches!(address.segments(), [0x2002, ..] | [0x2001, 0, ..])
        }
    }
}

/// Whether the operator has listed the URL's origin. If not, refuses a host that is private on its face; the sender
/// checks what a name resolves to.
pub(crate) fn may_be_private(url: &Url, settings: &Settings) -> Result<bool, String> {
    let listed = settings
        .launch
        .origins
        .contains(&url.origin().ascii_serialization());
    if !listed && names_private_host(url) {
        Err(refusal(url))
    } else {
        Ok(listed)
    }
}

fn names_private_host(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private(address.into()),
        Some(Host::Ipv6(address)) => is_private(address.into()),
        Some(Host::Domain(_)) => is_loopback(url),
        None => true,
    }
}

/// Whether the URL names this machine on its face.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        None => false,
    }
}

pub fn refusal(url: &Url) -> String {
    format!(
        "{} is a private address, and the operator has not listed it with --allow-origin",
        url.origin().ascii_serialization()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_private_host_is_one() {
        let private = |host: &str| names_private_host(&format!("http://{host}/").parse().unwrap());
        for host in [
            "127.1",
            "0x7f000001",
            "0.0.0.0",
            "10.1.2.3",
            "169.254.1.1",
            "100.64.0.1",
            "[::1]",
            "[::ffff:10.0.0.1]",
            "[fd00::1]",
            "App.LocalHost.",
        ] {
            assert!(private(host), "{host}");
        }
        for host in ["example.com", "100.128.0.1", "[2001:db8::1]"] {
            assert!(!private(host), "{host}");
        }
    }
}
