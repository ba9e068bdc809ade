//! Controls whose value lives in the URL.

use leptos::prelude::*;

use super::{Field, Picker};
use crate::directory::Options;
use crate::page::Address;
use crate::screen::{Then, screen};

/// The filters of the list at `path`.
pub struct Filters<'a> {
    pub path: String,
    pub address: &'a Address,
}

impl Filters<'_> {
    fn setter(&self, name: &'static str) -> impl Fn(String) + Clone + use<> {
        let screen = screen();
        let address = self.address.clone();
        let path = self.path.clone();
        move |value| {
            screen.follow(Then::Go(format!(
                "{path}{}",
                address.with(name, &value).trim_end_matches('?')
            )))
        }
    }

    pub fn picker(&self, name: &'static str, label: &'static str, options: Options) -> AnyView {
        view! { <Picker label options value=self.address.text(name) pick=self.setter(name) /> }
            .into_any()
    }

    pub fn text(
        &self,
        name: &'static str,
        label: &'static str,
        placeholder: &'static str,
    ) -> AnyView {
        view! {
            <Field
                kind="search"
                label
                placeholder
                value=self.address.text(name)
                commit=self.setter(name)
                certain=true
                task={name == "task"}
            />
        }
        .into_any()
    }
}
