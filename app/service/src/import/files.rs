//! What Paperclip keeps on disk: uploaded files and run logs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use foldback_model::runs::{LogLine, LogStream};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use uuid::Uuid;

use super::copier::Copier;
use super::source::{BATCH_BYTES, BATCH_ROWS, Source};
use super::tables::{FILES, LOGS, Table, text, uuid};
use super::writer::Batch;

pub struct Folders {
    storage: PathBuf,
    logs: PathBuf,
}

impl Folders {
    /// `folder` is Paperclip's `storage` folder, or one of those that hold it. Logs are beside it, unless given.
    pub fn find(folder: &Path, logs: Option<PathBuf>) -> anyhow::Result<Self> {
        for given in [Some(folder), logs.as_deref()].into_iter().flatten() {
            given
                .read_dir()
                .with_context(|| format!("cannot read the storage folder {}", given.display()))?;
        }
        let data = ["instances/default/data", "data", "."].map(|path| folder.join(path));
        let data = data.into_iter().find(|data| {
            ["storage", "run-logs"]
                .iter()
                .any(|name| data.join(name).is_dir())
        });
        let (storage, beside) = data.map_or((folder.into(), folder.join("../run-logs")), |data| {
            (data.join("storage"), data.join("run-logs"))
        });
        Ok(Self {
            storage,
            logs: logs.unwrap_or(beside),
        })
    }
}

/// The source names the path, so it must not lead out of the folder.
fn open_within(folder: &Path, path: &str) -> Result<File, &'static str> {
    if !Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
    {
        return Err("its path leads out of the storage folder");
    }
    let file = File::open(folder.join(path))
        .ok()
        .filter(|file| file.metadata().is_ok_and(|file| file.is_file()));
    file.ok_or("its file is not in the storage folder, or cannot be read")
}

impl Source {
    /// A folder that holds none of the files is the wrong one.
    pub(super) async fn check_folders(&mut self) -> anyhow::Result<()> {
        let Some(folders) = &self.folders else {
            return Ok(());
        };
        let paths = sqlx::query_as::<_, (bool, String)>(
            "(SELECT true, object_key FROM assets ORDER BY created_at DESC LIMIT 1000)
             UNION ALL (SELECT false, log_ref FROM heartbeat_runs WHERE log_ref IS NOT NULL ORDER BY created_at DESC LIMIT 1000)",
        );
        let paths = paths.fetch_all(&mut self.db).await?;
        let is_there = |(upload, path): &(bool, String)| {
            open_within(
                if *upload {
                    &folders.storage
                } else {
                    &folders.logs
                },
                path,
            )
            .is_ok()
        };
        ensure!(
            paths.is_empty() || paths.iter().any(is_there),
            "the storage folder {} holds none of this Paperclip's files",
            folders.storage.display()
        );
        Ok(())
    }
}

impl Copier<'_> {
    /// None if the row is left out.
    fn open(
        &mut self,
        table: &Table,
        folder: fn(&Folders) -> &Path,
        id: &Value,
        path: &Value,
    ) -> Option<BufReader<File>> {
        let folders = self
            .source
            .folders
            .as_ref()
            .ok_or("no --storage-dir was given");
        let file = folders.and_then(|folders| open_within(folder(folders), text(path)));
        file.map(BufReader::new)
            .map_err(|why| self.tally(table).leave_out(why, text(id)))
            .ok()
    }

    pub(super) async fn copy_files(&mut self) -> anyhow::Result<()> {
        let homes = self.homes_of_images().await?;
        let mut after = None;
        while let Some(rows) = self.read(&FILES, &mut after).await? {
            let mut found = Vec::new();
            for mut row in rows {
                let Some(file) = self.open(
                    &FILES,
                    |folders| &folders.storage,
                    &row["id"],
                    &row["_path"],
                ) else {
                    continue;
                };
                let id = uuid(&row["_attachment_id"])
                    .or(uuid(&row["id"]))
                    .unwrap_or_default();
                let (bytes, digest) = self
                    .copy_bytes(file, id)
                    .await
                    .with_context(|| format!("cannot copy the file {}", row["_path"]))?;
                if row["sha256"] != digest {
                    self.tally(&FILES).mend(
                        "its bytes are not those that Paperclip recorded",
                        text(&row["id"]),
                    );
                }
                row["byte_size"] = bytes.into();
                row["sha256"] = digest.into();
                if row["issue_id"].is_null() {
                    row["issue_id"] = json!(homes.get(&id));
                    let note = if row["issue_id"].is_null() {
                        "no task of its uploader embeds it, so it stays theirs alone"
                    } else {
                        "it now follows the first task of its uploader that embeds it"
                    };
                    self.tally(&FILES).mend(note, text(&row["id"]));
                }
                found.push(row);
            }
            self.store(&FILES, found).await?;
        }
        Ok(())
    }

    /// For each inline image, the first task into which its own uploader wrote it. Anyone can paste a path.
    async fn homes_of_images(&mut self) -> sqlx::Result<HashMap<Uuid, Uuid>> {
        let homes = sqlx::query_as(
            "WITH texts (issue_id, body, users, agent_id, created_at) AS (
                 SELECT id, description, ARRAY[created_by_user_id, responsible_user_id], created_by_agent_id, created_at FROM issues
                 UNION ALL SELECT issue_id, body, ARRAY[author_user_id], author_agent_id, created_at FROM issue_comments
                 UNION ALL SELECT issue_id, body, ARRAY[created_by_user_id], created_by_agent_id, r.created_at
                     FROM document_revisions r JOIN issue_documents USING (document_id)
             )
             SELECT DISTINCT ON (a.id) a.id, t.issue_id
             FROM (SELECT * FROM texts WHERE strpos(body, '/api/assets/') > 0 OFFSET 0) t
             CROSS JOIN regexp_matches(body, '/api/assets/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/content', 'g') path
             JOIN assets a ON a.id = path[1]::uuid AND (a.created_by_user_id = ANY (users) OR a.created_by_agent_id = agent_id)
             JOIN issues i ON i.id = t.issue_id AND i.company_id = $1
             WHERE a.company_id = $1 ORDER BY a.id, t.created_at, t.issue_id",
        );
        Ok(homes
            .bind(self.company.id)
            .fetch_all(&mut self.source.db)
            .await?
            .into_iter()
            .collect())
    }

    /// Gives the size and the digest.
    async fn copy_bytes(
        &self,
        mut file: BufReader<File>,
        id: Uuid,
    ) -> std::io::Result<(usize, String)> {
        let mut writer = None;
        if !self.options.dry_run {
            writer = Some(self.service.settings.files.writer(id.into()));
        }
        let mut digest = Sha256::new();
        let mut bytes = 0;
        while let chunk @ [_, ..] = file.fill_buf()? {
            let size = chunk.len();
            digest.update(chunk);
            if let Some(writer) = &mut writer {
                writer.write_all(chunk).await?;
            }
            bytes += size;
            file.consume(size);
        }
        if let Some(writer) = &mut writer {
            writer.shutdown().await?;
        }
        Ok((bytes, hex::encode(digest.finalize())))
    }

    pub(super) async fn copy_logs(&mut self) -> anyhow::Result<()> {
        let mut after = None;
        let mut batch = Batch::default();
        let mut batch_rows = 0;
        let mut batch_bytes = 0;
        while let Some(runs) = self.read(&LOGS, &mut after).await? {
            for run in runs {
                let Some(file) =
                    self.open(&LOGS, |folders| &folders.logs, &run["id"], &run["log_ref"])
                else {
                    continue;
                };
                let mut end_offset = 0;
                for (seq, bytes) in (1..).zip(file.split(b'\n')) {
                    let record = self.log_line(&String::from_utf8_lossy(&bytes?), seq, &run["id"]);
                    let line = format!("{}\n", json!(record));
                    end_offset += line.len();
                    let row = json!({
                        "company_id": self.company.id,
                        "run_id": run["id"],
                        "end_offset": end_offset,
                        "line": line,
                    });
                    batch.add("run_log_lines", row);
                    batch_rows += 1;
                    batch_bytes += line.len();
                    if batch_rows == BATCH_ROWS || batch_bytes >= BATCH_BYTES {
                        self.write(std::mem::take(&mut batch)).await?;
                        batch_rows = 0;
                        batch_bytes = 0;
                    }
                }
                self.tally(&LOGS).imported += 1;
            }
        }
        self.write(batch).await
    }

    fn log_line(&mut self, line: &str, seq: i64, run_id: &Value) -> LogLine {
        let parsed =
            serde_json::from_str(line)
                .ok()
                .and_then(|mut fields: foldback_model::JsonObject| {
                    fields.entry("seq").or_insert(seq.into());
                    serde_json::from_value(fields.into()).ok()
                });
        parsed.unwrap_or_else(|| {
            self.tally(&LOGS).mend(
                "a line was not a log record, and is kept as text",
                text(run_id),
            );
            LogLine {
                ts: self.company.created_at,
                stream: LogStream::System,
                chunk: format!("{line}\n"),
                seq,
            }
        })
    }
}
