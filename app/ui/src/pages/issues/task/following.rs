//! Following a task, and marking what the inbox says of it as read.

use foldback_api::{follow_issue, mark_issue_read, unfollow_issue};
use foldback_model::issues::IssuePath;
use foldback_model::{ApiResult, IssueId};
use icondata_lu::{LuBell, LuBellRing};
use leptos::prelude::*;

use crate::components::{ActionButton, Icon};
use crate::data::{Change, Save, on_change, use_refresher};
use crate::shell::use_shortcut;

#[component]
pub fn FollowButton(following: Signal<bool>, toggle: Save) -> impl IntoView {
    use_shortcut("f", move || {
        toggle.run();
        true
    });
    let face = Signal::derive(move || {
        if following.get() {
            (LuBellRing, "Unfollow")
        } else {
            (LuBell, "Follow")
        }
    });
    view! {
        <ActionButton action=toggle class="quiet">
            {move || view! { <Icon glyph=face.get().0 /> }}
            <span class="max-md:sr-only">{move || face.get().1}</span>
        </ActionButton>
    }
}

pub async fn set_following(id: IssueId, following: bool) -> ApiResult<()> {
    let path = IssuePath { id: id.into() };
    if following {
        follow_issue(path).await?;
    } else {
        unfollow_issue(path).await?;
    }
    Ok(())
}

/// Marks the task's items as read while its page is in sight, those that arrive later too.
pub fn mark_read_when_seen(id: IssueId, has_unread: Signal<bool>) {
    let marker = use_refresher(move || async move {
        // After a failure the items stay unread, which loses nothing.
        let _ = mark_issue_read(IssuePath { id: id.into() }).await;
    });
    Effect::new(move || {
        if has_unread.get() {
            marker.soon();
        }
    });
    on_change(move |change| {
        if matches!(change, Change::Inbox) {
            marker.soon();
        }
    });
}
