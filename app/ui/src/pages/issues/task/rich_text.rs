//! A rendered description or comment, whose checklists can be ticked.

use std::sync::Arc;

use foldback_api::tick_checklist;
use foldback_model::agents::RevisionNumber;
use foldback_model::issues::TickChecklist;
use foldback_model::{ApiResult, CommentId, ErrorCode, IssueId, Offset};
use futures::lock::Mutex;
use leptos::ev::Event;
use leptos::prelude::*;
use web_sys::{HtmlElement, HtmlInputElement};

use crate::dom;
use crate::overlays::use_overlays;
use crate::store::use_store;

/// How the server renders a box. Nothing that a user wrote can match, because a text's `<` is escaped.
const DISABLED_BOX: &str = r#"<input type="checkbox" title="Done" disabled="""#;
const ENABLED_BOX: &str = r#"<input type="checkbox" aria-label="Done""#;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rendered {
    /// Sanitised by the server.
    pub html: String,
    pub revision: i32,
}

#[derive(Clone, Copy, Default)]
struct OwnTicks {
    unanswered: usize,
    /// The revision that the latest one made.
    revision: i32,
}

#[component]
pub fn RichText(
    task_id: IssueId,
    /// None for the description.
    comment_id: Option<CommentId>,
    text: Signal<Rendered>,
    may_tick: Signal<bool>,
    /// Called once the server has answered a tick.
    on_tick: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let own = RwSignal::new(OwnTicks::default());
    // Ticks are saved in turn, and each builds on the revision that the last one made.
    let last_revision = StoredValue::new(Arc::new(Mutex::new(0)));

    // The boxes show your own ticks already. Drawing them again would undo those under way, and take the focus.
    let shown = Memo::new(move |last: Option<&(Rendered, bool)>| {
        let text = text.get();
        let own = own.get();
        let is_enabled = may_tick.get() && store.hydrated();
        let has_news = own.unanswered == 0 && text.revision > own.revision;
        match last {
            Some(last) if !has_news && last.1 == is_enabled => last.clone(),
            _ => (text, is_enabled),
        }
    });

    let tick = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        let boxes = dom::find_all(&*dom::pressed(&event)?, "input");
        let index = boxes
            .iter()
            .position(|other| other == AsRef::<HtmlElement>::as_ref(&input))?;
        let request = TickChecklist {
            id: task_id.into(),
            comment_id,
            index: Offset::clamped(index.try_into().ok()?),
            ticked: input.checked(),
            expected_revision: RevisionNumber::clamped(shown.read_untracked().0.revision),
        };
        let last_revision = last_revision.get_value();
        own.write().unanswered += 1;
        overlays.spawn(async move {
            let was_ticked = !request.ticked;
            let saved = save_in_turn(request, &last_revision).await;
            if saved.is_err() {
                input.set_checked(was_ticked);
            }
            own.try_update(|own| {
                own.unanswered -= 1;
                own.revision = *saved.as_ref().unwrap_or(&own.revision);
            });
            on_tick.try_run(());
            saved.map(drop)
        });
        Some(())
    };

    let draw = move |(text, is_enabled): (Rendered, bool)| {
        let html = if is_enabled {
            text.html.replace(DISABLED_BOX, ENABLED_BOX)
        } else {
            text.html
        };
        view! { <div class="prose" inner_html=html on:change=move |event| _ = tick(event) /> }
    };
    let key = |(text, is_enabled): &(Rendered, bool)| {
        (
            text.revision,
            *is_enabled && text.html.contains(DISABLED_BOX),
        )
    };
    view! { <For each=move || [shown.get()] key=key children=draw /> }
}

/// Returns the new revision.
async fn save_in_turn(mut request: TickChecklist, last_revision: &Mutex<i32>) -> ApiResult<i32> {
    let mut last_revision = last_revision.lock().await;
    if *last_revision > request.expected_revision.get() {
        request.expected_revision = RevisionNumber::clamped(*last_revision);
    }
    *last_revision = match tick_checklist(request).await {
        Err(error) if error.code == ErrorCode::StaleRevision => {
            return Err(error
                .code
                .because("Someone has changed this text, so the box was left as it was."));
        }
        saved => saved?.revision,
    };
    Ok(*last_revision)
}
