//! Keyset paging. A cursor holds the sort key of the last row served, so it names nothing that could be hidden.

use chrono::{DateTime, Utc};
use foldback_model::{ApiError, ApiResult, Cursor, Direction, Limit, Moment, Offset, Time};
use futures::{Stream, TryStreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

const DEFAULT_LIMIT: i32 = 100;
const MAX_PAGE_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the following page, if there is one.
    pub next: Option<String>,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            next: None,
        }
    }
}

impl<T> Page<T> {
    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page {
            items: self.items.into_iter().map(convert).collect(),
            next: self.next,
        }
    }
}

/// The rows to fetch for one page. `K` is the list's sort key.
pub(crate) struct Window<K> {
    /// One more than the page holds, to learn whether another follows.
    pub fetch: i64,
    pub offset: i64,
    pub after: K,
}

impl<K: DeserializeOwned> Window<K> {
    /// Without a cursor, the window begins after `start`.
    pub fn new(
        limit: Option<Limit>,
        offset: Option<Offset>,
        cursor: &Option<Cursor>,
        start: K,
    ) -> ApiResult<Self> {
        let limit = limit.map_or(DEFAULT_LIMIT, Limit::get);
        let mut after = start;
        let mut offset = offset.map_or(0, Offset::get).into();
        if let Some(cursor) = cursor {
            let json = hex::decode(&**cursor).map_err(|_| bad_cursor())?;
            after = serde_json::from_slice(&json).map_err(|_| bad_cursor())?;
            // A cursor lies past the offset of the request that it came from.
            offset = 0;
        }
        Ok(Self {
            fetch: i64::from(limit) + 1,
            offset,
            after,
        })
    }
}

impl Window<Age> {
    pub fn newest(
        limit: Option<Limit>,
        offset: Option<Offset>,
        cursor: &Option<Cursor>,
    ) -> ApiResult<Self> {
        Self::new(limit, offset, cursor, Age::start(Direction::Desc))
    }

    /// The first page of the newest rows, at the default size.
    pub fn latest() -> Self {
        Self {
            fetch: i64::from(DEFAULT_LIMIT) + 1,
            offset: 0,
            after: Age::start(Direction::Desc),
        }
    }
}

impl<K: Serialize> Window<K> {
    pub fn page<T>(&self, items: Vec<T>, key: impl FnOnce(&T) -> K) -> Page<T> {
        Self::cut(items.len() as i64 == self.fetch, items, key)
    }

    /// For rows that may each be large: the page ends early once it holds 16 MiB.
    pub async fn bounded_page<T: Serialize>(
        &self,
        mut rows: impl Stream<Item = sqlx::Result<T>> + Unpin,
        key: impl FnOnce(&T) -> K,
    ) -> ApiResult<Page<T>> {
        let mut items = Vec::new();
        let mut bytes = 0;
        while let Some(row) = rows.try_next().await? {
            let full = bytes > MAX_PAGE_BYTES;
            bytes += serde_json::to_vec(&row).map_err(ApiError::internal)?.len();
            items.push(row);
            if full {
                return Ok(Self::cut(true, items, key));
            }
        }
        Ok(self.page(items, key))
    }

    /// With `more`, the last item is the first of the next page.
    fn cut<T>(more: bool, mut items: Vec<T>, key: impl FnOnce(&T) -> K) -> Page<T> {
        if !more {
            return Page { items, next: None };
        }
        items.pop();
        let last_key = items.last().map(key);
        let next = last_key.and_then(|key| cursor_at(&key));
        Page { items, next }
    }
}

fn cursor_at(key: &impl Serialize) -> Option<String> {
    serde_json::to_vec(key).ok().map(hex::encode)
}

pub(crate) fn bad_cursor() -> ApiError {
    ApiError::invalid(
        "cursor",
        "must come from the Link header of this list, in the same order",
    )
}

/// The sort key of lists that run by creation time.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Age(Moment, Uuid);

impl Age {
    pub fn new(created_at: Time, id: impl Into<Uuid>) -> Self {
        Self(Moment(created_at), id.into())
    }

    /// Ahead of every row of a list that runs in this direction.
    pub fn start(direction: Direction) -> Self {
        match direction {
            Direction::Asc => Self::new(DateTime::UNIX_EPOCH, Uuid::nil()),
            Direction::Desc => Self::new(DateTime::<Utc>::MAX_UTC, Uuid::max()),
        }
    }

    /// For a list that is paged in both directions.
    pub fn cursor(self) -> Option<String> {
        cursor_at(&self)
    }

    pub fn time(self) -> Time {
        self.0.0
    }

    pub fn id(self) -> Uuid {
        self.1
    }
}
