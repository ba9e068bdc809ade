//! Reading and changing the page's address. Filters, tabs and page numbers live there, so that links and Back work.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use foldback_model::{ApiError, ApiResult};
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_navigate, use_params_map, use_query_map};
use leptos_router::params::ParamsMap;
use web_sys::UrlSearchParams;

/// A segment of the path, such as `id`. One that cannot name a `noun` names a missing one.
pub fn use_segment<T: FromStr>(name: &str, noun: &str) -> ApiResult<T> {
    let text = use_params_map().read_untracked().get(name);
    let value = text.and_then(|text| text.parse().ok());
    value.ok_or_else(|| ApiError::not_found(noun))
}

/// A parameter of the query string, which is empty if it is absent.
pub fn use_parameter(name: &'static str) -> Memo<String> {
    let query = use_query_map();
    Memo::new(move |_| query.read().get(name).unwrap_or_default())
}

/// None if the text is blank. `label` is what the page calls the parameter.
pub fn parse_parameter<T: FromStr<Err: Display>>(label: &str, text: &str) -> ApiResult<Option<T>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let value = text
        .parse()
        .map_err(|problem| ApiError::invalid(label, problem))?;
    Ok(Some(value))
}

/// A link to the present page, with one parameter changed. An empty value removes it. Changing anything but `page`
/// returns to the first page.
pub fn link_with(query: &ParamsMap, name: &'static str, value: &str) -> String {
    let mut query = query.clone();
    query.remove("page");
    query.remove(name);
    let kept = query.to_query_string();
    if value.is_empty() {
        return if kept.is_empty() { "?".into() } else { kept };
    }
    let separator = if kept.is_empty() { '?' } else { '&' };
    let value = leptos_router::location::Url::escape(value);
    format!("{kept}{separator}{name}={value}")
}

type Navigate = Arc<dyn Fn(&str, NavigateOptions) + Send + Sync>;

/// Goes to other addresses. Unlike `use_navigate`, it is `Copy`, and outlives the page that asked for it.
#[derive(Clone, Copy)]
pub struct Navigator(StoredValue<Navigate>);

pub fn provide_navigator() {
    let navigate: Navigate = Arc::new(use_navigate());
    provide_context(Navigator(StoredValue::new(navigate)));
}

pub fn use_navigator() -> Navigator {
    expect_context()
}

impl Navigator {
    pub fn go(self, path: &str) {
        self.0.get_value()(path, NavigateOptions::default());
    }

    /// Changes parameters as [`link_with`] does, and keeps the reader's place on the page. It starts from the
    /// browser's address, so that two quick changes both count.
    pub fn set_parameters(self, changes: &[(&str, &str)]) {
        self.change_query(changes, false);
    }

    /// The same, without a step for Back to undo. It suits text that is still being typed.
    pub fn replace_parameters(self, changes: &[(&str, &str)]) {
        self.change_query(changes, true);
    }

    fn change_query(self, changes: &[(&str, &str)], replace: bool) -> Option<()> {
        let query = UrlSearchParams::new_with_str(&location().search().ok()?).ok()?;
        query.delete("page");
        for (name, value) in changes {
            if value.is_empty() {
                query.delete(name);
            } else {
                query.set(name, value);
            }
        }
        let path = location().pathname().ok()?;
        let address = format!("{path}?{}", String::from(query.to_string()));
        let options = NavigateOptions {
            scroll: false,
            replace,
            ..Default::default()
        };
        self.0.get_value()(address.trim_end_matches('?'), options);
        Some(())
    }
}
