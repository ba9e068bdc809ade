//! Pushes branches to their remotes.

use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::Service;
use foldback_service::branches::{claim_push, send_push};
use foldback_service::jobs::{Claims, Job, Schedule};

/// A push that is under way at shutdown is made again once its lease has ended.
pub struct Pushes;

impl Job for Pushes {
    const NAME: &'static str = "push branches";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));

    /// Each is a git that may pack a large repository.
    fn max_claims(&self) -> usize {
        4
    }

    async fn step(&self, service: &Service, claims: &Claims) -> ApiResult<()> {
        let work = |push, _slot| send_push(push);
        claims.take_next(claim_push(service), work).await
    }
}
