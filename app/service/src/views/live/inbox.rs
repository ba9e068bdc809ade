//! Tells a person's socket that their inbox has changed.
//!
//! A new item and a mark are announced. Items also come and go with access and with the clock, and the socket finds
//! that out by looking at what the person can read, so a hidden change sends no frame.

use std::time::Duration;

use foldback_model::overview::MAX_BADGE_COUNT;
use foldback_model::{ApiResult, Time};
use sqlx::PgPool;
use tokio::time::Instant;

use crate::kernel::Member;

/// Nothing announces that a grant has expired, so the socket's heartbeat looks again after this long.
const LONGEST_UNCHECKED: Duration = Duration::from_secs(15);

pub(super) struct InboxWatch {
    user_id: String,
    last_look: Look,
    was_announced: bool,
    needs_look: bool,
}

/// What the inbox was like at one moment.
struct Look {
    at: Instant,
    unread: i64,
    next_snooze_end: Option<Time>,
    /// That end on this server's clock, which may differ from the database's.
    wake_at: Option<Instant>,
}

impl Look {
    async fn take(db: &PgPool, member: &Member) -> ApiResult<Self> {
        let row = sqlx::query!(
            r#"SELECT count_unread($1, $2) AS "unread!", end_of_next_snooze($1) AS next_snooze_end,
                   statement_timestamp() AS "now!""#,
            member.reader() as _,
            MAX_BADGE_COUNT,
        )
        .fetch_one(db)
        .await?;
        let at = Instant::now();
        let wait = row.next_snooze_end.map(|end| end - row.now);
        Ok(Self {
            at,
            unread: row.unread,
            next_snooze_end: row.next_snooze_end,
            wake_at: wait.and_then(|wait| at.checked_add(wait.to_std().ok()?)),
        })
    }

    fn differs_from(&self, other: &Self) -> bool {
        self.unread != other.unread || self.next_snooze_end != other.next_snooze_end
    }
}

impl InboxWatch {
    /// None for an agent.
    pub async fn begin(db: &PgPool, member: &Member) -> ApiResult<Option<Self>> {
        let Some(user_id) = member.person_id() else {
            return Ok(None);
        };
        Ok(Some(Self {
            user_id: user_id.to_owned(),
            last_look: Look::take(db, member).await?,
            was_announced: false,
            needs_look: false,
        }))
    }

    pub fn note_announcement(&mut self, user_ids: &[String]) {
        if user_ids.contains(&self.user_id) {
            self.was_announced = true;
            self.needs_look = true;
        }
    }

    pub fn look_again(&mut self) {
        self.needs_look = true;
    }

    pub fn is_due(&self) -> bool {
        self.needs_look
    }

    /// When a snoozed item comes back.
    pub fn wake_at(&self) -> Option<Instant> {
        self.last_look.wake_at
    }

    /// Whether it has changed since this was last asked.
    pub async fn has_changed(&mut self, db: &PgPool, member: &Member) -> ApiResult<bool> {
        if !self.needs_look && self.last_look.at.elapsed() < LONGEST_UNCHECKED {
            return Ok(false);
        }
        let look = Look::take(db, member).await?;
        let has_changed = self.was_announced || look.differs_from(&self.last_look);
        self.last_look = look;
        self.was_announced = false;
        self.needs_look = false;
        Ok(has_changed)
    }
}
