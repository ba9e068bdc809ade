//! `foldback import paperclip`.

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use foldback_service::Settings;
use foldback_service::import::{Folders, Options, Source, import_paperclip};
use indicatif::{ProgressBar, ProgressStyle};

use crate::addresses::LinkOrigin;
use crate::database::{Storage, require_utf8};
use crate::postgres::Purpose;
use crate::secret_key::{KeySource, check_key};

#[derive(clap::Args)]
pub struct ImportPaperclip {
    /// Paperclip's PostgreSQL database, which is only read
    #[arg(
        long,
        env = "FOLDBACK_FROM",
        hide_env_values = true,
        value_name = "URL"
    )]
    from: String,
    /// Paperclip's storage folder, or its home; without it, files and run logs are left out
    #[arg(long, env = "FOLDBACK_STORAGE_DIR", value_name = "FOLDER")]
    storage_dir: Option<PathBuf>,
    /// Paperclip's run-logs folder, if it is not beside the storage folder
    #[arg(
        long,
        env = "FOLDBACK_LOG_DIR",
        value_name = "FOLDER",
        requires = "storage_dir"
    )]
    log_dir: Option<PathBuf>,
    /// Read everything and report, but import nothing
    #[arg(long, env = "FOLDBACK_DRY_RUN", value_parser = BoolishValueParser::new())]
    dry_run: bool,
    /// Let an account that was made through an invitation take the place of the person with its email
    #[arg(long, env = "FOLDBACK_VOUCH", value_parser = BoolishValueParser::new())]
    vouch: bool,
    /// Print the report as JSON
    #[arg(long, env = "FOLDBACK_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    origin: LinkOrigin,
    #[command(flatten)]
    secrets: KeySource,
}

impl ImportPaperclip {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let folders = match &self.storage_dir {
            Some(folder) => Some(Folders::find(folder, self.log_dir)?),
            None => None,
        };
        require_utf8(&self.from).context("--from is not a PostgreSQL URL")?;
        let source = Source::open(&self.from, folders).await?;
        let mut settings = Settings::default();
        settings.secret_key = Some(self.secrets.key(storage)?);
        settings.files = storage.files()?;
        let database = storage.open(Purpose::Command, settings).await?;

        let style = ProgressStyle::with_template("{msg:40!} {wide_bar} {percent:>3}% {eta:>4}")?;
        let bar = ProgressBar::no_length().with_style(style);
        let progress = |step: &str, done, total| {
            bar.set_message(step.to_owned());
            bar.set_length(total);
            bar.set_position(done);
        };
        let options = Options {
            dry_run: self.dry_run,
            vouched: self.vouch,
            origin: &self.origin.public_url,
            progress: &progress,
        };
        let report = async {
            check_key(&database.service, false).await?;
            import_paperclip(&database.service, source, options).await
        };
        let report = report.await;
        bar.finish_and_clear();
        // First, because the links are printed only once.
        if let Ok(report) = &report {
            if self.json {
                println!("{}", serde_json::to_string_pretty(report)?)
            } else {
                print!("{report}")
            }
        }
        let closed = database.close().await;
        report.and(closed)
    }
}
