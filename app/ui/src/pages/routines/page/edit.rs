//! The dialog that changes a routine's task and policies.

use foldback_api::{get_routine, update_routine};
use foldback_model::routines::Routine;
use foldback_model::{ApiResult, ErrorCode, RecordPath};
use leptos::prelude::*;

use super::Page;
use crate::components::{Dialog, Form};
use crate::data::use_save;
use crate::pages::routines::template::{PolicyFields, Template, TemplateFields, TemplateForm};
use crate::pages::routines::words::WILL_ACT_FOR_YOU;

const CHANGED_MEANWHILE: &str = "Someone has changed this routine meanwhile. The form now holds their changes, except in the fields \
    that you changed too. Look it over, and save again.";

#[component]
pub(super) fn EditRoutine(page: Page, is_editing: RwSignal<bool>) -> impl IntoView {
    let close = Callback::new(move |()| _ = is_editing.try_set(false));
    view! {
        <Dialog open=is_editing on_close=close title="Edit routine" class="wide">
            <EditForm page close />
        </Dialog>
    }
}

#[component]
fn EditForm(page: Page, close: Callback<()>) -> impl IntoView {
    // The routine as the form started from it.
    let base = RwSignal::new(page.routine.get_untracked());
    let form = TemplateForm::of(Template::of(&base.get_untracked()));
    let save = use_save(move |_| {
        let before = base.get();
        let update = form.update(&before);
        async move {
            match update_routine(update?).await {
                Err(error) if error.code == ErrorCode::StaleRevision => {
                    base.try_set(catch_up(form, &before).await?);
                    Err(error.code.because(CHANGED_MEANWHILE))
                }
                saved => {
                    saved?;
                    page.query.refresh().await;
                    close.try_run(());
                    Ok(())
                }
            }
        }
    });
    let is_opening =
        move || base.read().visibility.is_private() && !form.visibility.get().is_private();
    let fixed_place = !page.can_manage.get_untracked();
    let fixed_agent = !untrack(|| page.can_rewire());
    view! {
        <Form save verb="Save" cancel=close>
            <TemplateFields form fixed_place fixed_agent />
            <PolicyFields form />
            <Show when=is_opening>
                <p role="note" class="notice">
                    "Everyone in the company will read this routine, and the tasks that it makes from now on."
                </p>
            </Show>
            <p class="hint">{WILL_ACT_FOR_YOU}</p>
        </Form>
    }
}

/// Puts other people's changes into the form, since whoever saves it answers for all of it.
async fn catch_up(form: TemplateForm, before: &Routine) -> ApiResult<Routine> {
    let now = get_routine(RecordPath { id: before.id }).await?.routine;
    form.follow(Template::of(before), Template::of(&now));
    Ok(now)
}
