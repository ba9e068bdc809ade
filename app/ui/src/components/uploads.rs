//! Sending files, which no server function can carry.

use foldback_model::files::Attachment;
use foldback_model::{ApiResult, ErrorCode};
use gloo_net::http::Request;
use web_sys::{DataTransfer, File, FileList, FormData, HtmlTextAreaElement};

use crate::dom;
use crate::screen::{Screen, Then};

pub async fn upload(path: &str, file: &File) -> ApiResult<Attachment> {
    let failed = || {
        ErrorCode::Unavailable.because(format!(
            "{} did not upload. It may be too large.",
            file.name()
        ))
    };
    let form = FormData::new().map_err(|_| failed())?;
    form.append_with_blob_and_filename("file", file, &file.name())
        .map_err(|_| failed())?;
    let response = Request::post(path)
        .body(form)
        .map_err(|_| failed())?
        .send()
        .await
        .map_err(|_| failed())?;
    if !response.ok() {
        return Err(response.json().await.map_err(|_| failed())?);
    }
    response.json().await.map_err(|_| failed())
}

pub fn files_in(list: Option<FileList>) -> Vec<File> {
    list.iter()
        .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)))
        .collect()
}

/// Uploads pasted or dropped images as drafts, and writes them in at the cursor. False if there was none.
pub fn embed_images(
    screen: Screen,
    area: HtmlTextAreaElement,
    transfer: Option<DataTransfer>,
) -> bool {
    use leptos::prelude::GetUntracked;
    let mut images = files_in(transfer.and_then(|transfer| transfer.files()));
    images.retain(|file| file.type_().starts_with("image/"));
    let Some(company_id) = screen
        .company
        .get_untracked()
        .filter(|_| !images.is_empty())
    else {
        return false;
    };
    screen.act(async move {
        for image in images {
            let draft = upload(
                &format!("/api/companies/{company_id}/assets/images"),
                &image,
            )
            .await?;
            let name = draft
                .original_filename
                .replace(|c: char| "[]\\`<>".contains(c), " ");
            let cursor = area.selection_end().ok().flatten().unwrap_or_default();
            let markdown = format!("![{name}]({})\n", draft.content_path);
            let _ =
                area.set_range_text_with_start_and_end_and_mode(&markdown, cursor, cursor, "end");
            dom::announce(&area, &["input"]);
        }
        Ok(Then::Stay)
    });
    true
}
