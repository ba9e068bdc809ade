//! A picker as the one dialog takes it, whatever the type of its values.

use std::sync::Arc;

use foldback_model::ApiError;
use futures::FutureExt;
use futures::future::{pending, ready};
use leptos::prelude::*;

use super::picker::{AnyValue, Item, MAX_SHOWN, Offer, Search};

/// A picker that knows what to do with a choice.
pub struct Prompt {
    pub(super) label: String,
    pub(super) options: Vec<Item<AnyValue>>,
    pub(super) search: Option<Search<AnyValue>>,
    pub(super) offer: Option<Offer<AnyValue>>,
    pub(super) footer: Option<ViewFn>,
    pub(super) is_same: fn(&AnyValue, &AnyValue) -> bool,
    pub(super) is_ticked: Box<dyn Fn(&AnyValue) -> bool + Send + Sync>,
    pub(super) choose: Box<dyn Fn(&AnyValue) + Send + Sync>,
    pub(super) stays_open: bool,
}

impl Prompt {
    /// Stands under the options.
    pub fn footer(mut self, footer: impl Into<ViewFn>) -> Self {
        self.footer = Some(footer.into());
        self
    }

    /// Takes keys, and says that it is searching.
    pub(super) fn waiting(label: &str) -> Self {
        Self {
            label: label.into(),
            options: Vec::new(),
            search: Some(Arc::new(|_| pending().boxed_local())),
            offer: None,
            footer: None,
            is_same: |_, _| false,
            is_ticked: Box::new(|_| false),
            choose: Box::new(|_| ()),
            stays_open: false,
        }
    }

    /// Shows the error, whatever is typed.
    pub(super) fn failed(label: &str, error: ApiError) -> Self {
        Self {
            search: Some(Arc::new(move |_| ready(Err(error.clone())).boxed_local())),
            ..Self::waiting(label)
        }
    }

    /// The option to start on.
    pub(super) fn start(&self) -> usize {
        let mut options = self.options.iter().take(MAX_SHOWN);
        let ticked = untrack(|| options.position(|item| (self.is_ticked)(&item.value)));
        ticked.filter(|_| !self.stays_open).unwrap_or_default()
    }
}
