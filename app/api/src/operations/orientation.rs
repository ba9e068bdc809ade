use foldback_model::companies::{GetCompany};
use foldback_model::orientation::{HiringOptions, Identity};

operations! {
    tag "agents":

    /// Learn who you are: your agent, your company, the person whom you act for, your run and its task, and whether you are contained.
    GET "/companies/{companyId}/who-am-i" 200
        orientation::who_am_i(GetCompany) -> Identity, tool;
    /// Learn which engines, model connections and commands a new agent can be given. For those who may hire.
    GET "/companies/{companyId}/hiring-options" 200
        orientation::get_hiring_options(GetCompany) -> HiringOptions, tool;
}
