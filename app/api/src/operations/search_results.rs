use foldback_model::search::{Extract, Extracted, Search, SearchResults};

operations! {
    tag "search":

    /// Search the tasks, comments, documents, projects and agents that you can read, best match first.
    GET "/companies/{companyId}/search" 200
        search_results::search(Search) -> SearchResults, tool, heavy_read;
    /// Find every occurrence of a text in the tasks that you can read.
    GET "/companies/{companyId}/search/extract" 200
        search_results::extract(Extract) -> Extracted, heavy_read;
}
