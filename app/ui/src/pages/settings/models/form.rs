//! What the forms for a connection share: each problem shows beside the field that it is about.

use std::fmt::Display;
use std::str::FromStr;

use foldback_model::{ApiError, ApiResult};
use leptos::prelude::*;

use crate::components::{Field, SubmitButton};
use crate::data::Save;
use crate::wording::{capitalised, describe};

/// `path` is the field's name in the request, so that the server's errors and these show in the same place.
pub(super) fn read<T: FromStr<Err: Display>>(field: Field, path: &str) -> ApiResult<T> {
    let parsed = field.text.get_untracked().parse();
    parsed.map_err(|problem| ApiError::invalid(path, problem))
}

/// The dotted path of the field at fault, and what is wrong with it.
pub(super) fn fault(save: Save) -> Option<(String, String)> {
    let details = save.error()?.details?;
    let first = details.get(0)?;
    let parts = first["path"].as_array()?.iter();
    let path = Vec::from_iter(parts.filter_map(|part| part.as_str()));
    Some((path.join("."), first["message"].as_str()?.into()))
}

pub(super) fn problem_line(problem: String) -> impl IntoView {
    view! {
        <p role="alert" class="text-xs text-bad wrap-anywhere">
            {problem}
        </p>
    }
}

/// Put a field inside it.
#[component]
pub(super) fn Checked(save: Save, path: &'static str, children: Children) -> impl IntoView {
    let problem = move || {
        let (_, problem) = fault(save).filter(|(at, _)| at == path)?;
        Some(problem_line(format!("{}.", capitalised(&problem))))
    };
    view! { <div class="grid grid-cols-1 gap-1.5">{children()} {problem}</div> }
}

/// The form's buttons, under any error that is about no field.
#[component]
pub(super) fn Footer(save: Save, verb: &'static str, close: Callback<()>) -> impl IntoView {
    let problem = move || {
        if fault(save).is_some() {
            return None;
        }
        let error = save.error()?;
        Some(view! {
            <p role="alert" class="notice bad">
                {describe(&error)}
            </p>
        })
    };
    view! {
        {problem}
        <div class="form-buttons">
            <button type="button" class="button" on:click=move |_| close.run(())>
                "Cancel"
            </button>
            <SubmitButton save>{verb}</SubmitButton>
        </div>
    }
}
