use foldback_model::accounts::{GetHealth, Health, Readiness};

operations! {
    tag "accounts":

    /// Check that the server and its database answer.
    GET "/health" 200
        maintenance::get_health(GetHealth) -> Health;

    tag "maintenance":

    /// Check that this server reaches a database that is not read-only, and its file store.
    GET "/ready" 200
        maintenance::get_readiness(GetHealth) -> Readiness;
}
