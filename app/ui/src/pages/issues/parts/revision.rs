//! A row that opens to an earlier text of a document or a description.

use icondata_lu::LuChevronRight;
use leptos::prelude::*;

use crate::components::Icon;

/// `children` are the words of the closed row.
#[component]
pub fn RevisionRow(
    /// What one of them is called.
    noun: &'static str,
    number: i32,
    text: String,
    /// The button that brings the text back.
    #[prop(into)]
    restore: ViewFn,
    children: Children,
) -> impl IntoView {
    view! {
        <li aria-label=format!("{noun} {number}")>
            <details class="group">
                <summary class="row flex-wrap gap-y-0.5 -outline-offset-2 hover:bg-shade">
                    <Icon
                        glyph=LuChevronRight
                        class="-mr-1 text-soft transition-transform group-open:rotate-90"
                    />
                    <span class="min-w-5 shrink-0 text-soft tabular-nums">
                        {format!("#{number}")}
                    </span>
                    {children()}
                </summary>
                <div class="grid grid-cols-1 justify-items-start gap-3 border-t bg-shade p-3">
                    <p
                        tabindex="0"
                        class="max-h-72 w-full overflow-y-auto font-mono text-xs leading-relaxed whitespace-pre-wrap wrap-anywhere"
                    >
                        {text}
                    </p>
                    {restore.run()}
                </div>
            </details>
        </li>
    }
}
