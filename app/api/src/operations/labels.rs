use foldback_model::companies::GetCompany;
use foldback_model::labels::{CreateLabel, Label, LabelUsage, ListLabels, UpdateLabel};
use foldback_model::{LabelId, RecordPath};

operations! {
    tag "labels":

    /// List the company's labels, by name. A task takes their ids as `labelIds`.
    GET "/companies/{companyId}/labels" 200
        labels::list_labels(ListLabels) -> Vec<Label>, tool;
    /// Create a label. Everyone in the company can read it.
    POST "/companies/{companyId}/labels" 201
        labels::create_label(CreateLabel) -> Label, tool;
    /// Rename or recolour a label. For whoever made it, or an admin.
    PATCH "/labels/{id}" 200
        labels::update_label(UpdateLabel) -> Label;
    /// Delete a label, and take it off every task. For whoever made it, or an admin.
    DELETE "/labels/{id}" 200
        labels::delete_label(RecordPath<LabelId>) -> Label;
    /// List the labels, each with how many of the tasks that you can read have it.
    GET "/companies/{companyId}/label-usage" 200
        overview::list_label_usage(GetCompany) -> Vec<LabelUsage>, internal, heavy_read;
}
