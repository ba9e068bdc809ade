use foldback_model::messaging::{Channel, ChatIdentity, ConfirmIdentity, CreateReceiver, Delivery, LinkIdentity, ListDeliveries, NewReceiver, Publish, PutChannel, Receiver, SendDigest, UpdateReceiver};
use foldback_model::{ChannelId, DeliveryId, Done, ReceiverId, RecordPath};
use foldback_model::companies::{GetCompany};
use foldback_model::issues::{ListOnIssue};

operations! {
    tag "chat":

    /// Connect a Slack workspace or a webhook. For admins.
    POST "/companies/{companyId}/receivers" 201
        messaging::create_receiver(CreateReceiver) -> NewReceiver;
    /// List where messages can be sent.
    GET "/companies/{companyId}/receivers" 200
        messaging::list_receivers(GetCompany) -> Vec<Receiver>;
    /// Disable or enable a receiver, or replace its bot token. For admins.
    PATCH "/receivers/{id}" 200
        messaging::update_receiver(UpdateReceiver) -> Receiver;
    /// Delete a receiver with its channels, identities and deliveries. For admins.
    DELETE "/receivers/{id}" 200
        messaging::delete_receiver(RecordPath<ReceiverId>) -> Done;

    /// Add a channel. Refused with 409 if the receiver has one with this address. For admins.
    POST "/receivers/{id}/channels" 201
        messaging::add_channel(PutChannel) -> Channel;
    /// Add a channel, or replace the subscriptions of the one with this address. For admins.
    PUT "/receivers/{id}/channels" 200
        messaging::put_channel(PutChannel) -> Channel;
    /// Delete a channel with its deliveries. For admins.
    DELETE "/channels/{id}" 200
        messaging::delete_channel(RecordPath<ChannelId>) -> Done;
    /// Send a channel a digest now, besides those on its schedule. For admins.
    POST "/channels/{id}/digest" 202
        messaging::send_digest(SendDigest) -> Done;

    /// Name your address with a receiver, and have a code sent there.
    PUT "/receivers/{id}/identity" 200
        messaging::link_identity(LinkIdentity) -> ChatIdentity;
    /// Prove with the code that the address is yours.
    POST "/receivers/{id}/identity/confirm" 200
        messaging::confirm_identity(ConfirmIdentity) -> ChatIdentity;
    /// Stop direct messages to you through this receiver.
    DELETE "/receivers/{id}/identity" 200
        messaging::unlink_identity(RecordPath<ReceiverId>) -> Done;

    tag "outbox":

    /// Queue a task, a comment or a run's output for a channel or for people. Access is checked when it is sent.
    POST "/issues/{id}/publications" 202
        messaging::publish(Publish) -> Vec<Delivery>;
    /// List what was sent from a task by hand, newest first.
    GET "/issues/{id}/publications" 200
        messaging::list_publications(ListOnIssue) -> Vec<Delivery>;
    /// List the outbox, newest first. It holds no text. For admins.
    GET "/companies/{companyId}/deliveries" 200
        messaging::list_deliveries(ListDeliveries) -> Vec<Delivery>;
    /// Try a waiting or failed message again now. For admins.
    POST "/deliveries/{id}/retry" 202
        messaging::retry_delivery(RecordPath<DeliveryId>) -> Done;
}
