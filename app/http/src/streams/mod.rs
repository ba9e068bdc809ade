//! The rows of the operation table that are not JSON both ways, and so have no server function.

mod download;
mod export;
mod inspection;
mod mcp;
mod socket;
mod upload;

use std::sync::LazyLock;

use axum::http::Method;
use foldback_model::{Attachment, Frame};

use super::operation::Transport;
use super::{Gate, Operation, Route};
pub use inspection::{PERMIT_HEADER, Permits};
pub use mcp::tools;

fn route(
    name: &'static str,
    method: Method,
    path: &'static str,
    status: u16,
    doc: &'static str,
) -> Route {
    Route {
        name,
        subject: "streams",
        doc,
        method,
        path,
        status,
        gate: Gate::Member,
    }
}

pub fn streams() -> &'static [Operation] {
    static ALL: LazyLock<[Operation; 9]> = LazyLock::new(|| {
        let get = || Method::GET;
        let post = || Method::POST;
        let attach = "Attach a file to a task. `issueCommentId` may name one of its comments.";
        let draft =
            "Upload a draft image. It is yours alone until you embed its `contentPath` in a task.";
        let fetch = "Download a file, or the part that `Range` names. `If-Range` and `If-None-Match` take its `ETag`.";
        let listen = "Open a WebSocket that tells of each change that you can read.";
        let export = "Export the tasks that you can read as JSON Lines, with their comments, decisions and runs.";
        let review =
            "Export the reasons on the private tasks that you manage, as a JSON array or as CSV.";
        let inspect = "Read with a signed inspection permit, past task access. Off unless the operator enables it.";
        let tools = "Call the MCP server, over streamable HTTP.";
        [
            Operation::streaming::<_, serde_json::Value, _>(
                Route {
                    gate: Gate::Public,
                    ..route(
                        "inspect",
                        post(),
                        "/api/customer-success/v1/read",
                        200,
                        inspect,
                    )
                },
                Transport::Inspection,
                inspection::read,
            ),
            Operation::streaming::<_, (), _>(
                route(
                    "export_training_data",
                    get(),
                    "/api/companies/{companyId}/training-export",
                    200,
                    export,
                ),
                Transport::Download,
                export::training_data,
            ),
            Operation::streaming::<_, (), _>(
                route(
                    "export_access_review",
                    get(),
                    "/api/companies/{companyId}/access-review",
                    200,
                    review,
                ),
                Transport::Download,
                export::access_review,
            ),
            Operation::streaming::<_, serde_json::Value, _>(
                route("call_mcp", post(), "/api/mcp", 200, tools),
                Transport::Mcp,
                mcp::serve,
            ),
            Operation::streaming::<_, Attachment, _>(
                route(
                    "upload_attachment",
                    post(),
                    "/api/companies/{companyId}/issues/{id}/attachments",
                    201,
                    attach,
                ),
                Transport::Upload,
                upload::attachment,
            ),
            Operation::streaming::<_, Attachment, _>(
                route(
                    "upload_image",
                    post(),
                    "/api/companies/{companyId}/assets/images",
                    201,
                    draft,
                ),
                Transport::Upload,
                upload::image,
            ),
            Operation::streaming::<_, (), _>(
                route(
                    "download_attachment",
                    get(),
                    "/api/attachments/{id}/content",
                    200,
                    fetch,
                ),
                Transport::Download,
                download::file,
            ),
            Operation::streaming::<_, (), _>(
                route(
                    "download_asset",
                    get(),
                    "/api/assets/{id}/content",
                    200,
                    fetch,
                ),
                Transport::Download,
                download::file,
            ),
            Operation::streaming::<_, Frame, _>(
                route(
                    "open_socket",
                    get(),
                    "/api/companies/{companyId}/events/ws",
                    101,
                    listen,
                ),
                Transport::Socket,
                socket::open,
            ),
        ]
    });
    &*ALL
}
