//! A plugin's webhooks. Each is a receiver with one channel, and so gets open work only.

use foldback_model::Capability::Read;
use foldback_model::{
    ApiError, ApiResult, Done, ErrorCode, GetCompany, MessageKind, NewReceiver, PutChannel,
    Receiver, ReceiverKind, Subscribe, Unsubscribe,
};
use uuid::Uuid;

use crate::access::{Lock, Need};
use crate::chat::channels;
use crate::chat::receivers::{self, Draft};
use crate::{PluginCaller, plugins};

const MAX_WEBHOOKS: usize = 10;

pub async fn host_subscribe(plugin: &PluginCaller, input: Subscribe) -> ApiResult<NewReceiver> {
    let caller = plugin.with(Read, input.company_id)?;
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Reader)
        .await?;
    if own(
        plugin,
        receivers::load(&mut change.tx, &change.member, None).await?,
    )
    .len()
        >= MAX_WEBHOOKS
    {
        return Err(
            ErrorCode::TooMany.because(format!("A plugin has at most {MAX_WEBHOOKS} webhooks"))
        );
    }
    let id = Uuid::new_v4();
    let name = plugins::find(&mut change, plugin.id()).await?.name;
    let draft = Draft {
        id,
        kind: ReceiverKind::Webhook,
        name: &name,
        url: &input.url,
        token: None,
        plugin_id: Some(plugin.id()),
    };
    let secret = receivers::insert(caller, &mut change, draft).await?;
    let events = input.events.unwrap_or(MessageKind::EVENTS.into());
    let address = name.parse().map_err(ApiError::internal)?;
    channels::save(
        &mut change,
        &PutChannel {
            id,
            address,
            events,
            digest: None,
            digest_hour: None,
        },
    )
    .await?;
    let receiver = receivers::find(&mut change, id).await?;
    change.commit().await?;
    Ok(NewReceiver { receiver, secret })
}

pub async fn host_list_webhooks(
    plugin: &PluginCaller,
    input: GetCompany,
) -> ApiResult<Vec<Receiver>> {
    let caller = plugin.with(Read, input.company_id)?;
    let member = caller.member(input.company_id, Need::Reader)?;
    Ok(own(
        plugin,
        receivers::load(&mut *caller.pool().acquire().await?, &member, None).await?,
    ))
}

pub async fn host_unsubscribe(plugin: &PluginCaller, input: Unsubscribe) -> ApiResult<Done> {
    let mut change = plugin
        .with(Read, input.company_id)?
        .change(input.company_id, Lock::Exclusive, Need::Reader)
        .await?;
    if receivers::find(&mut change, input.id).await?.plugin_id != Some(plugin.id()) {
        return Err(receivers::missing());
    }
    receivers::remove(change, input.id).await
}

fn own(plugin: &PluginCaller, receivers: Vec<Receiver>) -> Vec<Receiver> {
    receivers
        .into_iter()
        .filter(|receiver| receiver.plugin_id == Some(plugin.id()))
        .collect()
}
