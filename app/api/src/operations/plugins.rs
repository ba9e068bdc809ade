use foldback_model::companies::{GetCompany};
use foldback_model::plugins::{Plugin, PluginWithToken, RegisterPlugin, UpdatePlugin};
use foldback_model::{PluginId, RecordPath};

operations! {
    tag "plugins":

    /// Register a plugin, and get its token. For admins.
    POST "/companies/{companyId}/plugins" 201
        plugins::register_plugin(RegisterPlugin) -> PluginWithToken;
    /// List the plugins. For admins.
    GET "/companies/{companyId}/plugins" 200
        plugins::list_plugins(GetCompany) -> Vec<Plugin>;
    /// Set a plugin's capabilities, or disable it. For admins.
    PATCH "/plugins/{id}" 200
        plugins::update_plugin(UpdatePlugin) -> Plugin;
    /// Replace a plugin's token. The old one ends at once. For admins.
    POST "/plugins/{id}/rotate-token" 200
        plugins::rotate_plugin_token(RecordPath<PluginId>) -> PluginWithToken;
}
