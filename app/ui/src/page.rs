//! The one way in which a page loads its data.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use foldback_api::get_workspace;
use foldback_api::rpc::{decode, encode};
use foldback_model::companies::Role;
use foldback_model::overview::{GetWorkspace, Workspace};
use foldback_model::{ApiError, ApiResult, CompanyId, ErrorCode};
use futures::FutureExt;
use futures::future::BoxFuture;
use leptos::either::Either;
use leptos::prelude::*;
use leptos_router::hooks::{use_params_map, use_query_map};
use leptos_router::location::Url;
use leptos_router::params::ParamsMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::live;
use crate::problem::Problem;
use crate::screen::screen;
use crate::shell::shell;

/// Changes come in bursts, and one load answers a whole burst.
const SETTLING_TIME: Duration = Duration::from_millis(200);

/// What the URL asks for.
#[derive(Clone, PartialEq)]
pub struct Address {
    path: ParamsMap,
    query: ParamsMap,
}

impl Address {
    pub fn current() -> impl Fn() -> Self + Copy + Send + Sync {
        let path = use_params_map();
        let query = use_query_map();
        move || Self {
            path: path.get(),
            query: query.get(),
        }
    }

    /// A path segment. One that cannot name a `noun` names a missing one.
    pub fn segment<T: FromStr>(&self, name: &str, noun: &str) -> ApiResult<T> {
        self.path
            .get_str(name)
            .and_then(|text| text.parse().ok())
            .ok_or_else(|| ApiError::not_found(noun))
    }

    pub fn text(&self, name: &str) -> String {
        self.query.get(name).unwrap_or_default()
    }

    pub fn option<T: FromStr<Err: Display>>(&self, name: &str) -> ApiResult<Option<T>> {
        let text = self
            .query
            .get_str(name)
            .filter(|text| !text.trim().is_empty());
        text.map(|text| {
            text.parse()
                .map_err(|problem| ApiError::invalid(name, problem))
        })
        .transpose()
    }

    pub fn without(&self, name: &str) -> Self {
        let mut address = self.clone();
        address.query.remove(name);
        address
    }

    /// This query string with one parameter changed. Any change but to `page` returns to the first page.
    pub fn with(&self, name: &'static str, value: &str) -> String {
        let kept = self.without("page").without(name).query.to_query_string();
        match (value, kept.as_str()) {
            ("", "") => "?".into(),
            ("", _) => kept,
            (_, "") => format!("?{name}={}", Url::escape(value)),
            _ => format!("{kept}&{name}={}", Url::escape(value)),
        }
    }

    /// The company that the path names, or else the user's first.
    pub async fn workspace(&self) -> ApiResult<Workspace> {
        let company = self
            .path
            .get_str("company")
            .map(|_| self.segment("company", "Company"))
            .transpose()?;
        get_workspace(GetWorkspace { company }).await
    }
}

/// For a page that is all form. The service refuses the save in any case.
pub fn require_role(workspace: Workspace, role: Role) -> ApiResult<Workspace> {
    let refusal =
        || ErrorCode::Forbidden.because(format!("This page needs the role {role} or a higher one"));
    if workspace.role >= role {
        Ok(workspace)
    } else {
        Err(refusal())
    }
}

pub async fn workspace_of(company_id: CompanyId) -> ApiResult<Workspace> {
    get_workspace(GetWorkspace {
        company: company_id.to_string().parse().ok(),
    })
    .await
}

type Load = Box<dyn Fn(Address) -> BoxFuture<'static, ApiResult<Value>> + Send + Sync>;
type Draw = Box<dyn Fn(&Value, Address) -> ApiResult<AnyView> + Send + Sync>;

/// A page inside the app's shell. `view` runs again after each load; the DOM, and so any typed text, is kept.
pub fn page<T, F, V>(
    load: fn(Address) -> F,
    view: impl Fn(&Workspace, T, Address) -> V + Send + Sync + 'static,
) -> AnyView
where
    T: Serialize + DeserializeOwned + 'static,
    F: Future<Output = ApiResult<(Workspace, T)>> + Send + 'static,
    V: IntoView + 'static,
{
    bare_page(load, move |(workspace, data), address| {
        shell(&workspace, view(&workspace, data, address).into_any())
    })
}

/// A page that draws its own frame.
pub fn bare_page<T, F, V>(
    load: fn(Address) -> F,
    view: impl Fn(T, Address) -> V + Send + Sync + 'static,
) -> AnyView
where
    T: Serialize + DeserializeOwned + 'static,
    F: Future<Output = ApiResult<T>> + Send + 'static,
    V: IntoView + 'static,
{
    untyped_page(
        Box::new(move |address| load(address).map(|data| encode(&data?)).boxed()),
        Box::new(move |data, address| Ok(view(decode(data)?, address).into_any())),
    )
}

/// Not generic, so that the WASM holds it once.
fn untyped_page(load: Load, draw: Draw) -> AnyView {
    let screen = screen();
    let address = Address::current();
    let load = StoredValue::new(load);
    let draw = StoredValue::new(draw);
    let request = Memo::new(move |_| (address(), screen.revision.get()));
    // What is on the page, and whether it is on its left side.
    let shown = StoredValue::new((None::<(Address, Value)>, false));
    let fetch = move |address: Address| {
        let loading = load.try_with_value(|load| load(address.clone()));
        async move {
            let error = match loading?.await {
                Ok(data) => return Some(json!({ "data": data })),
                Err(error) => error,
            };
            // A lost connection or an ended session must not take away what is being typed.
            let passing = error.status() == 401 || error.status() >= 500;
            let held = shown
                .try_get_value()?
                .0
                .filter(|(at, held)| passing && *at == address && held.get("data").is_some());
            Some(match held {
                Some((_, held)) => held,
                None => json!({ "problem": Problem::around(error).await }),
            })
        }
    };
    let loaded = Resource::new(
        move || request.get(),
        move |(address, _)| fetch(address).map(Option::unwrap_or_default),
    );
    Effect::new(move || {
        loaded.with(|data| {
            screen
                .watched
                .set(data.as_ref().map(live::watchable).unwrap_or_default())
        })
    });
    live::after_each_change(
        move || screen.stale.track(),
        async move || {
            live::sleep(SETTLING_TIME).await;
            let Some(asked) = request.try_get_untracked() else {
                return;
            };
            let before = loaded.await;
            let fresh = fetch(asked.0.clone()).await;
            if request.try_get_untracked() == Some(asked)
                && fresh.as_ref().is_some_and(|fresh| *fresh != before)
            {
                loaded.set(fresh);
            }
        },
    );
    let content = move || {
        Suspend::new(async move {
            let loaded = loaded.await;
            let address = untrack(address);
            let drawn = match loaded.get("data") {
                Some(data) => {
                    untrack(|| draw.read_value()(data, address.clone())).map_err(Problem::bare)
                }
                None => Err(decode(&loaded["problem"]).unwrap_or_else(Problem::bare)),
            };
            let content = drawn.map_or_else(|problem| Either::Right(problem.view()), Either::Left);
            // Switching sides discards the DOM, so that a draft never follows its author to another task.
            let (last, side) = &mut *shown.write_value();
            *side ^= last.as_ref().is_some_and(|(at, _)| at.path != address.path);
            *last = Some((address, loaded));
            if *side {
                Either::Left(content)
            } else {
                Either::Right(content)
            }
        })
    };
    view! { <Transition set_pending=screen.loading>{content}</Transition> }.into_any()
}
