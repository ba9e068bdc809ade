//! Plugins: programs that call the API with a token of their own, and can read open work only.

mod registry;
mod webhooks;

pub use registry::{list_plugins, register_plugin, rotate_plugin_token, update_plugin};
pub(crate) use webhooks::{add_webhook, list_webhooks, remove_webhook};
