//! A plugin's subscriptions to events.

use foldback_model::companies::GetCompany;
use foldback_model::messaging::{MessageKind, NewReceiver, Receiver};
use foldback_model::plugin_host::{Subscribe, Unsubscribe};
use foldback_model::{ApiResult, Done};

use crate::domains::plugins;
use crate::kernel::PluginCaller;

pub async fn host_subscribe(plugin: &PluginCaller, input: Subscribe) -> ApiResult<NewReceiver> {
    let events = input.events.unwrap_or(MessageKind::EVENTS.into());
    plugins::add_webhook(plugin, input.company_id, &input.url, events).await
}

pub async fn host_list_webhooks(
    plugin: &PluginCaller,
    input: GetCompany,
) -> ApiResult<Vec<Receiver>> {
    plugins::list_webhooks(plugin, input.company_id).await
}

pub async fn host_unsubscribe(plugin: &PluginCaller, input: Unsubscribe) -> ApiResult<Done> {
    plugins::remove_webhook(plugin, input.company_id, input.id).await
}
