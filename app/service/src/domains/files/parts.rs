//! Reads a file in parts that are small enough for a model.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldback_model::files::{FilePart, InlineImage, ReadFile};
use foldback_model::{ApiError, ApiResult};
use futures::TryStreamExt;

use super::{ReadableFile, open_file};
use crate::kernel::Caller;
use crate::kernel::file_store::unavailable;

/// Engines cut a tool's result at 40 to 50 kB, and some at 2,000 lines.
const PART_BYTES: u64 = 32_000;
const PART_LINES: usize = 1_500;
const MAX_IMAGE_BYTES: u64 = 2 << 20;
/// How many bytes of a character can follow its first.
const MAX_CONTINUATION: u64 = 3;

pub async fn read_file(caller: &Caller, input: ReadFile) -> ApiResult<FilePart> {
    let file = open_file(caller, input.id).await?;
    let size = file.attachment.byte_size.cast_unsigned();
    let offset = input.offset.unwrap_or(0);
    if offset > size {
        let problem = format!("must be at most {size}, the size of the file");
        return Err(ApiError::invalid("offset", problem));
    }
    let mut part = FilePart {
        file: file.attachment.clone(),
        text: None,
        next_offset: None,
        image: None,
    };

    let head = bytes_of(&file, 0..size.min(12)).await?;
    if let Some(content_type) = image_type(&head) {
        if size <= MAX_IMAGE_BYTES {
            part.image = Some(InlineImage {
                content_type: content_type.into(),
                base64: BASE64_STANDARD.encode(bytes_of(&file, 0..size).await?),
            });
        }
        return Ok(part);
    }
    // A PDF may be all ASCII, and is no more readable for that.
    if head.starts_with(b"%PDF-") {
        return Ok(part);
    }

    if let Some((text, end)) = text_from(&file, offset, size).await? {
        part.text = Some(text);
        part.next_offset = (end < size).then_some(end);
    }
    Ok(part)
}

/// The text that begins with the character at `offset`, and where it ends. None if that is not UTF-8 text.
async fn text_from(
    file: &ReadableFile<'_>,
    offset: u64,
    size: u64,
) -> ApiResult<Option<(String, u64)>> {
    let window = offset.saturating_sub(MAX_CONTINUATION)..size.min(offset + PART_BYTES);
    let bytes = bytes_of(file, window.clone()).await?;
    let mut skipped = (offset - window.start) as usize;
    while skipped > 0 && bytes.get(skipped).is_some_and(is_continuation) {
        skipped -= 1;
    }
    let bytes = bytes.get(skipped..).unwrap_or_default();
    let Some(text) = whole_characters(bytes, window.end < size) else {
        return Ok(None);
    };
    let text = first_lines(text);
    let end = window.start + (skipped + text.len()) as u64;
    Ok(Some((text.to_owned(), end)))
}

fn is_continuation(byte: &u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}

/// If the file goes on, its last character here may be incomplete, and is left for the next part.
fn whole_characters(bytes: &[u8], goes_on: bool) -> Option<&str> {
    if bytes.contains(&0) {
        return None;
    }
    match str::from_utf8(bytes) {
        Ok(text) => Some(text),
        Err(error) if goes_on && error.error_len().is_none() => {
            str::from_utf8(&bytes[..error.valid_up_to()]).ok()
        }
        Err(_) => None,
    }
}

fn first_lines(text: &str) -> &str {
    match text.match_indices('\n').nth(PART_LINES - 1) {
        Some((end, _)) => &text[..=end],
        None => text,
    }
}

/// By its first bytes, because a provider refuses the whole conversation over an image of the wrong type.
fn image_type(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P'] => Some("image/webp"),
        _ => None,
    }
}

async fn bytes_of(file: &ReadableFile<'_>, range: Range<u64>) -> ApiResult<Vec<u8>> {
    // The store refuses an empty range.
    if range.is_empty() {
        return Ok(Vec::new());
    }
    let content = file.content(Some(range)).await?;
    let chunks: Vec<_> = content.try_collect().await.map_err(unavailable)?;
    Ok(chunks.concat())
}
