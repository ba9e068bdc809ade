//! Shows a query: a placeholder while it loads, then its data or why there is none.

use std::sync::Arc;

use foldback_api::set_page_status;
use leptos::either::EitherOf3;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::ShellResource;
use super::any_data::{AnySignal, Data, typed_signal};
use super::loader::{Loader, State};
use super::query::Query;
use crate::components::{InlineProblem, Problem, Skeleton};
use crate::store::use_store;

/// Marks what is drawn from loaded data. The server and the browser would not agree on the order of resources that
/// are made there, so queries there make none.
#[derive(Clone, Copy)]
pub(super) struct InsideLoaded;

/// `children` runs once, when the data first arrives. Later loads only change the signal that it is given.
#[component]
pub fn Loaded<T, F, V>(
    query: Query<T>,
    /// Says a failure in one line, and not as a whole page. A query inside another's `Loaded` always does.
    #[prop(optional)]
    inline: bool,
    #[prop(optional, into)] fallback: Option<ViewFn>,
    children: F,
) -> impl IntoView
where
    T: Data,
    F: Fn(Signal<T>) -> V + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let draw = move |signal: &AnySignal| {
        let data = typed_signal::<T>(signal)?.clone();
        Some(children(data.into()).into_any())
    };
    loaded(query.loader, inline, fallback, Arc::new(draw))
}

type Draw = Arc<dyn Fn(&AnySignal) -> Option<AnyView> + Send + Sync>;

fn loaded(query: Loader, inline: bool, fallback: Option<ViewFn>, children: Draw) -> AnyView {
    let inline = inline || use_context::<InsideLoaded>().is_some();
    let fallback = fallback.unwrap_or_else(|| ViewFn::from(Skeleton));
    let retry = Callback::new(move |()| spawn_local(query.refresh()));
    let content = ViewFn::from(move || {
        let fallback = fallback.clone();
        let children = children.clone();
        move || match query.state.get() {
            State::Loading => EitherOf3::A(fallback.run()),
            State::Ready(data) => {
                provide_context(InsideLoaded);
                EitherOf3::B(untrack(|| children(&data).unwrap_or_else(|| ().into_any())))
            }
            State::Failed(error) if inline => {
                EitherOf3::C(view! { <InlineProblem error retry /> }.into_any())
            }
            State::Failed(error) => EitherOf3::C(view! { <Problem error retry /> }.into_any()),
        }
    });
    let Some(first_load) = query.first_load else {
        return content.run();
    };

    let store = use_store();
    let shell = use_context::<ShellResource>();
    let rendered = Suspend::new(async move {
        if let Some(ShellResource(shell)) = shell
            && let Ok(shell) = shell.await
        {
            store.set_shell(shell);
        }
        let reply = first_load.await;
        if let Err(error) = &reply {
            set_page_status(error.status());
        }
        query.settle(reply);
        content.run()
    });
    view! { <Suspense>{rendered}</Suspense> }.into_any()
}

/// A part of some data, which tells its readers only when that part changes.
///
/// A view or an effect that reads both a memo and a part of it must read the memo first. In the other order, Leptos
/// does not run it again when only the memo changes.
pub fn part<T, P>(data: Signal<T>, pick: impl Fn(&T) -> P + Send + Sync + 'static) -> Signal<P>
where
    T: Send + Sync + 'static,
    P: PartialEq + Send + Sync + 'static,
{
    Memo::new(move |_| data.with(&pick)).into()
}
