//! What outlives a page: messages, confirmations, and the running of actions.

use std::time::Duration;

use foldback_model::issues::Issue;
use foldback_model::overview::{DirectoryEntry, Workspace};
use foldback_model::{ApiResult, CompanyId, ErrorCode, Subject};
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use uuid::Uuid;

use crate::directory::Directory;
use crate::finder::Finder;
use crate::{drafts, live, shortcuts};

pub const SIGNED_OUT: &str = "Your session has ended.";
const MESSAGE_TIME: Duration = Duration::from_secs(8);

/// What follows an action that succeeded.
pub enum Then {
    /// Load the page's data again.
    Refresh,
    Go(String),
    Stay,
}

/// Boxed, so that the code around it is in the WASM once.
pub type Action = LocalBoxFuture<'static, ApiResult<Then>>;

#[derive(Clone)]
pub struct Question {
    pub title: String,
    pub text: String,
    /// The label of the button that goes ahead.
    pub verb: &'static str,
}

#[derive(Clone, PartialEq)]
struct Message {
    text: String,
    failed: bool,
}

#[derive(Clone, Copy)]
pub struct Screen {
    /// Rises whenever the page should load its data again.
    pub revision: RwSignal<u32>,
    /// Rises whenever the page's data may be out of date.
    pub stale: RwSignal<u32>,
    /// The company whose changes to listen for, and the records whose loss to be told of.
    pub company: RwSignal<Option<CompanyId>>,
    pub watched: RwSignal<Vec<Uuid>>,
    /// False until the WASM has taken over. Controls that need it are disabled until then.
    pub hydrated: RwSignal<bool>,
    /// A key or link that has just been made, shown until the user leaves the page.
    pub secret: RwSignal<Option<String>>,
    /// Those that were loaded apart from the page's data, such as a list's later pages.
    pub also_watched: RwSignal<Vec<Uuid>>,
    pub loading: RwSignal<bool>,
    pub offline: RwSignal<bool>,
    /// The open company, for questions and shortcuts, which outlive the view that drew it.
    pub workspace: StoredValue<Option<Workspace>>,
    pub finder: Finder,
    /// The tasks as the latest edit left them.
    pub saved: StoredValue<Vec<Issue>>,
    destination: RwSignal<Option<String>>,
    message: RwSignal<Option<Message>>,
    question: RwSignal<Option<Question>>,
    evidence: RwSignal<Option<ViewFn>>,
    answer: StoredValue<Option<oneshot::Sender<bool>>>,
}

pub fn screen() -> Screen {
    expect_context()
}

impl Screen {
    pub fn new() -> Self {
        Self {
            revision: RwSignal::new(0),
            stale: RwSignal::new(0),
            company: RwSignal::new(None),
            watched: RwSignal::new(Vec::new()),
            hydrated: RwSignal::new(false),
            secret: RwSignal::new(None),
            also_watched: RwSignal::new(Vec::new()),
            loading: RwSignal::new(false),
            offline: RwSignal::new(false),
            workspace: StoredValue::new(None),
            finder: Finder::new(),
            saved: StoredValue::new(Vec::new()),
            destination: RwSignal::new(None),
            message: RwSignal::new(None),
            question: RwSignal::new(None),
            evidence: RwSignal::new(None),
            answer: StoredValue::new(None),
        }
    }

    pub fn directory(self) -> Vec<DirectoryEntry> {
        self.workspace
            .read_value()
            .iter()
            .flat_map(|workspace| workspace.directory.clone())
            .collect()
    }

    pub fn name_of(self, subject: &Subject) -> String {
        let workspace = self.workspace.read_value();
        workspace
            .as_ref()
            .map(|workspace| workspace.name_of(subject))
            .unwrap_or_default()
    }

    /// Runs a one-click action, and reports its failure.
    pub fn act(self, action: impl Future<Output = ApiResult<Then>> + 'static) {
        self.run(Box::pin(action));
    }

    fn run(self, action: Action) {
        spawn_local(async move {
            match action.await {
                Ok(then) => self.follow(then),
                Err(error) => {
                    // A refusal puts the controls back. Without a server, loading would only lose typed text.
                    if ![ErrorCode::Unavailable, ErrorCode::Unauthenticated].contains(&error.code) {
                        self.follow(Then::Refresh);
                    }
                    let signed_out = error.code == ErrorCode::Unauthenticated;
                    let text = if signed_out {
                        format!("{SIGNED_OUT} Sign in again in another tab, then retry.")
                    } else {
                        error.error
                    };
                    self.show(Message { text, failed: true });
                }
            }
        });
    }

    pub fn follow(self, then: Then) {
        match then {
            Then::Refresh => self.revision.update(|revision| *revision += 1),
            Then::Go(path) => self.destination.set(Some(path)),
            Then::Stay => {}
        }
    }

    /// Unlike a refresh, this leaves the page alone if nothing has changed or the server cannot be reached.
    pub fn look_again(self) {
        self.stale.update(|count| *count += 1);
    }

    pub fn say(self, text: impl Into<String>) {
        self.show(Message {
            text: text.into(),
            failed: false,
        });
    }

    fn show(self, message: Message) {
        self.message.set(Some(message.clone()));
        set_timeout(
            move || {
                self.message
                    .update(|shown| drop(shown.take_if(|shown| *shown == message)))
            },
            MESSAGE_TIME,
        );
    }

    pub async fn confirm(self, question: Question) -> bool {
        let (sender, receiver) = oneshot::channel();
        self.answer.set_value(Some(sender));
        self.question.set(Some(question));
        receiver.await.unwrap_or(false)
    }

    /// With a view of what is at stake under the question.
    pub async fn confirm_showing(self, question: Question, evidence: impl Into<ViewFn>) -> bool {
        self.evidence.set(Some(evidence.into()));
        self.confirm(question).await
    }

    fn reply(self, yes: bool) {
        self.evidence.set(None);
        self.question.set(None);
        if let Some(sender) = self.answer.write_value().take() {
            let _ = sender.send(yes);
        }
    }
}

#[component]
pub fn Overlays() -> impl IntoView {
    let screen = screen();
    let navigate = use_navigate();
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move || screen.hydrated.set(true));
    live::follow(screen);
    Effect::new(move || shortcuts::listen(screen));
    Effect::new(move || drafts::listen(screen));
    let here = use_location().pathname;
    Effect::new(move || {
        here.track();
        screen.reply(false);
        screen.secret.set(None);
        screen.also_watched.set(Vec::new());
        screen.finder.close(None);
    });
    Effect::new(move || {
        if let Some(path) = screen.destination.get() {
            // A change to the query alone keeps the reader's place on the page.
            let scroll = path.split('?').next() != Some(&here.get_untracked());
            untrack(|| {
                navigate(
                    &path,
                    NavigateOptions {
                        scroll,
                        ..Default::default()
                    },
                )
            });
        }
    });
    Effect::new(
        move || match (dialog.get(), screen.question.read().is_some()) {
            (Some(dialog), true) => drop(dialog.show_modal()),
            (Some(dialog), false) => dialog.close(),
            (None, _) => {}
        },
    );
    let part = move |read: fn(Question) -> String| move || screen.question.get().map(read);
    view! {
        <dialog
            node_ref=dialog
            on:cancel=move |_: leptos::ev::Event| screen.reply(false)
            aria-labelledby="question"
            data-hydrated=move || screen.hydrated.get()
            class="card m-auto w-112 has-[.card]:w-162 max-w-[calc(100vw-2rem)] p-5 text-ink shadow-xl backdrop:bg-black/40"
        >
            <h2 id="question" class="text-base wrap-anywhere">
                {part(|question| question.title)}
            </h2>
            <p class="mt-2 leading-relaxed whitespace-pre-line text-soft wrap-anywhere">
                {part(|question| question.text)}
            </p>
            {move || {
                screen
                    .evidence
                    .get()
                    .map(|evidence| view! { <div class="card mt-4 p-4">{evidence.run()}</div> })
            }}
            <div class="mt-5 flex justify-end gap-2">
                <button class="button" on:click=move |_| screen.reply(false)>
                    "Cancel"
                </button>
                <button class="button primary" on:click=move |_| screen.reply(true)>
                    {part(|question| question.verb.into())}
                </button>
            </div>
        </dialog>
        <div
            aria-live="polite"
            class="pointer-events-none fixed inset-x-4 top-3 z-10 flex justify-center"
        >
            {move || {
                screen
                    .offline
                    .get()
                    .then(|| {
                        view! {
                            <p class="notice border shadow-lg">
                                "Not connected. What you type stays on this page."
                            </p>
                        }
                    })
            }}
        </div>
        <div
            role="status"
            class="pointer-events-none fixed inset-x-4 bottom-5 z-10 flex justify-center"
        >
            {move || {
                screen
                    .message
                    .get()
                    .map(|Message { text, failed }| {
                        let colours = if failed { "bg-bad" } else { "bg-ink" };
                        view! {
                            <p class=format!(
                                "max-w-xl rounded-lg px-4 py-2.5 text-canvas shadow-lg {colours}",
                            )>{text}</p>
                        }
                    })
            }}
        </div>
    }
}
