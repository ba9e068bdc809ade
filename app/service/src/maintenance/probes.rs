//! The questions that a load balancer asks, which get an answer even when something hangs.

use std::time::Duration;

use foldback_model::accounts::{BootstrapStatus, GetHealth, Health, Readiness};
use foldback_model::{ApiResult, ErrorCode};

use crate::domains::accounts;
use crate::kernel::{Service, Visitor, file_store};

const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Gives 503 if `subject`, such as "The database", keeps `question` waiting.
async fn await_answer<T>(
    service: &Service,
    subject: &str,
    question: impl Future<Output = T>,
) -> ApiResult<T> {
    let limit = service.settings.pool_wait.min(LONGEST_WAIT);
    tokio::time::timeout(limit, question).await.map_err(|_| {
        let problem = format!("{subject} did not answer within {limit:?}");
        tracing::error!("{problem}");
        ErrorCode::Unavailable.because(problem)
    })
}

pub async fn get_health(visitor: &Visitor, _: GetHealth) -> ApiResult<Health> {
    let service = &visitor.service;
    let has_users = await_answer(service, "The database", accounts::has_users(service)).await??;
    let bootstrap_status = if has_users {
        BootstrapStatus::Ready
    } else {
        BootstrapStatus::Pending
    };
    Ok(Health {
        status: "ok".into(),
        paperclip: Default::default(),
        bootstrap_status,
    })
}

pub async fn get_readiness(visitor: &Visitor, _: GetHealth) -> ApiResult<Readiness> {
    let service = &visitor.service;
    let question = sqlx::query_scalar!(
        r#"SELECT current_setting('transaction_read_only') = 'off' AS "writable!""#
    )
    .fetch_one(&service.pool);
    let is_writable = await_answer(service, "The database", question).await??;
    if !is_writable {
        return Err(ErrorCode::Unavailable.because("The database is read-only"));
    }
    let listing = service.settings.files.try_listing();
    let listed = await_answer(service, "The file store", listing).await?;
    listed.map_err(file_store::unavailable)?;
    Ok(Readiness {
        status: "ready".into(),
    })
}
