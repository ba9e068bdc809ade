//! A modal dialog, whose content exists only while it is open.

use icondata_lu::LuX;
use leptos::html;
use leptos::prelude::*;

use super::IconButton;
use crate::dom;

#[component]
pub fn Dialog(
    #[prop(into)] open: Signal<bool>,
    /// Called for Escape and for the close button. It should make `open` false.
    #[prop(into)]
    on_close: Callback<()>,
    #[prop(into)] title: Signal<String>,
    /// `wide`, or `panel` for one that opens beside its button.
    #[prop(optional)]
    class: &'static str,
    /// The button that it opens beside. A press outside then closes it.
    #[prop(optional)]
    anchor: Option<NodeRef<html::Button>>,
    /// Leaves the heading and the padding to the content.
    #[prop(optional)]
    bare: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let frame = move || {
        let dialog = NodeRef::<html::Dialog>::new();
        Effect::new(move |_| {
            let dialog = dialog.get()?;
            dialog.show_modal().ok()?;
            let anchor = anchor?.get_untracked()?;
            dom::place(&dialog, Some(&anchor))
        });
        // Closing it, and not just removing it, gives the focus back.
        on_cleanup(move || {
            if let Some(dialog) = dialog.try_get_untracked().flatten() {
                dialog.close();
            }
        });
        let cancel = move |event: leptos::ev::Event| {
            // A file field that is cancelled sends this event too.
            if event.target() == event.current_target() {
                event.prevent_default();
                on_close.run(());
            }
        };
        let press = move |press: leptos::ev::MouseEvent| {
            if anchor.is_some() && press.target() == press.current_target() {
                on_close.run(());
            }
        };
        let heading =
            (!bare).then(|| view! { <h2 class="pr-8 text-base wrap-anywhere">{title}</h2> });
        view! {
            <dialog
                node_ref=dialog
                aria-label=title
                class=format!("dialog {class}")
                on:cancel=cancel
                on:click=press
            >
                <div class=if bare {
                    ""
                } else {
                    "grid grid-cols-1 gap-4 p-5"
                }>{heading} {children()}</div>
                <IconButton
                    glyph=LuX
                    label="Close"
                    class="absolute top-3 right-3"
                    on:click=move |_| on_close.run(())
                />
            </dialog>
        }
    };
    let is_open = Memo::new(move |_| open.get());
    move || is_open.get().then(|| untrack(&frame))
}
