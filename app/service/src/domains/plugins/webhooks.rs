//! A plugin's webhooks. Each is a receiver with one channel, and so gets open work only.

use foldback_model::messaging::{MessageKind, NewReceiver, PutChannel, Receiver, ReceiverKind};
use foldback_model::plugins::Capability;
use foldback_model::{ApiError, ApiResult, CompanyId, Done, ErrorCode, ReceiverId};
use sqlx::PgConnection;

use super::registry;
use crate::domains::messaging::channels;
use crate::domains::messaging::receivers::{self, Draft};
use crate::kernel::{Lock, Member, Permission, PluginCaller};

const MAX_WEBHOOKS: usize = 10;

pub(crate) async fn add_webhook(
    plugin: &PluginCaller,
    company_id: CompanyId,
    url: &str,
    events: Vec<MessageKind>,
) -> ApiResult<NewReceiver> {
    let caller = plugin.with(Capability::Read, company_id)?;
    let mut change = caller
        .change(company_id, Lock::Exclusive, Permission::Reader)
        .await?;
    let existing = load(&mut change.tx, &change.member, plugin).await?;
    if existing.len() >= MAX_WEBHOOKS {
        return Err(
            ErrorCode::TooMany.because(format!("A plugin has at most {MAX_WEBHOOKS} webhooks"))
        );
    }

    let id = ReceiverId::random();
    let name = registry::find(&mut change, plugin.id()).await?.name;
    let draft = Draft {
        id,
        kind: ReceiverKind::Webhook,
        name: &name,
        url,
        token: None,
        plugin_id: Some(plugin.id()),
    };
    let secret = receivers::insert(caller, &mut change, draft).await?;
    let channel = PutChannel {
        id,
        address: name.parse().map_err(ApiError::internal)?,
        events,
        digest: None,
        digest_hour: None,
    };
    channels::save(&mut change, &channel).await?;
    let receiver = receivers::find(&mut change, id).await?;
    change.commit().await?;
    Ok(NewReceiver { receiver, secret })
}

pub(crate) async fn list_webhooks(
    plugin: &PluginCaller,
    company_id: CompanyId,
) -> ApiResult<Vec<Receiver>> {
    let caller = plugin.with(Capability::Read, company_id)?;
    let member = caller.member(company_id, Permission::Reader)?;
    let mut db = caller.pool().acquire().await?;
    load(&mut db, &member, plugin).await
}

pub(crate) async fn remove_webhook(
    plugin: &PluginCaller,
    company_id: CompanyId,
    id: ReceiverId,
) -> ApiResult<Done> {
    let caller = plugin.with(Capability::Read, company_id)?;
    let mut change = caller
        .change(company_id, Lock::Exclusive, Permission::Reader)
        .await?;
    let receiver = receivers::find(&mut change, id).await?;
    if receiver.plugin_id != Some(plugin.id()) {
        return Err(receivers::missing());
    }
    receivers::remove(change, id).await
}

async fn load(
    db: &mut PgConnection,
    member: &Member,
    plugin: &PluginCaller,
) -> ApiResult<Vec<Receiver>> {
    let mut receivers = receivers::load(db, member, None).await?;
    receivers.retain(|receiver| receiver.plugin_id == Some(plugin.id()));
    Ok(receivers)
}
