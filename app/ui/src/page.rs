//! The one way in which a page loads its data, and shows that it could not.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use foldback_api::{get_me, get_workspace, set_page_status};
use foldback_model::{ApiError, ApiResult, ErrorCode, GetMe, GetWorkspace, Me, Role, Workspace};
use leptos::either::Either;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_location, use_params_map, use_query_map};
use leptos_router::location::Url;
use leptos_router::params::ParamsMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use uuid::Uuid;

use crate::live;
use crate::pages::BreakGlass;
use crate::screen::screen;
use crate::shell::{Doorway, shell};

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
        let (path, query) = (use_params_map(), use_query_map());
        move || Self { path: path.get(), query: query.get() }
    }

    /// A path segment. One that cannot name a `noun` names a missing one.
    pub fn segment<T: FromStr>(&self, name: &str, noun: &str) -> ApiResult<T> {
        self.path.get_str(name).and_then(|text| text.parse().ok()).ok_or_else(|| ApiError::not_found(noun))
    }

    pub fn text(&self, name: &str) -> String {
        self.query.get(name).unwrap_or_default()
    }

    pub fn option<T: FromStr<Err: Display>>(&self, name: &str) -> ApiResult<Option<T>> {
        let text = self.query.get_str(name).filter(|text| !text.trim().is_empty());
        text.map(|text| text.parse().map_err(|problem| ApiError::invalid(name, problem))).transpose()
    }

    /// This query string with one parameter changed. Any change but to `page` returns to the first page.
    pub fn with(&self, name: &'static str, value: &str) -> String {
        let mut query = self.query.clone();
        query.remove("page");
        query.remove(name);
        let kept = query.to_query_string();
        match (value, kept.as_str()) {
            ("", "") => "?".into(),
            ("", _) => kept,
            (_, "") => format!("?{name}={}", Url::escape(value)),
            _ => format!("{kept}&{name}={}", Url::escape(value)),
        }
    }

    /// The company that the path names, or else the user's first.
    pub async fn workspace(&self) -> ApiResult<Workspace> {
        let company = self.path.get_str("company").map(|_| self.segment("company", "Company")).transpose()?;
        get_workspace(GetWorkspace { company }).await
    }
}

/// For a page that is all form. The service refuses the save in any case.
pub fn require_role(workspace: Workspace, role: Role) -> ApiResult<Workspace> {
    let refusal = || ErrorCode::Forbidden.because(format!("This page needs the role {role} or a higher one"));
    if workspace.role >= role { Ok(workspace) } else { Err(refusal()) }
}

pub async fn workspace_of(company_id: Uuid) -> ApiResult<Workspace> {
    get_workspace(GetWorkspace { company: company_id.to_string().parse().ok() }).await
}

/// A page inside the app's shell. `view` runs again after each load; the DOM, and so any typed text, is kept.
pub fn page<T, F, V>(
    load: fn(Address) -> F,
    view: impl Fn(&Workspace, T, Address) -> V + Copy + Send + Sync + 'static,
) -> impl IntoView
where
    T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
    F: Future<Output = ApiResult<(Workspace, T)>> + Send + 'static,
    V: IntoView + 'static,
{
    bare_page(load, move |(workspace, data), address| shell(&workspace, view(&workspace, data, address).into_any()))
}

/// A page that draws its own frame.
pub fn bare_page<T, F, V>(
    load: fn(Address) -> F,
    view: impl Fn(T, Address) -> V + Copy + Send + Sync + 'static,
) -> impl IntoView
where
    T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
    F: Future<Output = ApiResult<T>> + Send + 'static,
    V: IntoView + 'static,
{
    let (screen, address) = (screen(), Address::current());
    let request = Memo::new(move |_| (address(), screen.revision.get()));
    let fetch = move |(address, _)| async move {
        match load(address).await {
            Ok(data) => Ok(data),
            Err(error) => Err(Problem::around(error).await),
        }
    };
    let loaded = Resource::new(move || request.get(), fetch);
    Effect::new(move || loaded.with(|data| screen.watched.set(live::watchable(&json!(data)))));
    live::after_each_change(
        move || screen.doubts.track(),
        async move || {
            live::sleep(SETTLING_TIME).await;
            let Some(asked) = request.try_get_untracked() else { return };
            let shown = json!(loaded.await);
            let fresh = fetch(asked.clone()).await;
            // A lost connection or an ended session must not take away what is being typed.
            let passing = |problem: &Problem| problem.error.status() == 401 || problem.error.status() >= 500;
            if !fresh.as_ref().is_err_and(passing)
                && request.try_get_untracked() == Some(asked)
                && json!(fresh) != shown
            {
                loaded.set(Some(fresh));
            }
        },
    );
    let last_shown = StoredValue::new((ParamsMap::new(), false));
    let content = move || {
        Suspend::new(async move {
            let (loaded, address) = (loaded.await, untrack(address));
            // Switching sides discards the DOM, so that a draft never follows its author to another task.
            let side = {
                let (path, side) = &mut *last_shown.write_value();
                *side ^= std::mem::replace(path, address.path.clone()) != address.path;
                *side
            };
            let content = match loaded {
                Ok(data) => Either::Left(untrack(|| view(data, address).into_any())),
                Err(problem) => Either::Right(problem.view()),
            };
            if side { Either::Left(content) } else { Either::Right(content) }
        })
    };
    view! { <Transition>{content}</Transition> }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Problem {
    error: ApiError,
    /// Always the user's first company, so that it says nothing of what was asked for.
    workspace: Option<Box<Workspace>>,
    /// Whether a task was not found, and the user is an admin of any company.
    offers_break_glass: bool,
}

impl Problem {
    async fn around(error: ApiError) -> Self {
        set_page_status(error.status());
        let is_admin = |me: Me| me.memberships.iter().any(|membership| membership.membership_role >= Role::Admin);
        let offers_break_glass = error == ApiError::not_found("Task") && get_me(GetMe {}).await.is_ok_and(is_admin);
        Self { error, offers_break_glass, workspace: get_workspace(GetWorkspace::default()).await.ok().map(Box::new) }
    }

    fn view(self) -> AnyView {
        let location = use_location();
        let here = Url::escape(&location.pathname.get_untracked());
        let (hint, label, href) = match (self.error.code, &self.workspace) {
            (ErrorCode::Unauthenticated, _) => ("Your session has ended.", "Sign in", format!("/sign-in?next={here}")),
            (ErrorCode::NotFound, None) if self.error == ApiError::not_found("Company") => (
                "You are in no company. Ask for an invitation, or start one.",
                "Create a company",
                "/companies/new".into(),
            ),
            (ErrorCode::NotFound, Some(_)) => {
                ("It does not exist, or it is not shared with you.", "Go to your tasks", "/".into())
            }
            _ => ("", "Go to your tasks", "/".into()),
        };
        let on_task_page = self.offers_break_glass && location.pathname.get_untracked().starts_with("/issues/");
        let content = view! {
            <Title text="Foldback" />
            <div class="mx-auto grid max-w-md justify-items-center gap-3 pt-16 pb-4 text-center">
                <h1>{self.error.error}</h1>
                <p class="text-soft">{hint}</p>
                <a class="button" href=href>{label}</a>
            </div>
            {on_task_page.then(BreakGlass)}
        };
        match self.workspace {
            Some(workspace) => shell(&workspace, content.into_any()),
            None => view! { <Doorway>{content}</Doorway> }.into_any(),
        }
    }
}
