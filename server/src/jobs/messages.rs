//! Fills, sends and clears the outbox.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::Service;
use foldback_service::jobs::{Claims, Job, Schedule, TimeLimit};
use foldback_service::messaging::outbox;

use crate::messaging::deliver;

/// Puts the digests that are due in the outbox.
pub struct QueueDigests;

impl Job for QueueDigests {
    const NAME: &'static str = "queue digests";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        outbox::queue_digests(service).await
    }
}

/// Sends the messages in the outbox. One that is under way at shutdown is sent again once its lease has ended.
///
/// It sets no limit on its claims. The outbox leases a receiver to one attempt at a time, so a slow receiver holds up
/// only its own messages.
pub struct SendMessages {
    site_url: Arc<str>,
}

impl SendMessages {
    /// `site_url` is where the links in messages lead.
    pub fn new(site_url: &str) -> Self {
        Self {
            site_url: site_url.into(),
        }
    }
}

impl Job for SendMessages {
    const NAME: &'static str = "send messages";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));

    async fn step(&self, service: &Service, claims: &Claims) -> ApiResult<()> {
        let work = |attempt, _slot| deliver(attempt, self.site_url.clone());
        claims.take_next(outbox::claim(service), work).await
    }
}

/// Gives up on messages that have waited too long, and removes old ones.
pub struct PruneOutbox;

impl Job for PruneOutbox {
    const NAME: &'static str = "prune the outbox";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(3600));
    const TIME_LIMIT: TimeLimit = TimeLimit::Request;

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        outbox::prune(service).await
    }
}
