//! Answers many questions with one query, such as those that a thousand sockets ask about one event.

use std::time::Duration;

use foldback_model::{ApiError, ApiResult};
use sqlx::PgPool;
use tokio::sync::{mpsc, oneshot};

use super::service::within;

const MAX_QUESTIONS: usize = 250;

type Asker<A> = oneshot::Sender<ApiResult<A>>;

/// Answers are not cached. Each comes from a query that began after its question was asked, so a revocation applies
/// to the next question.
#[derive(Clone)]
pub(crate) struct Batch<Q, A>(mpsc::UnboundedSender<(Q, Asker<A>)>);

impl<Q: Send + 'static, A: Send + 'static> Batch<Q, A> {
    /// `answer` gives one answer for each question, in order.
    pub fn new<F>(db: &PgPool, time_limit: Duration, answer: fn(PgPool, Vec<Q>) -> F) -> Self
    where
        F: Future<Output = ApiResult<Vec<A>>> + Send + 'static,
    {
        let db = db.clone();
        let (sender, mut waiting) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut asked = Vec::new();
            while waiting.recv_many(&mut asked, MAX_QUESTIONS).await > 0 {
                let (questions, askers) = asked.drain(..).unzip();
                let outcome = within(time_limit, answer(db.clone(), questions)).await;
                reply(askers, outcome);
            }
        });
        Self(sender)
    }

    pub async fn ask(&self, question: Q) -> ApiResult<A> {
        let (asker, answer) = oneshot::channel();
        self.0.send((question, asker)).map_err(ApiError::internal)?;
        answer.await.map_err(ApiError::internal)?
    }
}

/// Sending fails only if the asker has stopped waiting, which is no fault.
fn reply<A>(askers: Vec<Asker<A>>, outcome: ApiResult<Vec<A>>) {
    match outcome {
        Ok(answers) => {
            for (asker, answer) in askers.into_iter().zip(answers) {
                let _ = asker.send(Ok(answer));
            }
        }
        Err(error) => {
            for asker in askers {
                let _ = asker.send(Err(error.clone()));
            }
        }
    }
}
