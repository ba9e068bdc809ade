//! Lists and downloads a workspace's files, for those who can read the workspace.
//!
//! A run restricts its workspace before it is shown private work, and so before it can write any there. Access is
//! therefore checked again after each read of the disk: if it still holds, nothing that was read is hidden work.

use std::io::SeekFrom;
use std::ops::Range;
use std::sync::Arc;

use foldback_model::runs::{
    ExecutionWorkspace, GetWorkspaceFile, ListWorkspaceFiles, WorkspaceFiles, WorkspaceStatus,
};
use foldback_model::{ApiError, ApiResult, ErrorCode, Limit, Offset, WorkspaceId};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio::task::spawn_blocking;

use super::folder::{self, Folder};
use super::reading;
use super::secrets::Secrets;
use crate::domains::runs::folders;
use crate::kernel::{Caller, cpu};

const DEFAULT_LIMIT: i32 = 100;
const PIECE_BYTES: u64 = 1 << 20;

pub async fn list_workspace_files(
    caller: &Caller,
    input: ListWorkspaceFiles,
) -> ApiResult<WorkspaceFiles> {
    let path = folder::parse_path(input.path.as_deref().unwrap_or_default())?;
    let offset = input.offset.map_or(0, Offset::get) as usize;
    let limit = input.limit.map_or(DEFAULT_LIMIT, Limit::get) as usize;
    read_folder(caller, input.id, move |folder, secrets| {
        folder.list(&path, &secrets, offset, limit)
    })
    .await
}

pub struct WorkspaceDownload {
    /// Holds no control characters.
    pub name: String,
    /// As it was when the file was opened. What is added later is not sent.
    pub byte_size: u64,
    workspace_id: WorkspaceId,
    file: File,
    secrets: Arc<Secrets>,
    bytes_sent: u64,
}

impl WorkspaceDownload {
    pub async fn open(caller: &Caller, input: GetWorkspaceFile) -> ApiResult<Self> {
        let path = folder::parse_path(&input.path)?;
        let name = folder::display_name(path.file_name().unwrap_or_default());
        read_folder(caller, input.id, move |folder, secrets| {
            let (file, byte_size) = folder.open_file(&path)?;
            Ok(Self {
                name,
                byte_size,
                workspace_id: input.id,
                file: File::from_std(file),
                secrets: Arc::new(secrets),
                bytes_sent: 0,
            })
        })
        .await
    }

    /// The next piece, for a caller who has just been authenticated again. None at the end.
    pub async fn next(&mut self, caller: &Caller) -> ApiResult<Option<Vec<u8>>> {
        let start = self.bytes_sent;
        let end = self.byte_size.min(start + PIECE_BYTES);
        if start == end {
            return Ok(None);
        }
        loop {
            let piece = self.read_masked(start..end).await?;
            let workspace = require_access(caller, self.workspace_id).await?;
            if self.secrets.cover(&workspace) {
                caller
                    .served("download_workspace_file", &self.workspace_id)
                    .await?;
                self.bytes_sent = end;
                return Ok(Some(piece));
            }
            self.secrets = Arc::new(Secrets::of(caller.service(), &workspace).await?);
        }
    }

    async fn read_masked(&mut self, range: Range<u64>) -> ApiResult<Vec<u8>> {
        let margin = self.secrets.margin();
        let window_start = range.start.saturating_sub(margin);
        let window_end = self.byte_size.min(range.end + margin);
        let window = self.read(window_start..window_end).await?;

        let secrets = self.secrets.clone();
        let mut piece = cpu::run(window.len(), move || secrets.masked(&window)).await?;
        piece.truncate((range.end - window_start) as usize);
        piece.drain(..(range.start - window_start) as usize);
        Ok(piece)
    }

    async fn read(&mut self, range: Range<u64>) -> ApiResult<Vec<u8>> {
        let shrank = |_| ErrorCode::NotFound.because("The file shrank while it was being sent");
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let start = SeekFrom::Start(range.start);
        self.file.seek(start).await.map_err(shrank)?;
        self.file.read_exact(&mut bytes).await.map_err(shrank)?;
        Ok(bytes)
    }
}

async fn read_folder<T: Send + 'static>(
    caller: &Caller,
    id: WorkspaceId,
    read: impl FnOnce(Folder, Secrets) -> ApiResult<T> + Send + 'static,
) -> ApiResult<T> {
    let workspace = require_access(caller, id).await?;
    let secrets = Secrets::of(caller.service(), &workspace).await?;
    let place = folders::path_of(caller.service(), id);
    let outcome = spawn_blocking(move || read(Folder::open(id, &place)?, secrets)).await;
    // Even a refusal tells what the folder holds.
    require_access(caller, id).await?;
    caller.served("read_workspace_folder", &id).await?;
    outcome.map_err(ApiError::internal)?
}

async fn require_access(caller: &Caller, id: WorkspaceId) -> ApiResult<ExecutionWorkspace> {
    let (_, workspace) = reading::open(caller, id).await?;
    if workspace.status == WorkspaceStatus::Archived {
        return Err(
            ErrorCode::NotFound.because("This workspace is archived, and its files are gone")
        );
    }
    Ok(workspace)
}
