//! Lists and downloads a workspace's files, for those who can read the workspace.
//!
//! A run restricts its workspace before it is shown private work, and so before it can write any there. Access is
//! therefore checked again after each read of the disk: if it still holds, nothing that was read is hidden work.

use foldback_model::runs::{GetWorkspaceFile, ListWorkspaceFiles, WorkspaceFiles, WorkspaceStatus};
use foldback_model::{ApiError, ApiResult, ErrorCode, Limit, Offset, WorkspaceId};
use tokio::fs::File;
use tokio::io::AsyncReadExt;
use tokio::task::spawn_blocking;

use super::folder::{self, Folder};
use super::reading;
use crate::domains::runs::folders;
use crate::kernel::Caller;

const DEFAULT_LIMIT: i32 = 100;
const PIECE_BYTES: u64 = 1 << 20;

pub async fn list_workspace_files(
    caller: &Caller,
    input: ListWorkspaceFiles,
) -> ApiResult<WorkspaceFiles> {
    let path = folder::parse_path(input.path.as_deref().unwrap_or_default())?;
    let offset = input.offset.map_or(0, Offset::get) as usize;
    let limit = input.limit.map_or(DEFAULT_LIMIT, Limit::get) as usize;
    read_folder(caller, input.id, move |folder| {
        folder.list(&path, offset, limit)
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
    bytes_left: u64,
}

impl WorkspaceDownload {
    pub async fn open(caller: &Caller, input: GetWorkspaceFile) -> ApiResult<Self> {
        let path = folder::parse_path(&input.path)?;
        let name = folder::display_name(path.file_name().unwrap_or_default());
        let opening = read_folder(caller, input.id, move |folder| folder.open_file(&path));
        let (file, byte_size) = opening.await?;
        Ok(Self {
            name,
            byte_size,
            workspace_id: input.id,
            file: File::from_std(file),
            bytes_left: byte_size,
        })
    }

    /// The next piece, for a caller who has just been authenticated again. None at the end.
    pub async fn next(&mut self, caller: &Caller) -> ApiResult<Option<Vec<u8>>> {
        if self.bytes_left == 0 {
            return Ok(None);
        }
        let length = self.bytes_left.min(PIECE_BYTES);
        let mut piece = vec![0; length as usize];
        let reading = self.file.read_exact(&mut piece).await;
        reading
            .map_err(|_| ErrorCode::NotFound.because("The file shrank while it was being sent"))?;
        self.bytes_left -= length;
        require_access(caller, self.workspace_id).await?;
        caller
            .served("download_workspace_file", &self.workspace_id)
            .await?;
        Ok(Some(piece))
    }
}

async fn read_folder<T: Send + 'static>(
    caller: &Caller,
    id: WorkspaceId,
    read: impl FnOnce(Folder) -> ApiResult<T> + Send + 'static,
) -> ApiResult<T> {
    require_access(caller, id).await?;
    let place = folders::path_of(caller.service(), id);
    let outcome = spawn_blocking(move || read(Folder::open(id, &place)?)).await;
    // Even a refusal tells what the folder holds.
    require_access(caller, id).await?;
    caller.served("read_workspace_folder", &id).await?;
    outcome.map_err(ApiError::internal)?
}

async fn require_access(caller: &Caller, id: WorkspaceId) -> ApiResult<()> {
    let (_, workspace) = reading::open(caller, id).await?;
    if workspace.status == WorkspaceStatus::Archived {
        return Err(
            ErrorCode::NotFound.because("This workspace is archived, and its files are gone")
        );
    }
    Ok(())
}
