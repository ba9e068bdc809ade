//! Asks before something is done.

use futures::channel::oneshot;
use leptos::html::Dialog;
use leptos::prelude::*;

use super::Overlays;

#[derive(Clone)]
pub struct Question {
    title: String,
    verb: String,
    text: String,
    is_dangerous: bool,
    evidence: Option<ViewFn>,
}

impl Question {
    /// `verb` is the label of the button that goes ahead.
    pub fn new(title: impl Into<String>, verb: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            verb: verb.into(),
            text: String::new(),
            is_dangerous: false,
            evidence: None,
        }
    }

    /// Adds a paragraph.
    pub fn text(mut self, text: impl AsRef<str>) -> Self {
        if !self.text.is_empty() {
            self.text += "\n\n";
        }
        self.text += text.as_ref();
        self
    }

    pub fn dangerous(mut self) -> Self {
        self.is_dangerous = true;
        self
    }

    /// A view of what is at stake, under the text.
    pub fn evidence(mut self, evidence: impl Into<ViewFn>) -> Self {
        self.evidence = Some(evidence.into());
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Questions {
    asked: RwSignal<Option<Question>>,
    reply: StoredValue<Option<oneshot::Sender<bool>>>,
    dialog: NodeRef<Dialog>,
}

impl Questions {
    pub fn new() -> Self {
        Self {
            asked: RwSignal::new(None),
            reply: StoredValue::new(None),
            dialog: NodeRef::new(),
        }
    }

    pub fn answer(self, yes: bool) {
        let Some(reply) = self.reply.write_value().take() else {
            return;
        };
        // Closed at once, so that the focus is back on the page for whatever follows.
        if let Some(dialog) = self.dialog.get_untracked() {
            dialog.close();
        }
        self.asked.set(None);
        let _ = reply.send(yes);
    }
}

impl Overlays {
    /// False if the person cancels, leaves the page, or is asked something else meanwhile.
    pub async fn confirm(self, question: Question) -> bool {
        let (sender, receiver) = oneshot::channel();
        self.questions.reply.set_value(Some(sender));
        self.questions.asked.set(Some(question));
        receiver.await.unwrap_or(false)
    }
}

#[component]
pub(super) fn QuestionDialog(questions: Questions) -> impl IntoView {
    let asked = questions.asked;
    let dialog = questions.dialog;
    Effect::new(move || {
        if let Some(dialog) = dialog.get()
            && asked.read().is_some()
        {
            let _ = dialog.show_modal();
        }
    });
    let words = move |pick: fn(Question) -> String| move || asked.get().map(pick);
    let evidence = move || {
        let evidence = asked.get()?.evidence?;
        Some(view! { <div class="mt-4">{untrack(|| evidence.run())}</div> })
    };
    let has_evidence = move || {
        asked
            .get()
            .is_some_and(|question| question.evidence.is_some())
    };
    let is_dangerous = move || asked.get().is_some_and(|question| question.is_dangerous);
    view! {
        <dialog
            node_ref=dialog
            role="alertdialog"
            aria-labelledby="question"
            class="dialog p-5 pb-0"
            class:wide=has_evidence
            on:cancel=move |_: leptos::ev::Event| questions.answer(false)
        >
            <h2 id="question" class="text-base wrap-anywhere">
                {words(|question| question.title)}
            </h2>
            <p class="mt-2 leading-relaxed whitespace-pre-line text-soft wrap-anywhere">
                {words(|question| question.text)}
            </p>
            {evidence}
            // Sticky, so that the focus on Cancel does not scroll a long question past its title.
            <div class="sticky bottom-0 mt-2 flex justify-end gap-2 bg-raised pt-3 pb-5">
                <button class="button" autofocus on:click=move |_| questions.answer(false)>
                    "Cancel"
                </button>
                <button
                    class="button primary"
                    class:danger=is_dangerous
                    on:click=move |_| questions.answer(true)
                >
                    {words(|question| question.verb)}
                </button>
            </div>
        </dialog>
    }
}
