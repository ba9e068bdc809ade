use std::future::pending;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use foldback_model::ApiError;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;
use tokio::sync::broadcast::Sender;
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::*;
use crate::kernel::Settings;
use crate::kernel::notices::Notice;

const SECOND: Duration = Duration::from_secs(1);

/// Its pool is lazy, and no job here uses it.
fn runner() -> JobRunner {
    let pool = PgPool::connect_lazy_with(PgConnectOptions::new_without_pgpass());
    JobRunner::new(Service::new(pool, Settings::default()))
}

async fn pass(seconds: f64) {
    sleep(Duration::from_secs_f64(seconds)).await;
}

/// When things happened, in seconds since it was made.
#[derive(Clone)]
struct Times {
    origin: Instant,
    noted: Arc<Mutex<Vec<f64>>>,
}

impl Times {
    fn new() -> Self {
        Self {
            origin: Instant::now(),
            noted: Arc::default(),
        }
    }

    /// Returns how many were noted before.
    fn note(&self) -> usize {
        let mut noted = self.noted.lock().unwrap();
        noted.push(self.origin.elapsed().as_secs_f64());
        noted.len() - 1
    }

    fn all(&self) -> Vec<f64> {
        self.noted.lock().unwrap().clone()
    }
}

#[derive(Clone, Copy)]
enum Step {
    Succeeds,
    Fails,
    Panics,
    Hangs,
}

/// Follows its script, and then succeeds.
struct Scripted {
    script: Vec<Step>,
    steps: Times,
}

impl Job for Scripted {
    const NAME: &'static str = "scripted";
    const SCHEDULE: Schedule = Schedule::every(SECOND);

    async fn step(&self, _: &Service, _: &Claims) -> ApiResult<()> {
        match self.script.get(self.steps.note()) {
            None | Some(Step::Succeeds) => Ok(()),
            Some(Step::Fails) => Err(ApiError::too_slow()),
            Some(Step::Panics) => panic!("as the script says"),
            Some(Step::Hangs) => pending().await,
        }
    }
}

fn start_script(runner: &JobRunner, script: &[Step]) -> Times {
    let steps = Times::new();
    runner.start(Scripted {
        script: script.to_vec(),
        steps: steps.clone(),
    });
    steps
}

#[tokio::test(start_paused = true)]
async fn failures_back_off_to_a_limit_and_a_success_restores_the_interval() {
    let runner = runner();
    let script = [
        Step::Fails,
        Step::Fails,
        Step::Fails,
        Step::Fails,
        Step::Succeeds,
        Step::Fails,
    ];
    let steps = start_script(&runner, &script);
    pass(14.5).await;
    assert_eq!(steps.all(), [0., 1., 3., 7., 11., 12., 13., 14.]);
}

#[test]
fn a_back_off_never_shortens_the_interval() {
    let hour = 3600 * SECOND;
    assert_eq!(Schedule::every(hour).delay(u32::MAX), hour);
}

#[tokio::test(start_paused = true)]
async fn a_job_goes_on_after_a_panic() {
    let runner = runner();
    let steps = start_script(&runner, &[Step::Panics]);
    pass(2.5).await;
    assert_eq!(steps.all(), [0., 1., 2.]);
}

#[tokio::test(start_paused = true)]
async fn a_step_that_hangs_is_dropped_at_the_limit_and_holds_up_no_other_job() {
    let runner = runner();
    let hanging = start_script(&runner, &[Step::Hangs]);
    let other = start_script(&runner, &[]);
    pass(16.5).await;
    assert_eq!(hanging.all(), [0., 15., 16.]);
    assert_eq!(other.all().len(), 17);
}

#[tokio::test(start_paused = true)]
async fn stopping_abandons_a_step_under_way() {
    let runner = runner();
    let steps = start_script(&runner, &[Step::Hangs]);
    pass(0.5).await;
    runner.stop().await;
    assert_eq!(steps.origin.elapsed(), SECOND / 2);
}

#[tokio::test(start_paused = true)]
async fn dropping_the_runner_stops_its_jobs() {
    let runner = runner();
    let steps = start_script(&runner, &[]);
    pass(1.5).await;
    drop(runner);
    pass(5.).await;
    assert_eq!(steps.all(), [0., 1.]);
}

struct Listening(Times);

impl Job for Listening {
    const NAME: &'static str = "listening";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(60)).and_on(Trigger::RunEvent);

    async fn step(&self, _: &Service, _: &Claims) -> ApiResult<()> {
        self.0.note();
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn a_job_is_woken_once_by_a_burst_of_its_notices_and_by_a_gap() {
    let runner = runner();
    let steps = Times::new();
    let sender = Sender::new(16);
    let mut worker = runner.worker(Listening(steps.clone()));
    worker.notices = Some(sender.subscribe());
    tokio::spawn(worker.run());

    let id = Uuid::new_v4();
    let run_event = Notice::RunEvent {
        company_id: id.into(),
        run_id: id.into(),
        seq: 1,
    };
    let unrelated = Notice::Spent(id.into());
    for burst in [vec![run_event; 3], vec![unrelated], vec![Notice::Gap]] {
        pass(1.).await;
        for notice in burst {
            sender.send(notice).unwrap();
        }
    }
    pass(1.).await;
    assert_eq!(steps.all(), [0., 1., 3.]);
}

#[derive(Clone, Copy)]
enum Item {
    TakesThreeSeconds,
    Panics,
    ReleasesItsSlot,
    /// And then takes a second to clean up.
    WaitsForShutdown,
}

/// Claims its items in order, two at a time.
struct Queue<const IS_WAITED_FOR: bool> {
    items: Vec<Item>,
    next: AtomicUsize,
    starts: Times,
    ends: Times,
}

impl<const IS_WAITED_FOR: bool> Queue<IS_WAITED_FOR> {
    /// Returns when each item starts, and when each ends.
    fn start(runner: &JobRunner, items: &[Item]) -> (Times, Times) {
        let starts = Times::new();
        let ends = Times::new();
        runner.start(Self {
            items: items.to_vec(),
            next: AtomicUsize::new(0),
            starts: starts.clone(),
            ends: ends.clone(),
        });
        (starts, ends)
    }
}

impl<const IS_WAITED_FOR: bool> Job for Queue<IS_WAITED_FOR> {
    const NAME: &'static str = "queue";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(60));
    const ON_SHUTDOWN: OnShutdown = if IS_WAITED_FOR {
        OnShutdown::Wait
    } else {
        OnShutdown::Abandon
    };

    fn max_claims(&self) -> usize {
        2
    }

    async fn step(&self, _: &Service, claims: &Claims) -> ApiResult<()> {
        let claim = async { Ok(self.items.get(self.next.fetch_add(1, SeqCst)).copied()) };
        let work = |item, slot| work_on(item, slot, self.starts.clone(), self.ends.clone());
        claims.take_next(claim, work).await
    }
}

async fn work_on(item: Item, slot: Slot, starts: Times, ends: Times) {
    starts.note();
    match item {
        Item::TakesThreeSeconds => pass(3.).await,
        Item::Panics => panic!("as the item says"),
        Item::ReleasesItsSlot => {
            slot.release();
            pending().await
        }
        Item::WaitsForShutdown => {
            slot.shutdown().await;
            pass(1.).await;
        }
    }
    ends.note();
}

#[tokio::test(start_paused = true)]
async fn claims_are_bounded_and_the_next_starts_when_one_ends() {
    let runner = runner();
    let (starts, _) = Queue::<false>::start(&runner, &[Item::TakesThreeSeconds; 5]);
    pass(10.).await;
    assert_eq!(starts.all(), [0., 0., 3., 3., 6.]);
}

#[tokio::test(start_paused = true)]
async fn work_that_panics_frees_its_slot() {
    let runner = runner();
    let (starts, _) = Queue::<false>::start(&runner, &[Item::Panics; 3]);
    pass(1.).await;
    assert_eq!(starts.all(), [0., 0., 0.]);
}

#[tokio::test(start_paused = true)]
async fn work_that_has_released_its_slot_does_not_count() {
    let runner = runner();
    let (starts, _) = Queue::<false>::start(&runner, &[Item::ReleasesItsSlot; 3]);
    pass(1.).await;
    assert_eq!(starts.all(), [0., 0., 0.]);
}

#[tokio::test(start_paused = true)]
async fn stopping_waits_for_the_work_that_asks_for_it_and_claims_no_more() {
    let runner = runner();
    let items = [Item::WaitsForShutdown; 3];
    let (starts, waited_for) = Queue::<true>::start(&runner, &items);
    let (_, abandoned) = Queue::<false>::start(&runner, &items);
    pass(5.).await;
    runner.stop().await;
    assert_eq!(waited_for.all(), [6., 6.]);
    pass(5.).await;
    assert_eq!(starts.all(), [0., 0.]);
    assert!(abandoned.all().is_empty());
}

#[tokio::test(start_paused = true)]
async fn other_jobs_go_on_until_the_work_that_is_waited_for_has_ended() {
    let runner = runner();
    Queue::<true>::start(&runner, &[Item::TakesThreeSeconds]);
    pass(0.5).await;
    let steps = start_script(&runner, &[]);
    runner.stop().await;
    pass(5.).await;
    assert_eq!(steps.all(), [0., 1., 2.]);
}
