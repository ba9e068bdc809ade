//! Reading, archiving and snoozing. Each shows at once, and is taken back if the server refuses it.

use std::sync::Arc;

use foldback_api::{mark_all_read, mark_notifications};
use foldback_model::companies::GetCompany;
use foldback_model::notifications::{MarkNotifications, Notification};
use foldback_model::overview::MAX_BADGE_COUNT;
use foldback_model::{ApiResult, Moment, NotificationId, Time};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::HtmlElement;

use super::address::Folder;
use super::loading::{Contents, Entry};
use super::snooze::{Return, local_words, snooze_picker};
use super::state::Inbox;
use crate::data::Change;

/// Marks are saved in the order in which they were made.
static TURN: Mutex<()> = Mutex::new(());

type Patch = Arc<dyn Fn(&mut Contents) + Send + Sync>;

#[derive(Clone, Copy)]
enum Mark {
    Read(bool),
    Archived(bool),
    Snoozed(Option<Time>),
}

impl Mark {
    /// What the server will make of it.
    fn apply(self, item: &mut Notification) {
        match self {
            Self::Read(read) => item.read = read && item.snoozed_until.is_none(),
            Self::Archived(archived) => {
                item.archived = archived;
                item.snoozed_until = None;
            }
            Self::Snoozed(until) => {
                item.snoozed_until = until;
                item.archived = false;
                item.read = item.read && until.is_none();
            }
        }
    }

    fn request(self, item: &Notification) -> MarkNotifications {
        let mut request = MarkNotifications::of(item.company_id, vec![item.id]);
        match self {
            Self::Read(read) => request.read = Some(read),
            Self::Archived(archived) => request.archived = Some(archived),
            Self::Snoozed(until) => request.snoozed_until = until.map(Moment).into(),
        }
        request
    }
}

/// Once for each choice, so that an item which is then marked as unread stays so.
pub fn mark_read_when_chosen(inbox: Inbox) {
    let seen = Memo::new(move |last: Option<&Option<NotificationId>>| {
        if !inbox.changes.tab_is_visible() {
            return last.copied().flatten();
        }
        Some(inbox.chosen.read().as_ref()?.notification()?.id)
    });
    let mark = move |seen: &Option<NotificationId>, _: Option<&_>, _| {
        if let Some(item) = inbox.chosen_notification()
            && *seen == Some(item.id)
            && !item.read
            && item.snoozed_until.is_none()
        {
            inbox.overlays.spawn(inbox.mark(&item, Mark::Read(true)));
        }
    };
    Effect::watch(move || seen.get(), mark, true);
}

/// Those that act on the chosen item give None if no notification is chosen.
impl Inbox {
    fn chosen_notification(self) -> Option<Notification> {
        let chosen = self.chosen.try_get_untracked()??;
        chosen.notification().cloned()
    }

    pub fn toggle_read(self) -> Option<()> {
        let item = self.chosen_notification()?;
        if item.snoozed_until.is_some() {
            self.overlays.say("A snoozed item stays unread.");
        } else {
            self.overlays
                .spawn(self.mark(&item, Mark::Read(!item.read)));
        }
        Some(())
    }

    pub fn toggle_archived(self) -> Option<()> {
        let item = self.chosen_notification()?;
        let (mark, done) = if item.archived {
            (Mark::Archived(false), "Moved to the inbox")
        } else {
            (Mark::Archived(true), "Archived")
        };
        self.put_away(item, mark, done.into());
        Some(())
    }

    pub fn ask_to_snooze(self, anchor: Option<HtmlElement>) -> Option<()> {
        let item = self.chosen_notification()?;
        let choice = snooze_picker(item.snoozed_until.is_some()).pick(self.overlays, anchor);
        spawn_local(async move {
            match choice.await {
                Some(Return::Now) => self.snooze(item.id, None),
                Some(Return::At(time)) => self.snooze(item.id, Some(time)),
                Some(Return::Other) => _ = self.snoozing.try_set(Some(item.id)),
                None => {}
            }
        });
        Some(())
    }

    /// Does nothing if the item has gone while the person chose a time.
    pub fn snooze(self, id: NotificationId, until: Option<Time>) {
        let Some(item) = self.chosen_notification().filter(|item| item.id == id) else {
            return;
        };
        let done = match until {
            Some(time) => format!("Snoozed until {}", local_words(time)),
            None => "Moved to the inbox".into(),
        };
        self.put_away(item, Mark::Snoozed(until), done);
    }

    pub fn read_all(self) {
        let patch = |contents: &mut Contents| {
            for entry in &mut contents.entries {
                if let Entry::Told(item) = entry
                    && Folder::Inbox.holds(item)
                {
                    item.read = true;
                }
            }
        };
        let company_id = self.store.company_id();
        let saving = async move { mark_all_read(GetCompany { company_id }).await.map(drop) };
        self.overlays
            .spawn(self.save(Arc::new(patch), 0, saving.boxed_local()));
    }

    /// Moves an item to another tab, and offers to bring it back.
    fn put_away(self, item: Notification, mark: Mark, done: String) {
        let mut moved = item.clone();
        mark.apply(&mut moved);
        let stays_snoozed = item.snoozed_until.is_some() && moved.snoozed_until.is_some();
        if !stays_snoozed {
            self.choose_neighbour();
        }
        self.overlays.spawn(self.mark(&item, mark));

        let way_back = match (item.archived, item.snoozed_until, mark) {
            (true, _, _) => Mark::Archived(true),
            (false, None, Mark::Archived(_)) => Mark::Archived(false),
            (false, until, _) => Mark::Snoozed(until),
        };
        self.overlays.offer_undo(done, move || {
            if self.shows_list() {
                self.choose(&moved.id.to_string());
            }
            self.mark(&moved, way_back)
        });
    }

    /// It reads none of the page's signals, because an undo may outlive the page.
    fn mark(self, item: &Notification, mark: Mark) -> LocalBoxFuture<'static, ApiResult<()>> {
        let mut marked = item.clone();
        mark.apply(&mut marked);
        let is_counted = |item: &Notification| i64::from(Folder::Unread.holds(item));
        let counted = untrack(|| self.store.counts()).unread;
        // A count that has reached its limit may stand for more.
        let unread = match counted {
            MAX_BADGE_COUNT.. => counted,
            _ => (counted - is_counted(item) + is_counted(&marked)).max(0),
        };
        let request = mark.request(item);
        let patch = move |contents: &mut Contents| {
            for entry in &mut contents.entries {
                if let Entry::Told(item) = entry
                    && item.id == marked.id
                {
                    mark.apply(item);
                }
            }
            // What an undo brings back is no longer among the entries.
            if !matches!(mark, Mark::Read(_)) && contents.folder.holds(&marked) {
                contents.include(Entry::Told(Box::new(marked.clone())));
            }
        };
        let saving = async move { mark_notifications(request).await.map(drop) };
        self.save(Arc::new(patch), unread, saving.boxed_local())
    }

    /// Shows the patch, and `unread` in the sidebar, while it is being saved.
    fn save(
        self,
        patch: Patch,
        unread: i64,
        saving: LocalBoxFuture<'static, ApiResult<()>>,
    ) -> LocalBoxFuture<'static, ApiResult<()>> {
        let before = untrack(|| self.store.counts());
        let mut expected = before;
        expected.unread = unread;
        self.store.set_counts(expected);
        let in_turn = async move {
            let _turn = TURN.lock().await;
            saving.await
        };
        let saved = self
            .query
            .optimistic(move |contents| patch(contents), in_turn);
        async move {
            let outcome = saved.await;
            if outcome.is_err() && untrack(|| self.store.counts()) == expected {
                self.store.set_counts(before);
            }
            // The count was a guess, and the server sends no frame if nothing changed.
            self.changes.announce(&Change::Inbox);
            outcome
        }
        .boxed_local()
    }
}
