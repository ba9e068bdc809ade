//! What a page shows when it could not load.

use foldback_api::{get_me, get_workspace, set_page_status};
use foldback_model::accounts::{GetMe, Me};
use foldback_model::companies::Role;
use foldback_model::overview::{GetWorkspace, Workspace};
use foldback_model::{ApiError, ErrorCode};
use icondata_lu::{LuCloudOff, LuLock, LuSearchX, LuTriangleAlert};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use leptos_router::location::Url;

use crate::components::{Button, icon};
use crate::pages::BreakGlass;
use crate::screen::{SIGNED_OUT, Then};
use crate::shell::{Doorway, shell};

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Problem {
    error: ApiError,
    /// Always the user's first company, so that it says nothing of what was asked for.
    workspace: Option<Box<Workspace>>,
    /// Whether a task was not found, and the user is an admin of any company.
    offers_break_glass: bool,
}

impl Problem {
    pub fn bare(error: ApiError) -> Self {
        Self {
            error,
            workspace: None,
            offers_break_glass: false,
        }
    }

    pub async fn around(error: ApiError) -> Self {
        set_page_status(error.status());
        let is_admin = |me: Me| {
            me.memberships
                .iter()
                .any(|membership| membership.membership_role >= Role::Admin)
        };
        let offers_break_glass =
            error == ApiError::not_found("Task") && get_me(GetMe {}).await.is_ok_and(is_admin);
        Self {
            error,
            offers_break_glass,
            workspace: get_workspace(GetWorkspace::default())
                .await
                .ok()
                .map(Box::new),
        }
    }

    pub fn view(self) -> AnyView {
        let path = use_location().pathname.get_untracked();
        let link = |label: &'static str, href: &str| {
            view! {
                <a class="button" href=href.to_owned()>
                    {label}
                </a>
            }
            .into_any()
        };
        let home = || link("Go to your tasks", "/");
        let (glyph, hint, way_on) = match (self.error.code, &self.workspace) {
            (ErrorCode::Unauthenticated, _) => (
                LuLock,
                SIGNED_OUT,
                link("Sign in", &format!("/sign-in?next={}", Url::escape(&path))),
            ),
            (ErrorCode::NotFound, None) if self.error == ApiError::not_found("Company") => (
                LuSearchX,
                "You are in no company. Ask for an invitation, or start one.",
                link("Create a company", "/companies/new"),
            ),
            (ErrorCode::NotFound, Some(_)) => (
                LuSearchX,
                "It does not exist, or it is not shared with you.",
                home(),
            ),
            (ErrorCode::Unavailable | ErrorCode::Internal, _) => (
                LuCloudOff,
                "Nothing was changed.",
                view! { <Button action=async || Ok(Then::Refresh)>"Try again"</Button> }.into_any(),
            ),
            _ => (LuTriangleAlert, "", home()),
        };
        let content = view! {
            <Title text="Foldback" />
            <div class="mx-auto grid max-w-md justify-items-center gap-3 py-4 text-center in-[#content]:pt-16">
                <span class="rounded-full bg-hover p-3 text-lg text-soft">{icon(glyph)}</span>
                <h1>{self.error.error}</h1>
                <p class="text-soft">{hint}</p>
                {way_on}
            </div>
            {(self.offers_break_glass && path.starts_with("/issues/")).then(BreakGlass)}
        };
        match self.workspace {
            Some(workspace) => shell(&workspace, content.into_any()),
            None => view! { <Doorway>{content}</Doorway> }.into_any(),
        }
    }
}
