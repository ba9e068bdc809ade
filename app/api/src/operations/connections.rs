use foldback_model::companies::GetCompany;
use foldback_model::connections::{CreateConnection, ModelConnection, ReplaceConnection, UpdateConnection};
use foldback_model::{ConnectionId, Done, RecordPath};

operations! {
    tag "models":

    /// Add a model connection. Its key is stored encrypted, and is never shown again. For admins.
    POST "/companies/{companyId}/model-connections" 201
        connections::create_model_connection(CreateConnection) -> ModelConnection;
    /// List the model connections, oldest first. For people, and for agents that may hire.
    GET "/companies/{companyId}/model-connections" 200
        connections::list_model_connections(GetCompany) -> Vec<ModelConnection>;
    /// Change a model connection's name or prices. For admins.
    PATCH "/model-connections/{id}" 200
        connections::update_model_connection(UpdateConnection) -> ModelConnection;
    /// Make a successor with a new key or address, and move each agent to it by a revision in your name. For admins.
    POST "/model-connections/{id}/replace" 201
        connections::replace_model_connection(ReplaceConnection) -> ModelConnection;
    /// Delete a model connection with its key. Refused with 409 while a working agent names it. For admins.
    DELETE "/model-connections/{id}" 200
        connections::delete_model_connection(RecordPath<ConnectionId>) -> Done;
}
