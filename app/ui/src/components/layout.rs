//! The parts of a page: its bar, its body, sections, tabs and placeholders.

use icondata_lu::LuChevronRight;
use leptos::prelude::*;
use leptos_meta::Title;

use super::Icon;

/// The title of the browser's tab.
#[component]
pub fn PageTitle(#[prop(into)] title: Signal<String>) -> impl IntoView {
    // The head may read this once more after the page has closed.
    let text = move || {
        title
            .try_get()
            .map_or("Foldback".into(), |title| format!("{title} · Foldback"))
    };
    view! { <Title text /> }
}

/// The bar along the top of a page, for a page that puts its heading elsewhere.
#[component]
pub fn TopBar(children: Children) -> impl IntoView {
    view! { <div class="top-bar">{children()}</div> }
}

/// The bar, with the page's heading. Its children are the actions at its end.
#[component]
pub fn PageHeader(
    #[prop(into)] title: Signal<String>,
    /// What stands before the heading, such as `Crumb`s.
    #[prop(optional, into)]
    before: Option<ViewFn>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <PageTitle title />
        <TopBar>
            {before.map(|before| before.run())}
            <h1 class="min-w-0 text-sm font-medium tracking-normal">{title}</h1>
            <div class="ml-auto flex flex-wrap items-center gap-2">
                {children.map(|children| children())}
            </div>
        </TopBar>
    }
}

/// A link to what lies above the page, followed by an arrow.
#[component]
pub fn Crumb(#[prop(into)] href: String, children: Children) -> impl IntoView {
    view! {
        <a class="crumb" href=href>
            {children()}
        </a>
        <Icon glyph=LuChevronRight class="size-3.5 text-soft" />
    }
}

/// A centred column under the bar. `class` may be `narrow` or `wide`.
#[component]
pub fn PageBody(#[prop(optional)] class: &'static str, children: Children) -> impl IntoView {
    view! { <div class=format!("page-body {class}")>{children()}</div> }
}

#[component]
pub fn Section(
    title: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    /// What stands at the end of the heading's line.
    #[prop(optional, into)]
    actions: Option<ViewFn>,
    children: Children,
) -> impl IntoView {
    view! {
        <section aria-label=title class="grid grid-cols-1 content-start gap-2.5">
            <div class="flex min-h-7 flex-wrap items-center gap-2">
                <div class="min-w-0 flex-1 basis-40">
                    <h2>{title}</h2>
                    {hint.map(|hint| view! { <p class="mt-0.5 text-soft">{hint}</p> })}
                </div>
                {actions.map(|actions| actions.run())}
            </div>
            {children()}
        </section>
    }
}

/// One link of a `<nav class="tabs">`.
#[component]
pub fn Tab(
    #[prop(into)] href: Signal<String>,
    #[prop(into)] current: Signal<bool>,
    children: Children,
) -> impl IntoView {
    view! {
        <a
            class="tab"
            data-noscroll=""
            href=href
            aria-current=move || current.get().then_some("page")
        >
            {children()}
        </a>
    }
}

#[component]
pub fn Empty(glyph: icondata_core::Icon, children: Children) -> impl IntoView {
    view! {
        <div class="grid justify-items-center gap-3 px-4 py-12 text-center text-soft">
            <span class="rounded-xl border bg-shade p-2.5 shadow-xs">
                <Icon glyph class="size-5" />
            </span>
            <div class="grid max-w-sm justify-items-center gap-3">{children()}</div>
        </div>
    }
}

/// Shows only when a load is slow enough to notice.
#[component]
pub fn Skeleton() -> impl IntoView {
    view! {
        <div role="progressbar" aria-label="Loading" class="skeleton">
            <span />
            <span />
            <span />
        </div>
    }
}
