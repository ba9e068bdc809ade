//! Recognises the paths by which a text embeds one of our own files, such as `/api/assets/<id>/content`.

use std::collections::HashSet;

use foldback_model::FileId;
use uuid::fmt::Hyphenated;

const ROUTES: [&str; 2] = ["/api/assets/", "/api/attachments/"];

/// The files whose paths occur anywhere in these texts.
pub(crate) fn embedded_files(texts: &[&str]) -> HashSet<FileId> {
    let mut ids = HashSet::new();
    for text in texts {
        for (start, _) in text.match_indices("/api/a") {
            if let Some((id, _)) = split_file_path(&text[start..]) {
                ids.insert(id);
            }
        }
    }
    ids
}

/// Whether the address is a file's path and nothing more. Anything after it could lead to another route.
pub(super) fn is_file_path(address: &str) -> bool {
    matches!(split_file_path(address), Some((_, "")))
}

/// If the text starts with a file's path: the file, and the text after the path.
fn split_file_path(text: &str) -> Option<(FileId, &str)> {
    let rest = ROUTES.iter().find_map(|route| text.strip_prefix(route))?;
    let (id, rest) = rest.split_at_checked(Hyphenated::LENGTH)?;
    let id = id.parse().ok()?;
    let rest = rest.strip_prefix("/content")?;
    Some((id, rest))
}
