//! Keeps the thread current. Most changes add to its end, so most cost one small request.

use std::sync::Arc;

use foldback_api::get_thread;
use foldback_model::issue_views::{GetThread, Thread};
use foldback_model::{Action, ApiResult, CommentId, IssueId, Limit};
use futures::lock::Mutex;
use leptos::prelude::*;

use super::timeline::{Entry, Timeline};
use crate::data::{Change, Records, Refresher, on_change, use_refresher};
use crate::store::{AppStore, use_store};

/// How many of the latest entries are fetched to catch up.
const TAIL: i32 = 10;

/// How much of what is shown may be out of date.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    #[default]
    Nothing,
    End,
    All,
}

#[derive(Clone, Copy)]
pub struct LiveThread {
    pub timeline: RwSignal<Timeline>,
    task_id: IssueId,
    stale: StoredValue<Stale>,
    /// Loads take turns, so that an older reply never follows a newer one.
    turn: StoredValue<Arc<Mutex<()>>>,
    refresher: StoredValue<Option<Refresher>>,
    store: AppStore,
}

impl LiveThread {
    pub fn new(task_id: IssueId, first: Option<Thread>, is_out_of_date: bool) -> Self {
        let needs_loading = is_out_of_date || first.is_none();
        let thread = Self {
            timeline: RwSignal::new(first.map(Timeline::from).unwrap_or_default()),
            task_id,
            stale: StoredValue::default(),
            turn: StoredValue::default(),
            refresher: StoredValue::new(None),
            store: use_store(),
        };
        thread
            .refresher
            .set_value(Some(use_refresher(move || thread.catch_up())));
        on_change(move |change| thread.mark(thread.staleness(change)));

        let hold = thread.store.hold();
        Effect::new(move || {
            let records = Records::of(&*thread.timeline.read());
            untrack(|| hold.show(records));
        });
        if needs_loading {
            Effect::new(move || thread.mark(Stale::All));
        }
        thread
    }

    fn staleness(self, change: &Change) -> Stale {
        let is_own = change.task_id() == Some(self.task_id);
        if let Change::Lost(ids) = change {
            let was_shown = self.timeline.try_update(|timeline| timeline.forget(ids));
            return if was_shown == Some(true) {
                Stale::All
            } else {
                Stale::Nothing
            };
        }
        let Some(timeline) = self.timeline.try_read_untracked() else {
            return Stale::Nothing;
        };
        let tail = &timeline.entries[timeline.entries.len().saturating_sub(TAIL as usize / 2)..];
        let is_shown_above = |id| {
            timeline.has(id)
                && (timeline.later.is_some() || tail.iter().all(|entry| entry.id() != id))
        };
        match (change, change.action()) {
            (Change::Unknown, _) => Stale::All,
            (Change::Run { run_id, .. }, _) if is_shown_above(run_id.uuid()) => Stale::All,
            (_, Some(Action::CommentEdited | Action::CommentDeleted)) if is_own => Stale::All,
            _ if is_own && change.may_change_access() => Stale::All,
            _ if is_own => Stale::End,
            _ => Stale::Nothing,
        }
    }

    fn mark(self, stale: Stale) {
        if stale != Stale::Nothing {
            self.stale.try_update_value(|due| *due = stale.max(*due));
            self.refresher
                .try_get_value()
                .flatten()
                .inspect(|refresher| refresher.soon());
        }
    }

    /// If the task has gone, the page's own query says so.
    async fn catch_up(self) {
        let stale = self
            .stale
            .try_update_value(std::mem::take)
            .unwrap_or_default();
        let Err(error) = self.reload(stale).await else {
            return;
        };
        self.store.notice(&error);
        if error.status() >= 500 || error.status() == 429 {
            self.stale.try_update_value(|due| *due = stale.max(*due));
            self.refresher
                .try_get_value()
                .flatten()
                .inspect(|refresher| refresher.retry_later());
        }
    }

    /// After your own edit. It returns when that is on the page, or has been put off until the server answers again.
    pub async fn refresh(self) {
        self.stale.try_set_value(Stale::All);
        self.catch_up().await;
    }

    async fn reload(self, stale: Stale) -> ApiResult<()> {
        let ask = |timeline: &Timeline, request: &mut GetThread| {
            let shown = i32::try_from(timeline.entries.len()).ok()?;
            let limit = match (stale, &timeline.later) {
                (Stale::Nothing, _) | (Stale::End, Some(_)) => return None,
                (Stale::End, None) => TAIL,
                (Stale::All, None) => shown + TAIL,
                (Stale::All, Some(_)) => {
                    // Only a link to a comment opens the middle of a thread, so there is one to start from.
                    request.comment = Some(timeline.entries.iter().find_map(Entry::comment)?.id);
                    shown * 2
                }
            };
            request.limit = Some(Limit::clamped(limit));
            Some(())
        };
        self.load(ask, Timeline::update).await
    }

    pub async fn show_earlier(self) -> ApiResult<()> {
        let ask = |timeline: &Timeline, request: &mut GetThread| {
            request.before = Some(timeline.earlier.as_ref()?.parse().ok()?);
            Some(())
        };
        self.load(ask, Timeline::prepend).await
    }

    pub async fn show_later(self) -> ApiResult<()> {
        let ask = |timeline: &Timeline, request: &mut GetThread| {
            request.after = Some(timeline.later.as_ref()?.parse().ok()?);
            Some(())
        };
        self.load(ask, Timeline::append).await
    }

    /// Moves to a comment that is not on the page.
    pub async fn show_comment(self, id: CommentId) -> ApiResult<()> {
        let ask = |timeline: &Timeline, request: &mut GetThread| {
            request.comment = Some(id);
            (!timeline.has(id.uuid())).then_some(())
        };
        self.load(ask, |timeline, page| *timeline = page).await
    }

    /// After your own new comment.
    pub async fn show_end(self, id: CommentId) {
        if self
            .timeline
            .try_with_untracked(|timeline| timeline.later.is_some())
            == Some(true)
        {
            // The comment is saved either way, and the button for later entries leads to it.
            let _ = self.show_comment(id).await;
        } else {
            self.stale
                .try_update_value(|due| *due = Stale::End.max(*due));
            self.catch_up().await;
        }
    }

    /// `ask` fills in the request, or returns None if none is needed.
    async fn load(
        self,
        ask: impl FnOnce(&Timeline, &mut GetThread) -> Option<()>,
        join: fn(&mut Timeline, Timeline),
    ) -> ApiResult<()> {
        let turn = self.turn.try_get_value().unwrap_or_default();
        let _turn = turn.lock().await;
        let mut request = GetThread::latest(self.task_id.into());
        let asked = self
            .timeline
            .try_with_untracked(|timeline| ask(timeline, &mut request));
        if asked.flatten().is_some() {
            let page = Timeline::from(get_thread(request).await?);
            self.store.load_names(Records::of(&page).people).await?;
            self.timeline.try_update(|timeline| join(timeline, page));
        }
        Ok(())
    }
}
