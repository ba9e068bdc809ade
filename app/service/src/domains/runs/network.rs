//! Where a contained run may connect to.

use foldback_model::runs::Reach;
use url::Url;

use super::Claimed;
use crate::kernel::{Settings, outbound};

const WEB_PORTS: [u16; 2] = [80, 443];

impl Claimed {
    /// Whether the host may have a private address, or else why the run may not connect to it at all. Ask before the
    /// name is looked up, because a lookup carries the name out.
    pub fn may_connect(&self, url: &Url) -> Result<bool, String> {
        let settings = &self.service.settings;
        match self.reach {
            Reach::PrivateWork if is_allowed_for_private_work(url, settings) => Ok(true),
            Reach::PrivateWork => {
                let why = "This run is on a private task, and the operator has not listed the host with --private-work-host";
                Err(why.into())
            }
            Reach::OpenWork | Reach::Uncontained if is_listed_origin(url, settings) => Ok(true),
            Reach::OpenWork | Reach::Uncontained => outbound::may_be_private(url, settings),
        }
    }
}

fn is_allowed_for_private_work(url: &Url, settings: &Settings) -> bool {
    let (Some(host), Some(port)) = (url.host_str(), url.port_or_known_default()) else {
        return false;
    };
    let listed = &settings.launch.private_work_hosts;
    let is_listed_whole = WEB_PORTS.contains(&port) && listed.contains(host);
    is_listed_whole || listed.contains(&format!("{host}:{port}"))
}

/// Under either scheme, because a tunnel does not say what it will carry.
fn is_listed_origin(url: &Url, settings: &Settings) -> bool {
    let address = |url: &Url| {
        (
            url.host_str().map(String::from),
            url.port_or_known_default(),
        )
    };
    let mut listed = settings
        .launch
        .origins
        .iter()
        .flat_map(|origin| Url::parse(origin));
    listed.any(|origin| address(&origin) == address(url))
}
