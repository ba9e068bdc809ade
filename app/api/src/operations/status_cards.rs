use foldback_model::status_cards::{CardDryRun, CreateStatusCard, StatusCard, UpdateStatusCard};
use foldback_model::{CardId, Done, RecordPath};
use foldback_model::companies::{GetCompany};

operations! {
    tag "overview":

    /// Save a task query. Everyone in the company sees its name and its filters.
    POST "/companies/{companyId}/status-cards" 201
        status_cards::create_status_card(CreateStatusCard) -> StatusCard;
    /// List all status cards, each with the tasks on it that you can read.
    GET "/companies/{companyId}/status-cards" 200
        status_cards::list_status_cards(GetCompany) -> Vec<StatusCard>, heavy_read;
    /// Read a status card with the tasks on it that you can read.
    GET "/status-cards/{id}" 200
        status_cards::get_status_card(RecordPath<CardId>) -> StatusCard;
    /// Run each of a card's queries by itself.
    GET "/status-cards/{id}/dry-run" 200
        status_cards::dry_run_status_card(RecordPath<CardId>) -> CardDryRun, heavy_read;
    /// Change a status card. For whoever made it, and admins.
    PATCH "/status-cards/{id}" 200
        status_cards::update_status_card(UpdateStatusCard) -> StatusCard;
    /// Delete a status card. For whoever made it, and admins.
    DELETE "/status-cards/{id}" 200
        status_cards::delete_status_card(RecordPath<CardId>) -> Done;
    /// The same as changing the card.
    PUT "/status-cards/{id}/query" 200
        status_cards::set_status_card_query(UpdateStatusCard) -> StatusCard;
}
