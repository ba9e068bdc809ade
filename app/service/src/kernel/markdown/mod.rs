//! Reads Markdown: as HTML for a page, as words for a snippet, and for what it mentions or embeds.

mod checklists;
mod embeds;
mod html;
mod links;
mod mentions;
mod parsing;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use checklists::with_tick;
pub(crate) use embeds::embedded_files;
pub(crate) use html::{render, render_all};
pub(crate) use links::identifiers;
pub(crate) use mentions::{may_mention_people, mentioned_people, with_bare_mentions};
pub(crate) use text::{outside_code, plain};
